"""The partner's commands."""

from adapters.cards import MAX_BUTTONS, Button, Card, Option, card
from bot.actions import Action, Request, Role
from bot.errors import Refusal
from bot.partner import buttons, library, matching, script
from storage import courses

_LONGEST_CONTACTS = 400


async def _list_exercises(request: Request) -> Card:
    async with request.services.store.read() as session:
        names = await library.names(session, request.course.id)
    return card(
        "Pick an exercise, or bring your own with /deskmate pair and a description of it.",
        f"There are also: {', '.join(names[MAX_BUTTONS:])}." if names[MAX_BUTTONS:] else "",
        "Staff add one by sending me its zip in a direct message." if Role.STAFF in request.roles else "",
        buttons=tuple(Button(name, "pair", name) for name in names[:MAX_BUTTONS]),
    )


async def _remove_exercise(request: Request) -> Card:
    async with request.services.store.write() as session:
        name = await library.remove(session, request.course.id, request.invocation.argument)
    return card(f"{name} is removed. Pairings that have begun keep it.")


async def _set_contacts(request: Request) -> Card:
    contacts = " ".join(request.invocation.argument.split())
    if len(contacts) > _LONGEST_CONTACTS:
        raise Refusal(f"That is over {_LONGEST_CONTACTS} characters. Give just the names and how to reach them.")
    async with request.services.store.write() as session:
        course = await courses.get(session, request.course.id)
        course.contacts = contacts or course.contacts
    return card(f"A student in distress is told to talk to: {course.contacts or script.DEFAULT_CONTACTS}")


ACTIONS = (
    Action(
        "pair",
        Role.PARTICIPANT,
        matching.pair,
        "Pair-program with a classmate or with Deskmate",
        Option("task", "An exercise's name, or what you are working on"),
    ),
    Action("exercises", Role.ANYONE, _list_exercises, "Pick an exercise to pair on"),
    Action(
        "remove-exercise",
        Role.STAFF,
        _remove_exercise,
        "Remove an exercise that staff added",
        Option("name", "The exercise's name"),
    ),
    Action(
        "contacts",
        Role.STAFF,
        _set_contacts,
        "Say whom a student in distress should turn to",
        Option("contacts", "Names, and how to reach them"),
    ),
    *matching.ACTIONS,
    *buttons.ACTIONS,
)
