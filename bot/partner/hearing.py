"""Files students' messages under their pairings, and passes them on between classmates."""

import re
from collections.abc import Sequence
from datetime import datetime

from adapters.cards import Card, Part, card
from adapters.events import MessagePosted
from bot.partner import intents, library, pairing, pastes, records
from bot.partner.personal import in_distress
from storage import pairings
from storage.store import Session
from storage.students import Enrolment
from storage.tables import Context, Pairing, Team, Turn

_BY_NAME = re.compile(r"\W*(?:(?:hey|hi|ok)\W+)?deskmate\b", re.IGNORECASE)


async def hear_directly(
    session: Session, enrolments: Sequence[Enrolment], message: MessagePosted, attached: str, now: datetime
) -> None:
    """A Discord inbox belongs to no one course: the pairing open there decides, or else the latest opt-in."""
    if await _is_known(session, message):
        return
    channel = message.place.channel
    for student in enrolments:
        if current := await pairing.open_in(session, student.course_id, channel, None, now):
            break
    else:
        student = enrolments[0]
        current = await pairing.start(session, student, channel, now)
    shared = await pairings.guest(session, current.id) is not None
    addressed = not shared or message.mentions_bot or bool(_BY_NAME.match(message.text)) or in_distress(message.text)
    turn = await _add_turn(session, current, student, message, attached, now, addressed=addressed)
    if shared:
        relayed = _relayed(student, message.text, attached)
        key = f"relay:{turn.id}"
        await pairing.tell(session, student.course_id, current, key, relayed, now, except_in=channel, turn_id=turn.id)


async def hear_in_team(
    session: Session, team: Team, student: Enrolment, message: MessagePosted, attached: str, now: datetime
) -> Context:
    """Returns how the message is to be read as team talk."""
    if not (message.mentions_bot or message.place.thread) or await _is_known(session, message):
        return Context.PLAIN
    thread = message.place.thread or message.id
    current = await pairing.open_in(session, team.course_id, team.channel, thread, now)
    if current is None:
        if not message.mentions_bot:
            return Context.PLAIN
        current = await pairing.start(session, student, team.channel, now, team=team, thread=thread)
    # Once teammates have joined in, the partner speaks only when it is addressed.
    alone = await pairings.speakers(session, current.id) | {current.student_id} == {student.student_id}
    addressed = message.mentions_bot or (alone and not message.text.startswith("@"))
    await _add_turn(session, current, student, message, attached, now, addressed=addressed)
    if addressed:
        return Context.TO_PARTNER
    return Context.PLAIN if student.student_id == current.student_id else Context.NAVIGATING


async def revise(session: Session, message: MessagePosted) -> None:
    for turn in await pairings.find_turns(session, message.place.platform, message.place.channel, [message.id]):
        turn.text = message.text


async def _is_known(session: Session, message: MessagePosted) -> bool:
    return bool(await pairings.find_turns(session, message.place.platform, message.place.channel, [message.id]))


async def _add_turn(
    session: Session,
    current: Pairing,
    student: Enrolment,
    message: MessagePosted,
    attached: str,
    now: datetime,
    *,
    addressed: bool,
) -> Turn:
    current.last_turn_at = now
    picked = None if current.task else await library.find(session, student.course_id, intents.plain(message.text))
    turn = Turn(
        pairing_id=current.id,
        student_id=student.student_id,
        external_id=message.id,
        text=message.text,
        code=attached or None,
        said_at=message.sent_at,
        overheard=not addressed,
        awaits_reply=not picked and now - message.sent_at < pairing.GOES_STALE,
    )
    await pairings.add(session, turn)
    if picked:
        for column, value in records.columns_for(picked).items():
            setattr(current, column, value)
        await pairing.greet(session, student.course_id, current, "Here's the task.", "How would you start?", now)
    return turn


def _relayed(student: Enrolment, text: str, attached: str) -> Card:
    words, code = pastes.separate(text)
    # Quoted, so that nobody can pass their words off as the bot's.
    return card(Part("heading", student.name or "Your partner"), Part("quote", words), Part("code", attached or code))
