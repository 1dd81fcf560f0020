"""Opens pairings and files students' messages under them."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from adapters.events import MessagePosted
from bot.partner.exercise import Exercise
from storage import pairings
from storage.store import Session
from storage.students import Enrolment
from storage.tables import Context, Pairing, Team, Turn

# A message after a silence this long starts afresh, and one this old is no longer waiting for a reply.
_GOES_STALE = timedelta(days=3)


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
        task=exercise.task if exercise else None,
        starter=exercise.starter if exercise else None,
        last_turn_at=now,
    )
    await pairings.add(session, pairing)
    return pairing


async def hear_directly(
    session: Session, enrolments: Sequence[Enrolment], message: MessagePosted, now: datetime
) -> None:
    """A Discord inbox belongs to no one course: the pairing open there decides, or else the latest opt-in."""
    if await _is_known(session, message):
        return
    channel = message.place.channel
    for student in enrolments:
        if pairing := await _open_in(session, student.course_id, channel, None, now):
            break
    else:
        student = enrolments[0]
        pairing = await start(session, student, channel, now)
    await _add_turn(session, pairing, student, message, now, addressed=True)


async def hear_in_team(
    session: Session, team: Team, student: Enrolment, message: MessagePosted, now: datetime
) -> Context:
    """Returns how the message is to be read as team talk."""
    if not (message.mentions_bot or message.place.thread) or await _is_known(session, message):
        return Context.PLAIN
    thread = message.place.thread or message.id
    pairing = await _open_in(session, team.course_id, team.channel, thread, now)
    if pairing is None:
        if not message.mentions_bot:
            return Context.PLAIN
        pairing = await start(session, student, team.channel, now, team=team, thread=thread)
    # Once teammates have joined in, the partner speaks only when it is addressed.
    alone = await pairings.speakers(session, pairing.id) | {pairing.student_id} == {student.student_id}
    addressed = message.mentions_bot or (alone and not message.text.startswith("@"))
    await _add_turn(session, pairing, student, message, now, addressed=addressed)
    if addressed:
        return Context.TO_PARTNER
    return Context.PLAIN if student.student_id == pairing.student_id else Context.NAVIGATING


async def revise(session: Session, message: MessagePosted) -> None:
    for turn in await pairings.find_turns(session, message.place.platform, message.place.channel, [message.id]):
        turn.text = message.text


async def _is_known(session: Session, message: MessagePosted) -> bool:
    return bool(await pairings.find_turns(session, message.place.platform, message.place.channel, [message.id]))


async def _open_in(session: Session, course_id: int, channel: str, thread: str | None, now: datetime) -> Pairing | None:
    pairing = await pairings.open_in(session, course_id, channel, thread)
    if pairing and now - pairing.last_turn_at > _GOES_STALE:
        await pairings.end(session, pairing, now)
        return None
    return pairing


async def _add_turn(
    session: Session,
    pairing: Pairing,
    student: Enrolment,
    message: MessagePosted,
    now: datetime,
    *,
    addressed: bool,
) -> None:
    pairing.last_turn_at = now
    turn = Turn(
        pairing_id=pairing.id,
        student_id=student.student_id,
        external_id=message.id,
        text=message.text,
        said_at=message.sent_at,
        awaits_reply=addressed and now - message.sent_at < _GOES_STALE,
    )
    await pairings.add(session, turn)
