"""Whether a course lets its students pair just now."""

from dataclasses import replace

from adapters.cards import Reply
from bot.actions import Action, Request
from bot.errors import Refusal
from storage.tables import Course


def why_not(course: Course) -> str:
    """Empty if it does."""
    if course.partner and not course.paused:
        return ""
    state = "Deskmate is paused" if course.paused else "Pairing is switched off"
    contacts = f" You can also turn to: {course.contacts}" if course.contacts else ""
    return f"{state} in this course, so I can't pair with you. To reach a person, use /deskmate ask-ta.{contacts}"


def only_if_available(action: Action) -> Action:
    async def handle(request: Request) -> Reply:
        if request.known_course and (reason := why_not(request.known_course)):
            raise Refusal(reason)
        return await action.handle(request)

    return replace(action, handle=handle)
