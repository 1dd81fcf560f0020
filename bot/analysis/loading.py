"""Stores the collected talk as a course, each team's in order of time."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from itertools import islice
from pathlib import Path

from adapters.events import MessagePosted, Person
from adapters.files.talk import ORIGIN, place_in
from bot.analysis.choices import Choices, matches
from bot.analysis.collecting import Collector, Group
from bot.errors import Refusal
from bot.intake import Intake, Post
from bot.services import Services
from storage import courses, spool, students
from storage.store import Session
from storage.tables import Choice, Course, Team

_AT_ONCE = 1000
_NOBODY = Person("", "")


@dataclass
class Loaded:
    course: Course
    skipped: Counter[str]
    warnings: list[str]
    messages: int = 0
    members: dict[int, set[int]] = field(default_factory=dict)
    """Students' ids, by their team's."""
    untimed: set[int] = field(default_factory=set)
    names: list[tuple[int | None, set[str]]] = field(default_factory=list)
    """Everybody's names, with their id if they are a student."""


async def load(
    services: Services, session: Session, paths: Sequence[Path], choices: Choices, progress: Callable[[int], None]
) -> Loaded:
    collector = Collector(choices)
    await spool.create(session)
    found, read = collector.messages(paths), 0
    while batch := list(islice(found, _AT_ONCE)):
        await spool.add(session, batch)
        read += len(batch)
        progress(read)

    stems = [path.resolve().stem.encode(errors="replace").decode() for path in paths]
    name = ", ".join(stems) if len(stems) <= 3 else f"{stems[0]} and {len(stems) - 1} more"
    course = await courses.ensure(session, "export", "", name)
    course.time_zone = choices.time_zone
    loaded = Loaded(course, collector.reading.skipped, collector.reading.warnings)
    student_ids = await _enrol(session, collector, choices, loaded)
    groups = list(collector.groups.values())
    # Talk with no dates is put at the input's end, since the flags cover its last week.
    today = services.clock().astimezone(choices.zone).replace(hour=23, minute=0, second=0, microsecond=0)
    end = max((group.last for group in groups if group.timed and group.last > ORIGIN), default=today)
    intake = Intake(services)
    for name, group in _named(groups):
        team = await courses.add_team(session, course.id, str(group.number), name, ORIGIN)
        members = (student_ids[collector.people[person].number] for person in group.members)
        loaded.members[team.id] = {student_id for student_id in members if student_id}
        await students.join_team(session, team.id, loaded.members[team.id], ORIGIN)
        if not group.timed:
            loaded.untimed.add(team.id)
        shift = timedelta() if group.timed else end - group.last
        async for page in spool.in_order(session, group.number):
            posts = [_post(row, team, student_ids[row.person], shift) for row in page]
            loaded.messages += await intake.record(session, team, posts)
            loaded.skipped["staff"] += sum(not post.recorded for post in posts)
            progress(read)
    loaded.skipped["duplicate"] += read - loaded.messages - loaded.skipped["staff"]
    loaded.skipped = +loaded.skipped
    if loaded.untimed and (choices.since, choices.until) != (date.min, date.max):
        loaded.warnings.append("Transcripts and tables with no dates are read whole, whatever --since and --until say.")
    if not loaded.messages:
        raise _nothing_to_report(loaded)
    return loaded


def skipped_in_words(skipped: Mapping[str, int]) -> str:
    return ", ".join(f"{reason.replace('_', ' ')} {number:,}" for reason, number in sorted(skipped.items()))


async def _enrol(session: Session, collector: Collector, choices: Choices, loaded: Loaded) -> list[int | None]:
    """Students' ids, by the collector's numbers. Staff have none."""
    student_ids: list[int | None] = []
    for person in collector.people.values():
        names, student_id = collector.names_of(person), None
        if not matches(choices.staff, names):
            user = str(person.number)
            enrolment = await students.opt_in(session, loaded.course.id, user, person.name, Choice.WITH_TIPS, ORIGIN)
            student_id = enrolment.student_id
        student_ids.append(student_id)
        loaded.names.append((student_id, names))
    # Somebody who is only mentioned, or only listed, still has a name to keep out of the utterances.
    aliases = collector.reading.aliases
    loaded.names += [(None, names) for person, names in aliases.items() if person not in collector.people]
    return student_ids


def _named(groups: Collection[Group]) -> Iterator[tuple[str, Group]]:
    """With team-2 before team-10, and no name twice."""

    def order(group: Group) -> list[str]:
        return [
            re.sub(r"\d+", lambda digits: digits[0].zfill(20), each.casefold()) for each in (group.name, group.origin)
        ]

    uses = Counter(group.name for group in groups)
    given: Counter[str] = Counter()
    for group in sorted(groups, key=order):
        name = f"{group.name} ({group.origin})" if uses[group.name] > 1 and group.origin else group.name
        given[name] += 1
        yield name if given[name] == 1 else f"{name} ({given[name]})", group


def _post(row: spool.Spooled, team: Team, student_id: int | None, shift: timedelta) -> Post:
    place = place_in(str(team.id), row.thread)
    message = MessagePosted(place, row.external_id, _NOBODY, row.text, row.sent_at + shift, reply_to=row.reply_to)
    return Post(message, student_id, recorded=student_id is not None)


def _nothing_to_report(loaded: Loaded) -> Refusal:
    left_out = f" (left out: {skipped_in_words(loaded.skipped)})" if loaded.skipped else ""
    remedy = loaded.warnings[0] if loaded.warnings and not loaded.skipped else "Choose other channels or dates."
    return Refusal(f"The input holds no messages written by people{left_out}. {remedy}")
