"""Starting a pairing by command, and its buttons."""

from adapters.cards import Card, Option, Part, card, shorten
from adapters.platform import Failure, Undelivered
from bot import outbox
from bot.actions import Action, Request, Role
from bot.errors import Refusal
from bot.partner import exercise as exercises
from bot.partner import script
from bot.partner.exercise import Exercise
from bot.partner.moves import Move
from bot.partner.pairing import start
from bot.partner.replying import buttons_for, code_of
from storage import courses, pairings, students
from storage.store import Session
from storage.tables import Pairing, Turn

_INBOX_CLOSED = "I can't send you a direct message. Allow them from this server, or mention me in your team's channel."
_MAX_CODE_SHOWN = 3000


async def _pair(request: Request) -> Card:
    services, course, student = request.services, request.course, request.enrolment
    assert student
    try:
        inbox = await services.platforms[course.platform].open_inbox(course.space, student.user)
    except Undelivered as error:
        closed = error.failure is Failure.INBOX_CLOSED
        raise Refusal(_INBOX_CLOSED if closed else "I could not open a direct message. Please try again.") from error
    task = request.invocation.argument.strip()
    exercise = exercises.shipped(task) or (Exercise(task) if task else None)
    question = "How would you start?" if exercise else "What are we working on?"
    async with services.store.write() as session:
        now = services.clock()
        for enrolment in await students.of_user(session, course.platform, None, student.user):
            if earlier := await pairings.open_in(session, enrolment.course_id, inbox.channel, None):
                await pairings.end(session, earlier, now)
        pairing = await start(session, student, inbox.channel, now, exercise=exercise)
        greeting = Turn(
            pairing_id=pairing.id,
            student_id=student.student_id,
            text=f"{script.INTRODUCTION} {question}",
            said_at=now,
            move=Move.ASK_IDEA.value,
            worded_by="script",
        )
        await pairings.add(session, greeting)
        shown = (
            (Part("quote", shorten(exercise.task, 1000)), Part("code", exercise.starter.rstrip())) if exercise else ()
        )
        await outbox.post(
            session,
            f"turn:{greeting.id}",
            course.id,
            card(script.INTRODUCTION, *shown, question, buttons=buttons_for(pairing)),
            now,
            user=student.user,
            student_id=student.student_id,
            turn_id=greeting.id,
        )
    return card(
        "I'm sending you a direct message. If none arrives, allow direct messages from me, "
        "or mention me in your team's channel instead."
    )


async def _show_code(request: Request) -> Card:
    async with request.services.store.read() as session:
        pairing = await _pairing_here(session, request)
        code = code_of(pairing, await pairings.turns(session, pairing.id))
    if not code:
        return card("We have no code yet. Paste some, and I'll keep track of it.")
    cut = f"That is the first {_MAX_CODE_SHOWN:,} characters." if len(code) > _MAX_CODE_SHOWN else ""
    return card("Our code so far:", Part("code", code[:_MAX_CODE_SHOWN]), cut)


async def _end(request: Request) -> Card:
    async with request.services.store.write() as session:
        pairing = await _pairing_here(session, request)
        place, user = request.invocation.place, request.invocation.caller.id
        own = {each.student_id for each in await students.of_user(session, place.platform, place.space, user)}
        if not own & {pairing.student_id, *await pairings.speakers(session, pairing.id)}:
            raise Refusal("Only somebody who is in this pairing can end it.")
        await pairings.end(session, pairing, request.services.clock())
    return card("That pairing is over. Thanks! Write to me or mention me to start another.")


async def _pairing_here(session: Session, request: Request) -> Pairing:
    """Whoever can read the conversation has seen its code already; nobody else may."""
    place = request.invocation.place
    pairing = await pairings.find(session, request.row_id)
    if pairing and pairing.channel == place.channel:
        course = await courses.of_student(session, pairing.student_id)
        if course.platform == place.platform and place.space in (None, course.space):
            return pairing
    raise Refusal("I hold no such pairing here. /deskmate pair starts a new one.")


ACTIONS = (
    Action(
        "pair",
        Role.PARTICIPANT,
        _pair,
        "Pair-program with Deskmate in a direct message",
        Option("task", "What you are working on"),
    ),
    Action("show-code", Role.ANYONE, _show_code),
    Action("end-pairing", Role.ANYONE, _end),
)
