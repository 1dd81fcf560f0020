"""Finds an invocation's course, checks the caller's role, and runs the action."""

import logging
from collections.abc import Iterable
from dataclasses import replace

from adapters.cards import Card, Command, Part, Reply, card, shorten
from adapters.events import Invocation
from adapters.platform import HELP_ACTION, SLASH_COMMAND, AdapterError
from bot.actions import NO_COURSE, Action, Request, Role, ids_in
from bot.course import consent
from bot.errors import Refusal
from bot.services import Services
from storage import courses, students
from storage.store import Session
from storage.tables import Course

_log = logging.getLogger(__name__)
_LONGEST_CARRIED = 72
_NOT_ALLOWED = {
    Role.STAFF: "That is for course staff. An admin can add you with /deskmate add-staff.",
    Role.ADMIN: "That is for admins of this server or workspace. Ask one of them to run it.",
}
_HELP_SECTIONS = {"For anyone": {Role.ANYONE, Role.PARTICIPANT}, "For staff": {Role.STAFF}, "For admins": {Role.ADMIN}}


def _usage(command: Command) -> str:
    option = f" [{command.option.name}]" if command.option else ""
    return f"/{SLASH_COMMAND} {command.name}{option}: {command.description}"


class Dispatcher:
    def __init__(self, services: Services, actions: Iterable[Action]) -> None:
        self._services = services
        help_action = Action(HELP_ACTION, Role.ANYONE, self._help, "What Deskmate does, and what you can ask")
        self._actions = {action.name: action for action in (help_action, *actions)}
        self.actions = tuple(self._actions.values())
        self.commands = [action.command for action in self._actions.values() if action.command]

    async def dispatch(self, invocation: Invocation) -> Reply:
        try:
            return await self._run(await self._request(invocation))
        except (Refusal, AdapterError) as refusal:
            return card(str(refusal))
        except Exception:
            _log.exception("An action failed")
            return card("Something went wrong on my side. Please try again, and tell an admin if it goes on.")

    async def _run(self, request: Request) -> Reply:
        action = self._actions.get(request.invocation.action)
        if action is None:
            unknown = f"I have no command called “{shorten(request.invocation.action, 40)}”."
            return card(unknown, *(await self._help(request)).parts)
        if action.role in request.roles:
            reply = await action.handle(request)
            return await self._go_on(request, reply) if action.name == consent.TAKE_PART else reply
        if action.role is not Role.PARTICIPANT:
            raise Refusal(_NOT_ALLOWED[action.role])
        if request.known_course is None:
            raise Refusal(NO_COURSE)
        # The button carries what they asked for, since nothing of theirs may be stored yet.
        asked = f"{action.name} {request.invocation.argument}".strip()
        if len(asked.encode()) > _LONGEST_CARRIED:
            opening = "Choose to take part first. I can't hold so long a task until then, so I'll ask for it again."
            return consent.notice(self._services, request.course, opening, action.name)
        return consent.notice(
            self._services, request.course, "Choose to take part, and I'll carry on from there.", asked
        )

    async def _go_on(self, request: Request, thanks: Reply) -> Reply:
        _, name, argument = [*request.invocation.argument.split(" ", 2), "", ""][:3]
        if not name or name == consent.TAKE_PART:
            return thanks
        reply = await self.dispatch(replace(request.invocation, action=name, argument=argument))
        if isinstance(thanks, Card) and isinstance(reply, Card):
            return replace(reply, parts=thanks.parts + reply.parts)
        return reply

    async def _request(self, invocation: Invocation) -> Request:
        place, user = invocation.place, invocation.caller.id
        async with self._services.store.read() as session:
            space = place.space or await self._space_of_button(session, invocation)
            enrolments = await students.of_user(session, place.platform, space, user)
            enrolment = enrolments[0] if len(enrolments) == 1 else None
            if enrolment:
                course: Course | None = await courses.get(session, enrolment.course_id)
            elif space is None and not enrolments:
                staffed = await courses.staffed_by(session, place.platform, None, user)
                course = staffed[0] if len(staffed) == 1 else None
            else:
                course = await courses.find(session, place.platform, space)
            is_staff = course is not None and user in await courses.staff(session, course.id)
        held = {
            Role.ANYONE: True,
            Role.PARTICIPANT: enrolment is not None and enrolment.takes_part,
            Role.STAFF: is_staff or invocation.is_admin,
            Role.ADMIN: invocation.is_admin,
        }
        return Request(self._services, invocation, course, enrolment, frozenset(filter(held.get, held)))

    async def _space_of_button(self, session: Session, invocation: Invocation) -> str | None:
        action = self._actions.get(invocation.action)
        course = await action.course_of(session, ids_in(invocation.argument)) if action and action.course_of else None
        return course.space if course and course.platform == invocation.place.platform else None

    async def _help(self, request: Request) -> Card:
        offered = request.roles | {Role.PARTICIPANT}
        usage: list[Part | str] = []
        for heading, roles in _HELP_SECTIONS.items():
            commands = [each.command for each in self.actions if each.command and each.role in offered & roles]
            usage += [Part("heading", heading), "\n".join(map(_usage, commands))] if commands else []
        return card(
            Part("heading", "Deskmate is an AI that helps teams keep everyone in the work"),
            consent.status(request.course, request.enrolment, self._services.clock()) if request.known_course else "",
            "Deskmate is paused in this course." if request.known_course and request.course.paused else "",
            *usage,
        )
