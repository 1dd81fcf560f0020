"""The buttons of a pairing. Most say a few words for the student, so that they meet the same moves and guard."""

from functools import partial

from adapters.cards import MAX_CARD_LENGTH, Card, Part, card
from bot.actions import Action, Request, Role
from bot.errors import Refusal
from bot.partner import pairing, records
from storage import courses, pairings, students
from storage.store import Session
from storage.students import Enrolment
from storage.tables import Pairing, Turn

SAYS = {
    "run-tests": "Run the tests.",
    "swap-roles": "Let's swap roles.",
    "hint": "A hint, please.",
    "sum-up": "I'd like to ask a TA.",
}
ASKED_FOR = {
    SAYS["run-tests"]: "a run of the tests",
    SAYS["swap-roles"]: "a swap of roles",
    SAYS["hint"]: "a hint",
    SAYS["sum-up"]: "a summary to take to a TA",
}
_MAX_CODE_SHOWN = MAX_CARD_LENGTH - 200


async def _say(request: Request, *, words: str) -> Card:
    now = request.services.clock()
    async with request.services.store.write() as session:
        current, student = await _pairing_here(session, request)
        if current.ended_at:
            raise Refusal("That pairing is over. /deskmate pair starts a new one.")
        if student is None or not student.takes_part:
            raise Refusal("Choose to take part first, with /deskmate join.")
        # A second press before the reply would undo a swap.
        if not any(turn.awaits_reply and turn.text == words for turn in await pairings.turns(session, current.id)):
            current.last_turn_at = now
            turn = Turn(
                pairing_id=current.id, student_id=student.student_id, text=words, said_at=now, awaits_reply=True
            )
            await pairings.add(session, turn)
    return card("One moment.")


async def _show_code(request: Request) -> Card:
    async with request.services.store.read() as session:
        current, _ = await _pairing_here(session, request)
        code = records.work_of(current, await pairings.turns(session, current.id)).code
    if not code:
        return card("We have no code yet. Paste some, and I'll keep track of it.")
    cut = f"That is the first {_MAX_CODE_SHOWN:,} characters." if len(code) > _MAX_CODE_SHOWN else ""
    return card("Our code so far:", Part("code", code[:_MAX_CODE_SHOWN]), cut)


async def _end(request: Request) -> Card:
    async with request.services.store.write() as session:
        current, student = await _pairing_here(session, request)
        inside = {*await pairing.seats(session, current), *await pairings.speakers(session, current.id)}
        if student is None or student.student_id not in inside:
            raise Refusal("Only somebody who is in this pairing can end it.")
        await pairing.end(session, current, request.services.clock(), by=student.student_id)
    return card("Ended. /deskmate pair starts another.")


async def _pairing_here(session: Session, request: Request) -> tuple[Pairing, Enrolment | None]:
    """Whoever can read the conversation has seen its code already; nobody else may."""
    place = request.invocation.place
    if current := await pairings.find(session, request.row_id):
        course = await courses.of_student(session, current.student_id)
        here = place.channel in (await pairing.seats(session, current)).values()
        if here and course.platform == place.platform and place.space in (None, course.space):
            return current, await students.find(session, course.id, request.invocation.caller.id)
    raise Refusal("I hold no such pairing here. /deskmate pair starts a new one.")


ACTIONS = (
    *(Action(name, Role.ANYONE, partial(_say, words=words)) for name, words in SAYS.items()),
    Action("show-code", Role.ANYONE, _show_code),
    Action("end-pairing", Role.ANYONE, _end),
)
