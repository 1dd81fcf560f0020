"""Takes a team's members from who is in its channel."""

from collections.abc import Collection
from contextlib import suppress

from adapters.events import Place
from adapters.platform import AdapterError
from bot.services import Services
from storage import courses, roster_chores, students
from storage.store import Session
from storage.tables import Course, Team

FROM_ROSTER = "This course has a roster, which says who is in each team. To change that, use /deskmate move."
# A channel with more readers is open to the class, as a public one is, and does not show who its team is.
_MAX_MEMBERS = 20


async def take_members(services: Services, course: Course, team: Team) -> int:
    """Returns how many of the channel's people are now members. Call it outside any transaction.

    It never fails: whoever is missed becomes a member by writing there, or by answering the notice.
    """
    with suppress(AdapterError):
        users = await students_in(services, course, str(team.channel))
        async with services.store.write() as session:
            return await enrol(services, session, team, users)
    return 0


async def students_in(services: Services, course: Course, channel: str) -> set[str]:
    readers = await services.platforms[course.platform].readers(Place(course.platform, course.space, channel))
    async with services.store.read() as session:
        users = {person.id for person in readers.people} - readers.admins - await courses.staff(session, course.id)
    return users if len(users) <= _MAX_MEMBERS and not readers.everyone else set()


async def enrol(services: Services, session: Session, team: Team, users: Collection[str]) -> int:
    """Where there is a roster, somebody who has yet to link would be counted twice, so it takes nobody."""
    if await roster_chores.has_roster(session, team.course_id):
        return 0
    joining = [(await students.enrol(session, team.course_id, user)).student_id for user in sorted(users)]
    await students.join_team(session, team.id, joining, services.clock())
    return len(joining)
