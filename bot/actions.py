"""How a feature declares a command, a button or a form: once, for every platform."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from enum import Enum, auto

from adapters.cards import Command, Option, Reply
from adapters.events import Invocation
from adapters.platform import Names
from bot.errors import Refusal
from bot.services import Services
from storage import audit, courses
from storage.store import Session
from storage.students import Enrolment
from storage.tables import Course

NO_COURSE = (
    "I can't tell which course this is for. Run it in your course's server or workspace. "
    "If Deskmate is new there, an admin starts with /deskmate roster or /deskmate add-team."
)


def ids_in(argument: str) -> list[int]:
    return [int(word) if word.isdecimal() and len(word) < 19 else 0 for word in argument.split(" ")]


class Role(Enum):
    ANYONE = auto()
    PARTICIPANT = auto()
    STAFF = auto()
    ADMIN = auto()


@dataclass(frozen=True)
class Request:
    services: Services
    invocation: Invocation
    known_course: Course | None
    enrolment: Enrolment | None
    roles: frozenset[Role]

    @property
    def course(self) -> Course:
        if self.known_course is None:
            raise Refusal(NO_COURSE)
        return self.known_course

    @property
    def row_id(self) -> int:
        """The id that a button carries, or one that no row has."""
        return self.row_ids[0]

    @property
    def row_ids(self) -> list[int]:
        return ids_in(self.invocation.argument)

    async def ensure_course(self) -> Course:
        """An admin's first command starts the course. Call it outside any transaction."""
        place = self.invocation.place
        if self.known_course or place.space is None:
            return self.course
        name = await self.services.platforms[place.platform].space_name(place.space)
        async with self.services.store.write() as session:
            return await courses.ensure(session, place.platform, place.space, name)

    async def with_course(self) -> "Request":
        return replace(self, known_course=await self.ensure_course())

    def log(self, session: Session, what: str) -> str:
        """Adds a line to the audit log, and returns it."""
        audit.record(session, self.course.id, self.invocation.caller.name, what, self.services.clock())
        return what

    async def check_channel(self) -> Names:
        """Refuses unless the bot can work in the channel where this was asked."""
        place = self.invocation.place
        if place.direct or place.thread:
            raise Refusal("Run this in a channel, not in a thread or a direct message.")
        return await self.services.platforms[place.platform].check_channel(place)


@dataclass(frozen=True)
class Action:
    name: str
    role: Role
    handle: Callable[[Request], Awaitable[Reply]]
    description: str | None = None
    """An action with a description is a command too."""
    option: Option | None = None
    course_of: Callable[[Session, list[int]], Awaitable[Course | None]] | None = None
    """Finds the course by a button's ids. A direct message on Discord is in no server, and staff may have several."""

    @property
    def command(self) -> Command | None:
        return Command(self.name, self.description, self.option) if self.description else None
