"""Files students' messages under their pairings, and passes them on between classmates."""

import re
from collections.abc import Sequence
from datetime import datetime

from adapters.events import MessageEdited, MessagePosted
from bot.partner import intents, library, pairing, records, relay
from bot.partner.personal import in_distress
from storage import pairings, students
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
    addressed = not shared or _names_the_bot(message) or in_distress(message.text)
    turn = await _add_turn(session, current, student, message, attached, now, addressed=addressed)
    if shared:
        await relay.pass_on(session, current, student, turn, now)
    await _pick_exercise(session, current, student, turn, now)


class TeamThreads:
    def __init__(self) -> None:
        # Pairings that staff, or somebody who does not take part, have written in. That may not be stored.
        self._with_company: set[int] = set()

    async def note_company(self, session: Session, team: Team, message: MessagePosted) -> None:
        """A partner that hushed only for those who take part would show who does."""
        thread = message.place.thread
        if thread and (current := await pairings.open_in(session, team.course_id, message.place.channel, thread)):
            self._with_company.add(current.id)

    async def hear(
        self, session: Session, team: Team, student: Enrolment, message: MessagePosted, attached: str, now: datetime
    ) -> Context:
        """Returns how the message is to be read as team talk."""
        if not (message.mentions_bot or message.place.thread) or await _is_known(session, message):
            return Context.PLAIN
        thread = message.place.thread or message.id
        current = await pairing.open_in(session, team.course_id, message.place.channel, thread, now)
        if current is None:
            if not message.mentions_bot:
                return Context.PLAIN
            current = await pairing.start(session, student, message.place.channel, now, team=team, thread=thread)
        # Once others have joined in, the partner speaks only when it is addressed.
        speakers = await pairings.speakers(session, current.id) | {current.student_id}
        alone = speakers == {student.student_id} and current.id not in self._with_company
        addressed = _names_the_bot(message) or (alone and not message.text.startswith("@"))
        turn = await _add_turn(session, current, student, message, attached, now, addressed=addressed)
        if addressed:
            await _pick_exercise(session, current, student, turn, now)
            return Context.TO_PARTNER
        return Context.PLAIN if student.student_id == current.student_id else Context.NAVIGATING


async def revise(session: Session, edit: MessageEdited, now: datetime) -> None:
    message = edit.message
    for turn in await pairings.find_turns(session, message.place.platform, message.place.channel, [message.id]):
        if turn.text == message.text:
            continue
        turn.text = message.text
        current = await pairings.find(session, turn.pairing_id)
        if current and not current.ended_at and await pairings.guest(session, current.id):
            writer = await students.get(session, turn.student_id)
            await relay.pass_on(session, current, writer, turn, now, edit.edited_at)


def _names_the_bot(message: MessagePosted) -> bool:
    return message.mentions_bot or bool(_BY_NAME.match(message.text))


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
    turn = Turn(
        pairing_id=current.id,
        student_id=student.student_id,
        external_id=message.id,
        text=message.text,
        code=attached or None,
        said_at=message.sent_at,
        overheard=not addressed,
        awaits_reply=now - message.sent_at < pairing.GOES_STALE,
    )
    await pairings.add(session, turn)
    return turn


async def _pick_exercise(session: Session, current: Pairing, student: Enrolment, turn: Turn, now: datetime) -> None:
    """Once a pair has code of their own, a word such as "brackets" is no request for an exercise."""
    picked = None if current.task else await library.find(session, student.course_id, intents.plain(turn.text))
    if picked is None:
        return
    *earlier, _ = await pairings.turns(session, current.id)
    if any(line.code for line in records.lines_of(earlier)):
        return
    for column, value in records.columns_for(picked).items():
        setattr(current, column, value)
    turn.awaits_reply = bool(turn.code)
    await pairing.greet(session, current, "Here's the task.", "How would you start?", now)
