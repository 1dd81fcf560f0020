"""Opens and ends pairings, and sends cards to those who are in them."""

from datetime import datetime, timedelta

from adapters.cards import Button, Card, Part, card, shorten
from bot import outbox
from bot.partner import records, script, summary
from bot.partner.exercise import Exercise
from bot.partner.situation import Move
from storage import offers, pairings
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
    "Ask a TA": "ask-ta",
    "End": "end-pairing",
}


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
        await pairings.end(session, pairing, now)
        return None
    return pairing


async def greet(session: Session, course_id: int, pairing: Pairing, opening: str, question: str, now: datetime) -> None:
    text = f"{script.INTRODUCTION} {opening}"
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
    await tell(session, course_id, pairing, f"turn:{greeting.id}", welcome, now, turn_id=greeting.id)


async def seat_guest(session: Session, pairing: Pairing, student_id: int, channel: str) -> None:
    await pairings.add(session, Guest(pairing_id=pairing.id, student_id=student_id, channel=channel))
    for each in (pairing.student_id, student_id):
        await offers.withdraw(session, each)


async def end(session: Session, course_id: int, pairing: Pairing, now: datetime) -> None:
    if pairing.ended_at:
        return
    await pairings.end(session, pairing, now)
    turns = await pairings.turns(session, pairing.id)
    tests = [(turn.passed, turn.failed or 0) for turn in turns if turn.passed is not None]
    recap = summary.recap(records.lines_of(turns), records.work_of(pairing, turns), tests[-1] if tests else None)
    await tell(session, course_id, pairing, f"recap:{pairing.id}", recap, now, student_id=pairing.student_id)


async def tell(
    session: Session,
    course_id: int,
    pairing: Pairing,
    key: str,
    message: Card,
    now: datetime,
    *,
    except_in: str | None = None,
    **owner: int,
) -> None:
    """Two classmates each read the pairing in their own direct conversation with the bot."""
    guest = await pairings.guest(session, pairing.id)
    for side, channel in (("", pairing.channel), (":guest", guest and guest.channel)):
        if channel and channel != except_in:
            await outbox.post(
                session,
                key + side,
                course_id,
                message,
                now,
                worth_sending_for=timedelta(days=1),
                channel=channel,
                thread=pairing.thread,
                **owner,
            )
