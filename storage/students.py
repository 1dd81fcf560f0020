"""Students, their accounts, memberships and consent."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import bindparam, delete, func, select, update

from storage.store import Session
from storage.tables import Account, Choice, Consent, ConsentMode, Course, Membership, Message, Student, Team

# The platform's clock dates a message and ours dates a consent or an attempt to send.
CLOCK_SKEW = timedelta(seconds=2)


@dataclass(frozen=True)
class Enrolment:
    """A student, reached through one of their accounts."""

    student_id: int
    course_id: int
    user: str
    name: str | None
    consent: Consent | None
    on_roster: bool = False

    @property
    def takes_part(self) -> bool:
        """By their own choice, which direct messages and pairing always need."""
        return self.consent is not None and self.consent.choice in (Choice.WITH_TIPS, Choice.WITHOUT_TIPS)

    def took_part_at(self, sent_at: datetime) -> bool:
        """And still does."""
        return self.takes_part and self.recorded_at(sent_at)

    def recorded_at(self, sent_at: datetime) -> bool:
        """Whether what they wrote then in their team's channel may be stored."""
        consent = self.consent
        return consent is not None and consent.choice is not Choice.OUT and sent_at >= consent.since - CLOCK_SKEW


_ENROLMENTS = (
    select(Student.id, Student.course_id, Account.user, Student.name, Consent, Student.roster_key.is_not(None))
    .join(Account, Account.student_id == Student.id)
    .outerjoin(Consent, Consent.student_id == Student.id)
)
_WITH_MEMBERSHIPS = (
    _ENROLMENTS.add_columns(Membership.team_id)
    .outerjoin(Membership, (Membership.student_id == Student.id) & Membership.ended_at.is_(None))
    .where(Account.user.in_(bindparam("users")))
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


async def with_memberships(session: Session, users: Collection[str]) -> tuple[list[Enrolment], set[tuple[int, int]]]:
    """Those accounts' students in any course, and a team's and a student's id for each team that they are in now."""
    rows = (await session.execute(_WITH_MEMBERSHIPS, {"users": list(users)})).all()
    return [Enrolment(*row[:-1]) for row in rows], {(row[-1], row[0]) for row in rows if row[-1]}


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
    if not enrolment.recorded_at(now):
        consent.since = now
    consent.choice = choice
    session.add(consent)
    if not (enrolment.on_roster and enrolment.name):
        await rename(session, enrolment.student_id, name)
    return await get(session, enrolment.student_id)


async def opt_out(session: Session, course_id: int, user: str, now: datetime) -> None:
    """Deletes the student, and so every row they own. A nameless entry keeps their choice and their teams."""
    student_id = (await enrol(session, course_id, user)).student_id
    current = select(Membership.team_id).filter_by(student_id=student_id, ended_at=None)
    team_ids = list(await session.scalars(current))
    roster_key = await session.scalar(select(Student.roster_key).filter_by(id=student_id))
    await session.execute(delete(Student).filter_by(id=student_id))
    student_id = (await enrol(session, course_id, user)).student_id
    await session.execute(update(Student).filter_by(id=student_id).values(roster_key=roster_key))
    session.add(Consent(student_id=student_id, choice=Choice.OUT, since=now))
    for team_id in team_ids:
        await join_team(session, team_id, [student_id], now)


async def join_team(session: Session, team_id: int, student_ids: Iterable[int], now: datetime) -> None:
    joining = sorted(set(student_ids) - await members(session, team_id))
    session.add_all(Membership(student_id=student_id, team_id=team_id, started_at=now) for student_id in joining)
    if joining:
        await presume_consent(session, (await session.get_one(Team, team_id)).course_id, now)


async def presume_consent(session: Session, course_id: int, now: datetime) -> None:
    """Under the notice mode, starts to record the members who have an account and have not answered."""
    if (await session.get_one(Course, course_id)).consent_mode is not ConsentMode.NOTICE:
        return
    unanswered = await session.scalars(
        select(Account.student_id)
        .where(Account.course_id == course_id)
        .where(Account.student_id.in_(select(Membership.student_id).filter_by(ended_at=None)))
        .where(Account.student_id.not_in(select(Consent.student_id)))
        .distinct()
    )
    session.add_all(Consent(student_id=each, choice=Choice.PRESUMED, since=now) for each in unanswered)


async def stop_presuming(session: Session, course_id: int) -> None:
    """Deletes what was stored of those who never agreed."""
    in_course = select(Student.id).filter_by(course_id=course_id)
    presumed = select(Consent.student_id).filter_by(choice=Choice.PRESUMED).where(Consent.student_id.in_(in_course))
    await session.execute(delete(Message).where(Message.student_id.in_(presumed)))
    await session.execute(update(Student).filter_by(roster_key=None).where(Student.id.in_(presumed)).values(name=None))
    await session.execute(delete(Consent).where(Consent.student_id.in_(presumed)))


async def teams(session: Session, student_id: int) -> Sequence[Team]:
    """Those they are in now, the latest last."""
    query = select(Team).join(Membership).filter_by(student_id=student_id, ended_at=None).order_by(Membership.id)
    return (await session.scalars(query)).all()


async def unanswered(session: Session, course_id: int) -> int:
    """How many members of teams have made no choice, those with no account yet included."""
    answered = select(Consent.student_id).where(Consent.choice != Choice.PRESUMED)
    query = (
        select(func.count(Membership.student_id.distinct()))
        .join(Team)
        .where(Team.course_id == course_id, Membership.ended_at.is_(None), Membership.student_id.not_in(answered))
    )
    return await session.scalar(query) or 0


async def leave_teams(session: Session, student_id: int, now: datetime) -> None:
    await session.execute(update(Membership).filter_by(student_id=student_id, ended_at=None).values(ended_at=now))


async def note_inbox(session: Session, student_id: int, user: str, closed_at: datetime | None) -> None:
    """Does nothing unless the inbox is the student's own: a card of theirs can go to somebody else."""
    own = select(Account.student_id).filter_by(student_id=student_id, user=user)
    await session.execute(update(Consent).where(Consent.student_id.in_(own)).values(inbox_closed_at=closed_at))


async def members(session: Session, team_id: int) -> set[int]:
    return set(await session.scalars(select(Membership.student_id).filter_by(team_id=team_id, ended_at=None)))
