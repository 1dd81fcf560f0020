"""What a restore takes from the database that it replaces, because a backup must not undo it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import delete, select

from storage import courses, gaps, nudges, rosters, students
from storage.base import Row
from storage.databases import Database
from storage.store import Session
from storage.tables import Account, Choice, Consent, ConsentMode, Course, Gap, GapReason, Student

# Platform, space, user, roster key, and the choice with its time.
_Chosen = tuple[str, str, str, str | None, Choice, datetime]
# More ids than were given out since any backup, for when that cannot be looked up.
_UNKNOWN_IDS = 10_000_000


@dataclass(frozen=True)
class Latest:
    choices: Sequence[_Chosen]
    courses: Sequence[Course]
    pauses: Sequence[Gap]
    last_ids: Mapping[str, int]


async def read(session: Session, database: Database) -> Latest:
    choices = await session.execute(
        select(Course.platform, Course.space, Account.user, Student.roster_key, Consent.choice, Consent.since)
        .join_from(Course, Account)
        .join(Student, Student.id == Account.student_id)
        .join(Consent, Consent.student_id == Student.id)
        .where(Consent.choice != Choice.PRESUMED)
    )
    pauses = (await session.scalars(select(Gap).filter_by(reason=GapReason.PAUSED))).all()
    return Latest(list(choices), await courses.all_courses(session), pauses, await database.last_ids(session))


async def apply(session: Session, database: Database, latest: Latest | None) -> int | None:
    """Returns how many students had erased their data since, if that is known."""
    await _skip_used_ids(session, database, latest)
    if latest is None:
        return None
    for each in latest.courses:
        if course := await courses.find(session, each.platform, each.space):
            await _keep_limits(session, course, each, [gap for gap in latest.pauses if gap.course_id == each.id])
    return await _keep_choices(session, latest.choices)


async def _skip_used_ids(session: Session, database: Database, latest: Latest | None) -> None:
    """Buttons in the chat carry ids, and one from after the backup must not come to mean somebody else's row."""
    last_ids = await database.last_ids(session)
    for name in Row.metadata.tables:
        last = last_ids.get(name, 0)
        last_ids[name] = max(last, latest.last_ids.get(name, 0)) if latest else last + _UNKNOWN_IDS
    await database.set_last_ids(session, last_ids)


async def _keep_limits(session: Session, course: Course, latest: Course, pauses: Sequence[Gap]) -> None:
    """Catching up would otherwise store talk that students were told is not read."""
    course.paused = latest.paused
    await session.execute(delete(Gap).filter_by(course_id=course.id, reason=GapReason.PAUSED))
    for pause in pauses:
        gaps.add(session, course.id, None, GapReason.PAUSED, pause.starts_at, pause.ends_at)
    if latest.consent_mode is ConsentMode.OPT_IN:
        course.consent_mode = ConsentMode.OPT_IN
        await students.stop_presuming(session, course.id)


async def _keep_choices(session: Session, choices: Sequence[_Chosen]) -> int:
    erased = 0
    unlinked: dict[tuple[int, str | None], rosters.Listed] = {}
    for each in await courses.all_courses(session):
        unlinked |= {(each.id, str(entry.key)): entry for entry in await rosters.unlinked(session, each.id)}
    for platform, space, user, roster_key, choice, since in choices:
        if (course := await courses.find(session, platform, space)) is None:
            continue
        if entry := unlinked.pop((course.id, roster_key), None):  # or an erasure would miss their name and address
            await rosters.link(session, entry, user, since)
        student = await students.enrol(session, course.id, user)
        earlier = student.consent
        if earlier and (earlier.choice, earlier.since) == (choice, since):
            continue
        # Taking part since a later time means that they left in between.
        if choice is Choice.OUT or (earlier and earlier.choice is not Choice.OUT and earlier.since != since):
            await students.opt_out(session, course.id, user, since)
            erased += 1
        if choice is not Choice.OUT:
            student = await students.opt_in(session, course.id, user, student.name or user, choice, since)
        if choice is Choice.WITHOUT_TIPS:
            await nudges.cancel_unsent_for_student(session, student.student_id)
    return erased
