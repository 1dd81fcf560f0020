"""Students, their accounts, memberships and consent."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import delete, select, update

from storage.store import Session
from storage.tables import Account, Choice, Consent, Course, Membership, Student

# The platform's clock dates a message and ours dates a consent.
_CLOCK_SKEW = timedelta(seconds=2)


@dataclass(frozen=True)
class Enrolment:
    """A student, reached through one of their accounts."""

    student_id: int
    course_id: int
    user: str
    name: str | None
    consent: Consent | None

    @property
    def takes_part(self) -> bool:
        return self.consent is not None and self.consent.choice is not Choice.OUT

    def took_part_at(self, sent_at: datetime) -> bool:
        """And still does."""
        return self.takes_part and self.consent is not None and sent_at >= self.consent.since - _CLOCK_SKEW


_ENROLMENTS = (
    select(Student.id, Student.course_id, Account.user, Student.name, Consent)
    .join(Account, Account.student_id == Student.id)
    .outerjoin(Consent, Consent.student_id == Student.id)
)


async def find(session: Session, course_id: int, user: str) -> Enrolment | None:
    rows = await session.execute(_ENROLMENTS.where(Account.course_id == course_id, Account.user == user))
    return next((Enrolment(*row) for row in rows), None)


async def get(session: Session, student_id: int) -> Enrolment:
    return Enrolment(*(await session.execute(_ENROLMENTS.where(Student.id == student_id).limit(1))).one())


async def of_user(session: Session, platform: str, space: str | None, user: str) -> list[Enrolment]:
    """In one course or, given no space, in all of the platform's. The latest choice comes first."""
    query = _ENROLMENTS.join(Course, Course.id == Student.course_id).where(
        Course.platform == platform, Account.user == user
    )
    if space is not None:
        query = query.where(Course.space == space)
    return [Enrolment(*row) for row in await session.execute(query.order_by(Consent.since.desc().nulls_last()))]


async def names(session: Session, course_id: int) -> Sequence[str]:
    return list(filter(None, await session.scalars(select(Student.name).filter_by(course_id=course_id))))


async def enrol(session: Session, course_id: int, user: str) -> Enrolment:
    if found := await find(session, course_id, user):
        return found
    student = Student(course_id=course_id)
    session.add(student)
    await session.flush()
    session.add(Account(student_id=student.id, course_id=course_id, user=user))
    return Enrolment(student.id, course_id, user, None, None)


async def rename(session: Session, student_id: int, name: str) -> None:
    await session.execute(update(Student).filter_by(id=student_id).values(name=name))


async def opt_in(session: Session, course_id: int, user: str, name: str, choice: Choice, now: datetime) -> Enrolment:
    enrolment = await enrol(session, course_id, user)
    consent = enrolment.consent or Consent(student_id=enrolment.student_id)
    if not enrolment.takes_part:
        consent.since = now
    consent.choice = choice
    session.add(consent)
    await rename(session, enrolment.student_id, name)
    return Enrolment(enrolment.student_id, course_id, user, name, consent)


async def opt_out(session: Session, course_id: int, user: str, now: datetime) -> None:
    """Deletes the student, and so every row they own. A nameless entry keeps their choice and their teams."""
    student_id = (await enrol(session, course_id, user)).student_id
    current = select(Membership.team_id).filter_by(student_id=student_id, ended_at=None)
    team_ids = list(await session.scalars(current))
    await session.execute(delete(Student).filter_by(id=student_id))
    student_id = (await enrol(session, course_id, user)).student_id
    session.add(Consent(student_id=student_id, choice=Choice.OUT, since=now))
    for team_id in team_ids:
        await join_team(session, team_id, [student_id], now)


async def join_team(session: Session, team_id: int, student_ids: Iterable[int], now: datetime) -> None:
    known = await members(session, team_id)
    session.add_all(
        Membership(student_id=student_id, team_id=team_id, started_at=now)
        for student_id in sorted(set(student_ids) - known)
    )


async def leave_teams(session: Session, student_id: int, now: datetime) -> None:
    await session.execute(update(Membership).filter_by(student_id=student_id, ended_at=None).values(ended_at=now))


async def note_inbox(session: Session, student_id: int, closed_at: datetime | None) -> None:
    await session.execute(update(Consent).filter_by(student_id=student_id).values(inbox_closed_at=closed_at))


async def members(session: Session, team_id: int) -> set[int]:
    return set(await session.scalars(select(Membership.student_id).filter_by(team_id=team_id, ended_at=None)))
