"""Courses, their teams and their staff."""

from collections.abc import Collection, Sequence
from datetime import datetime

from sqlalchemy import bindparam, delete, or_, select

from storage.store import Session
from storage.tables import Course, Duty, Gap, GapReason, Staff, Student, Team

# These run for every batch of messages, and to build one takes longer than to run it.
_TEAMS_AT = (
    select(Team, Course)
    .join(Course)
    .where(Course.platform.in_(bindparam("platforms")), Course.space.in_(bindparam("spaces")))
    .where(Team.channel.in_(bindparam("channels")))
)
_PAUSES = (
    select(Gap)
    .where(Gap.course_id.in_(bindparam("courses")), Gap.reason == GapReason.PAUSED)
    .where(or_(Gap.ends_at.is_(None), Gap.ends_at > bindparam("since")))
)
_STAFF_AMONG = select(Staff.course_id, Staff.user).where(
    Staff.course_id.in_(bindparam("courses")), Staff.user.in_(bindparam("users"))
)


async def get(session: Session, course_id: int) -> Course:
    return await session.get_one(Course, course_id)


async def find(session: Session, platform: str, space: str | None) -> Course | None:
    return await session.scalar(select(Course).filter_by(platform=platform, space=space))


async def of_student(session: Session, student_id: int) -> Course:
    return (await session.scalars(select(Course).join(Student).where(Student.id == student_id))).one()


async def ensure(session: Session, platform: str, space: str, name: str) -> Course:
    course = await find(session, platform, space) or Course(platform=platform, space=space)
    course.name = name or course.name or space
    session.add(course)
    await session.flush()
    return course


async def find_team(session: Session, platform: str, space: str | None, channel: str) -> Team | None:
    return await session.scalar(
        select(Team).filter_by(channel=channel).join(Course).filter_by(platform=platform, space=space)
    )


async def teams_at(session: Session, places: Collection[tuple[str, str | None, str]]) -> list[tuple[Team, Course]]:
    """Each place is a platform, a space and a channel."""
    if not places:
        return []
    platforms, spaces, channels = (list(set(each)) for each in zip(*places, strict=True))
    rows = await session.execute(_TEAMS_AT, {"platforms": platforms, "spaces": spaces, "channels": channels})
    return [(team, course) for team, course in rows if (course.platform, course.space, team.channel) in places]


async def pauses(session: Session, course_ids: Collection[int], since: datetime) -> Sequence[Gap]:
    """Those that had not ended by then."""
    return (await session.scalars(_PAUSES, {"courses": list(course_ids), "since": since})).all()


async def teams(session: Session, course_id: int) -> Sequence[Team]:
    return (await session.scalars(select(Team).filter_by(course_id=course_id).order_by(Team.id))).all()


async def add_team(session: Session, course_id: int, channel: str | None, name: str, now: datetime) -> Team:
    team = Team(course_id=course_id, channel=channel, name=name, registered_at=now)
    session.add(team)
    await session.flush()
    return team


async def remove_team(session: Session, team_id: int) -> None:
    await session.execute(delete(Team).filter_by(id=team_id))


async def staff(session: Session, course_id: int) -> set[str]:
    return set(await session.scalars(select(Staff.user).filter_by(course_id=course_id)))


async def staff_among(session: Session, course_ids: Collection[int], users: Collection[str]) -> set[tuple[int, str]]:
    rows = await session.execute(_STAFF_AMONG, {"courses": list(course_ids), "users": list(users)})
    return {(course_id, user) for course_id, user in rows}


async def add_staff(session: Session, course_id: int, user: str, name: str) -> bool:
    """Returns whether they are new. Somebody known keeps their teams."""
    known = await session.scalar(select(Staff).filter_by(course_id=course_id, user=user))
    member = known or Staff(course_id=course_id, user=user)
    member.name = name or member.name
    session.add(member)
    return known is None


async def remove_staff(session: Session, course_id: int, user: str) -> bool:
    gone = await session.scalars(delete(Staff).filter_by(course_id=course_id, user=user).returning(Staff.id))
    return bool(gone.all())


async def set_duties(session: Session, staff_id: int, team_ids: Collection[int]) -> None:
    await session.execute(delete(Duty).filter_by(staff_id=staff_id))
    session.add_all(Duty(staff_id=staff_id, team_id=team_id) for team_id in team_ids)


async def staff_list(session: Session, course_id: int) -> Sequence[Staff]:
    return (await session.scalars(select(Staff).filter_by(course_id=course_id).order_by(Staff.id))).all()


async def duties(session: Session, course_id: int) -> dict[str, set[int]]:
    """The ids of the teams that each TA looks after, by their account. Staff with no teams are left out."""
    found: dict[str, set[int]] = {}
    rows = await session.execute(select(Staff.user, Duty.team_id).join(Duty).where(Staff.course_id == course_id))
    for user, team_id in rows:
        found.setdefault(user, set()).add(team_id)
    return found


async def remove(session: Session, course_id: int) -> None:
    await session.execute(delete(Course).filter_by(id=course_id))


async def get_team(session: Session, team_id: int) -> Team:
    return await session.get_one(Team, team_id)


async def all_courses(session: Session) -> Sequence[Course]:
    return (await session.scalars(select(Course).order_by(Course.id))).all()


async def of_team(session: Session, team_id: int) -> Course | None:
    return await session.scalar(select(Course).join(Team).where(Team.id == team_id))


async def staffed_by(session: Session, platform: str, space: str | None, user: str) -> list[Course]:
    """In one space or, given none, in all of the platform's."""
    found = await session.scalars(select(Course).filter_by(platform=platform).join(Staff).filter_by(user=user))
    return [course for course in found if space in (None, course.space)]
