"""The students on a roster: their codes, their accounts, and their moves between teams."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime

from sqlalchemy import ColumnElement, delete, select, update

from storage import courses, roster_chores, students
from storage.store import Session
from storage.tables import Account, Choice, Consent, Course, Membership, Student, Team
from storage.tables.rosters import LinkCode

_DROPPED = "dropped"


@dataclass(frozen=True)
class Key:
    """What `Student.roster_key` holds. It is all that an import knows of somebody who has erased their data."""

    marks: Mapping[str, str]
    """Keyed fingerprints of what identifies them, by kind."""
    dropped: bool = False

    def __str__(self) -> str:
        return " ".join([*(f"{kind}={mark}" for kind, mark in sorted(self.marks.items())), *[_DROPPED] * self.dropped])

    @staticmethod
    def read(stored: str) -> "Key":
        words = stored.split()
        return Key({kind: mark for kind, _, mark in (word.partition("=") for word in words) if mark}, _DROPPED in words)


@dataclass(frozen=True)
class Listed:
    """Somebody who is on the roster, or was. Name, address, code and login are given only until they are linked:
    after that, their absence would show who has opted out."""

    student_id: int
    course_id: int
    key: Key
    team_ids: frozenset[int]
    user: str | None
    name: str = field(default="", repr=False)
    email: str = field(default="", repr=False)
    code: str = field(default="", repr=False)
    login: str = field(default="", repr=False)


async def listed(session: Session, course_id: int) -> list[Listed]:
    return await _listed(session, Student.course_id == course_id)


async def unlinked(session: Session, course_id: int) -> list[Listed]:
    return list(filter(_is_unlinked, await listed(session, course_id)))


async def still_unlinked(session: Session, student_id: int) -> Listed | None:
    return next(filter(_is_unlinked, await _listed(session, Student.id == student_id)), None)


async def with_account(session: Session, course_id: int, user: str) -> Listed | None:
    account = select(Account.student_id).filter_by(course_id=course_id, user=user)
    return next(iter(await _listed(session, Student.id.in_(account))), None)


async def with_code(session: Session, platform: str, space: str | None, fingerprint: str) -> Listed | None:
    """In one space or, given none, in all of the platform's."""
    within = select(Course.id).filter_by(platform=platform, **({"space": space} if space else {}))
    coded = select(LinkCode.student_id).filter_by(fingerprint=fingerprint)
    return next(iter(await _listed(session, Student.id.in_(coded) & Student.course_id.in_(within))), None)


async def add(session: Session, new: list[tuple[Student, LinkCode, int | None]], now: datetime) -> None:
    """Each with their code and their team's id."""
    session.add_all(student for student, _, _ in new)
    await session.flush()
    for student, code, team_id in new:
        code.student_id = student.id
        session.add(code)
        if team_id:
            session.add(Membership(student_id=student.id, team_id=team_id, started_at=now))


async def set_login(session: Session, student_id: int, login: str | None) -> None:
    await session.execute(update(LinkCode).filter_by(student_id=student_id).values(login=login))


async def describe(session: Session, student_id: int, key: Key, name: str, email: str) -> None:
    """Puts nothing back for somebody who has opted out."""
    student = await session.get_one(Student, student_id)
    student.roster_key = str(key)
    if await _choice(session, student_id) is not Choice.OUT:
        student.name, student.email = name, email or student.email


async def set_team(session: Session, student_id: int, user: str | None, team_id: int | None, now: datetime) -> None:
    """Ends their other memberships as of now, and owes their account the changes of access."""
    current = select(Membership).filter_by(student_id=student_id, ended_at=None)
    for membership in (await session.scalars(current.where(Membership.team_id != team_id))).all():
        membership.ended_at = now
        if user:
            await roster_chores.owe_access(session, membership.team_id, user, now, allowed=False)
    if team_id:
        await students.join_team(session, team_id, [student_id], now)
        if user:
            await roster_chores.owe_access(session, team_id, user, now, allowed=True)


async def set_dropped(session: Session, student: Listed, *, dropped: bool) -> None:
    """The entry and its code stay, so that importing the right file undoes a wrong one."""
    row = await session.get_one(Student, student.student_id)
    row.roster_key = str(replace(student.key, dropped=dropped))
    if dropped:
        row.email, row.name = None, row.name if student.user else None
        await set_login(session, student.student_id, None)


async def link(session: Session, entry: Listed, user: str, now: datetime) -> bool:
    """Folds an entry with no account into the account's own student, who keeps their choice and all their rows.

    Returns whether they have opted out, in which case this has erased the entry's name and address.
    """
    student_id = (await students.enrol(session, entry.course_id, user)).student_id
    is_staff = user in await courses.staff(session, entry.course_id)
    has_teams = await session.scalar(select(Membership.id).filter_by(student_id=student_id).limit(1))
    choice = await _choice(session, student_id)
    # Anybody else joins as of now, or they would count as silent in a channel that they could not see.
    if not (is_staff or has_teams or choice):
        await session.execute(update(Membership).filter_by(student_id=entry.student_id).values(student_id=student_id))
    await session.execute(delete(Student).filter_by(id=entry.student_id))
    await describe(session, student_id, entry.key, entry.name, entry.email)
    for team_id in () if is_staff else entry.team_ids:
        await set_team(session, student_id, user, team_id, now)
    await students.presume_consent(session, entry.course_id, now)
    return choice is Choice.OUT


async def unlink(session: Session, student: Listed, now: datetime) -> None:
    """The roster forgets them, so the next import adds their entry anew, with a new code."""
    await set_team(session, student.student_id, student.user, None, now)
    await session.execute(
        update(Student).filter_by(id=student.student_id).values(roster_key=None, name=None, email=None)
    )


async def teams_of(session: Session, course_id: int, user: str) -> list[Team]:
    account = select(Account.student_id).filter_by(course_id=course_id, user=user)
    query = select(Team).join(Membership).where(Membership.student_id.in_(account), Membership.ended_at.is_(None))
    return list(await session.scalars(query.order_by(Team.id)))


def _is_unlinked(student: Listed) -> bool:
    return student.user is None and not student.key.dropped


async def _choice(session: Session, student_id: int) -> Choice | None:
    return await session.scalar(select(Consent.choice).filter_by(student_id=student_id))


async def _listed(session: Session, which: ColumnElement[bool]) -> list[Listed]:
    on_roster = (which, Student.roster_key.is_not(None))
    team_ids: dict[int, set[int]] = {}
    current = select(Membership.student_id, Membership.team_id).filter_by(ended_at=None).join(Student)
    for student_id, team_id in await session.execute(current.where(*on_roster)):
        team_ids.setdefault(student_id, set()).add(team_id)
    rows = await session.execute(
        select(Student, Account.user, LinkCode.code, LinkCode.login)
        .outerjoin(Account, Account.student_id == Student.id)
        .outerjoin(LinkCode, LinkCode.student_id == Student.id)
        .where(*on_roster)
        # Not by id, which an erasure changes.
        .order_by(Student.roster_key)
    )
    return [
        Listed(
            student.id,
            student.course_id,
            Key.read(student.roster_key or ""),
            frozenset(team_ids.get(student.id, ())),
            user,
            *(() if user else (student.name or "", student.email or "", code or "", login or "")),
        )
        for student, user, code, login in rows
    ]
