"""The partner's commands."""

from adapters.cards import MAX_BUTTONS, Button, Card, Option, card
from bot.actions import Action, Request, Role
from bot.partner import buttons, library, matching
from bot.partner.availability import only_if_available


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
        request.log(session, f"Removed exercise {name}")
    return card(f"{name} is removed. Pairings that have begun keep it.")


_DECLARED = (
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
    *matching.ACTIONS,
    *buttons.ACTIONS,
)
_ALWAYS_AVAILABLE = ("exercises", "remove-exercise", "pair-cancel", "show-code", "end-pairing")
ACTIONS = tuple(action if action.name in _ALWAYS_AVAILABLE else only_if_available(action) for action in _DECLARED)
