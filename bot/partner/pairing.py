"""Opens and ends pairings, and sends cards to those who are in them."""

from datetime import datetime, timedelta

from adapters.cards import Button, Card, Part, card, shorten
from bot import outbox
from bot.partner import records, script, summary
from bot.partner.exercise import Exercise
from bot.partner.situation import Move
from storage import courses, offers, pairings
from storage.store import Session
from storage.students import Enrolment
from storage.tables import Guest, Pairing, Team, Turn

# A message after a silence this long starts afresh, and one this old is no longer waiting for a reply.
GOES_STALE = timedelta(days=3)
_BUTTONS = {
    "Run tests": "run-tests",
    "Show code": "show-code",
    "Swap roles": "swap-roles",
    "Hint": "hint",
    "Ask a TA": "sum-up",
    "End": "end-pairing",
}
_CLASSMATE_LEFT = card("Your classmate has ended the pairing. /deskmate pair starts another.")


def buttons_for(pairing: Pairing) -> tuple[Button, ...]:
    return tuple(Button(label, action, str(pairing.id)) for label, action in _BUTTONS.items())


def shown(exercise: Exercise | None) -> tuple[Part, ...]:
    if exercise is None:
        return ()
    return Part("quote", shorten(exercise.task, 2000)), Part("code", shorten(exercise.starter.rstrip(), 1000))


async def start(
    session: Session,
    student: Enrolment,
    channel: str,
    now: datetime,
    *,
    exercise: Exercise | None = None,
    team: Team | None = None,
    thread: str | None = None,
) -> Pairing:
    pairing = Pairing(
        student_id=student.student_id,
        team_id=team.id if team else None,
        channel=channel,
        thread=thread,
        last_turn_at=now,
        **(records.columns_for(exercise) if exercise else {}),
    )
    await pairings.add(session, pairing)
    return pairing


async def open_in(session: Session, course_id: int, channel: str, thread: str | None, now: datetime) -> Pairing | None:
    pairing = await pairings.open_in(session, course_id, channel, thread)
    if pairing and now - pairing.last_turn_at > GOES_STALE:
        # In a team's thread, a recap would answer a message that was not for the partner.
        await (pairings.end if pairing.team_id else end)(session, pairing, now)
        return None
    return pairing


async def greet(session: Session, pairing: Pairing, opening: str, question: str, now: datetime) -> None:
    introduced = any(turn.move for turn in await pairings.turns(session, pairing.id))
    text = opening if introduced else f"{script.INTRODUCTION} {opening}"
    greeting = Turn(
        pairing_id=pairing.id,
        student_id=pairing.student_id,
        text=f"{text} {question}",
        said_at=now,
        move=Move.ASK_IDEA if pairing.task else Move.ASK_TASK,
        worded_by="script",
    )
    await pairings.add(session, greeting)
    task = shown(records.exercise_of(pairing) if pairing.task else None)
    welcome = card(text, *task, question, buttons=buttons_for(pairing))
    await tell(session, pairing, f"turn:{greeting.id}", welcome, now, turn=greeting)


async def seat_guest(session: Session, pairing: Pairing, student_id: int, channel: str) -> None:
    await pairings.add(session, Guest(pairing_id=pairing.id, student_id=student_id, channel=channel))
    for each in (pairing.student_id, student_id):
        await offers.withdraw(session, each)


async def end(session: Session, pairing: Pairing, now: datetime, *, by: int | None = None) -> None:
    if pairing.ended_at:
        return
    await pairings.end(session, pairing, now)
    if by and await pairings.guest(session, pairing.id):
        await tell(session, pairing, f"left:{pairing.id}", _CLASSMATE_LEFT, now, except_to=by)
    turns = await pairings.turns(session, pairing.id)
    tests = [(turn.passed, turn.failed or 0) for turn in turns if turn.passed is not None]
    recap = summary.recap(records.lines_of(turns), records.work_of(pairing, turns), tests[-1] if tests else None)
    await tell(session, pairing, f"recap:{pairing.id}", recap, now)


async def seats(session: Session, pairing: Pairing) -> dict[int, str]:
    """Where each student reads it, the first driver first. Two classmates each have their own direct conversation."""
    guest = await pairings.guest(session, pairing.id)
    return {pairing.student_id: pairing.channel} | ({guest.student_id: guest.channel} if guest else {})


async def tell(
    session: Session,
    pairing: Pairing,
    key: str,
    message: Card,
    now: datetime,
    *,
    except_to: int | None = None,
    turn: Turn | None = None,
) -> None:
    """An unsent card is deleted with its reader, or with the turn that it shows."""
    course = await courses.of_student(session, pairing.student_id)
    for student_id, channel in (await seats(session, pairing)).items():
        if student_id != except_to:
            await outbox.post(
                session,
                f"{key}:{student_id}",
                course.id,
                message,
                now,
                worth_sending_for=timedelta(days=1),
                channel=channel,
                thread=pairing.thread,
                student_id=student_id,
                turn_id=turn and turn.id,
            )
