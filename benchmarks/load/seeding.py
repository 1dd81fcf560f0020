"""Writes a course, and its past weeks, straight into the database."""

import random
from datetime import datetime, timedelta
from typing import Any

from benchmarks.load import chat
from benchmarks.load.sites import Site
from classifier.labels import Label
from classifier.model import Classifier
from classifier.questions import asks_something
from storage import courses, messages, students
from storage.store import Store
from storage.tables import Choice, Context, Membership

WEEK = timedelta(days=7)
_DISTINCT_TEXTS = 5000


async def add_course(store: Store, site: Site, since: datetime) -> None:
    async with store.write() as session:
        course = await courses.ensure(session, site.name, site.space, "Load")
        course.report_channel = site.staff_channel
        await courses.add_staff(session, course.id, site.admin, "Admin")
        for number, group in enumerate(site.groups):
            team = await courses.add_team(session, course.id, group.channel, f"team-{number}", since)
            for member, user in enumerate(group.users):
                name = f"Student {number}-{member}"
                student = await students.opt_in(session, course.id, user, name, Choice.WITH_TIPS, since)
                session.add(Membership(student_id=student.student_id, team_id=team.id, started_at=since))


async def add_weeks(store: Store, end: datetime, weeks: int, per_week: int) -> None:
    """To a database with one course and no talk. A week reads the same however many come before it."""
    texts = chat.texts(_DISTINCT_TEXTS, random.Random(0))
    classifier = Classifier()
    pool = list(zip(texts, map(asks_something, texts), classifier.score_messages(texts), strict=True))
    async with store.read() as session:
        [course] = await courses.all_courses(session)
        teams = await courses.teams(session, course.id)
        writers = [(team.id, each) for team in teams for each in sorted(await students.members(session, team.id))]
    lifetime, last_id = timedelta(days=course.retention_days), 0
    for back in range(weeks, 0, -1):
        chance, rows, utterances = random.Random(back), [], []
        for share in sorted(chance.random() for _ in range(per_week)):
            (text, asks, scored), (team_id, student_id) = chance.choice(pool), chance.choice(writers)
            sent_at, last_id = end - WEEK * (back - share), last_id + 1
            is_kept = sent_at + lifetime > end + WEEK
            row: dict[str, Any] = {"team_id": team_id, "student_id": student_id, "sent_at": sent_at}
            row |= {"external_id": f"{sent_at.timestamp():.6f}", "words": len(text.split()), "is_question": asks}
            row |= {"text": text if is_kept else None, "expires_at": sent_at + lifetime if is_kept else None}
            row["answered_at"] = sent_at + timedelta(minutes=20) if asks and chance.random() < 0.8 else None
            rows.append(row | {"backfilled": False, "context": Context.PLAIN, "scored": True})
            utterances += [
                {"message_id": last_id, "position": position, "text": sentence.text if is_kept else None}
                | {"label": score.label.value, "kind": score.kind and score.kind.value, "confident": score.confident}
                | {"model_version": classifier.version, **{label.value: score.probabilities[label] for label in Label}}
                for position, (sentence, score) in enumerate(scored)
            ]
        async with store.write() as session:
            await messages.add(session, rows)
            await messages.mark_scored(session, [], utterances)
