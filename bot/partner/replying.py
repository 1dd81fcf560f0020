"""The job that answers a pairing's waiting messages, all of them with one reply."""

from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial

from adapters.cards import Button, card
from adapters.events import Place
from bot.crew import Crew, Work
from bot.partner import buttons, pairing, records, script
from bot.partner.budget import Budgeted
from bot.partner.models.busy import TooBusy
from bot.partner.moves import choose
from bot.partner.observing import observe
from bot.partner.privacy import Anonymiser
from bot.partner.situation import Move, Setting, Situation
from bot.partner.tools import Tools
from bot.partner.turn import Reply, take_turn
from bot.runner import Job
from bot.services import Services
from storage import courses, messages, pairings, students
from storage.store import Session
from storage.tables import Course, Pairing, Turn

_TEAM_TALK_SINCE = timedelta(hours=24)
_TEAM_TALK_MESSAGES = 12
_QUIET_FOR_MESSAGES = 8
# A reply is worded again for a message that arrives meanwhile, but not for ever.
_PATIENCE = timedelta(seconds=20)
_AT_ONCE = 32
# The embedded model writes one reply at a time, so a process leaves further ones for other workers.
_AT_ONCE_WHERE_EMBEDDED = 2
# Scripted lines then clear a queue that the workers cannot keep up with.
_TOO_LATE_FOR_EMBEDDED = timedelta(seconds=30)
_OFFERS_BUTTONS = (Move.POINT_AT_FAILURE, Move.POINT_AT_ERROR, Move.CELEBRATE, Move.REMIND_TO_SWAP, Move.ACKNOWLEDGE)


def job(services: Services, tools: Tools, crew: Crew) -> Job:
    at_once = _AT_ONCE_WHERE_EMBEDDED if tools.model.embedded else _AT_ONCE
    work = crew.share("reply", partial(_reply, services, tools), at_once)
    return Job("reply", partial(_due, services), partial(_with_typing, services, work), _AT_ONCE * crew.scale)


async def _due(services: Services) -> Sequence[int]:
    async with services.store.read() as session:
        return await pairings.awaiting_reply(session, services.platforms, services.clock() - services.reply_delay)


async def _with_typing(services: Services, work: Work[[int]], pairing_id: int) -> None:
    typing: AbstractAsyncContextManager[None] = nullcontext()
    async with services.store.read() as session:
        current = await pairings.find(session, pairing_id)
        asked = [turn for turn in await pairings.turns(session, pairing_id) if turn.awaits_reply and not turn.overheard]
        if current and asked:
            course = await courses.of_student(session, current.student_id)
            channel = (await pairing.seats(session, current)).get(asked[-1].student_id, current.channel)
            place = Place(course.platform, course.space, channel, current.thread)
            typing = services.platforms[course.platform].typing(place, asked[-1].external_id)
    async with typing:
        await work(pairing_id)


async def _reply(services: Services, tools: Tools, pairing_id: int) -> None:
    async with services.store.read() as session:
        current = await pairings.find(session, pairing_id)
        turns = await pairings.turns(session, pairing_id)
        waiting = [turn for turn in turns if turn.awaits_reply]
        if current is None or not waiting:
            return
        course = await courses.of_student(session, current.student_id)
        setting = await _setting(session, course, current, turns)
        asker = next((turn for turn in reversed(waiting) if not turn.overheard), waiting[-1])
        if not tools.model.embedded:
            model = Budgeted(tools.model, services, course, asker.student_id)
            tools = replace(tools, model=model, anonymiser=Anonymiser(await students.names(session, course.id)))
        elif services.clock() - waiting[-1].said_at > _TOO_LATE_FOR_EMBEDDED:
            tools = replace(tools, model=TooBusy(tools.model.context_tokens))

    lines = list(zip(records.lines_of(turns), turns, strict=True))
    earlier, new = ([line for line, turn in lines if turn.awaits_reply is is_new] for is_new in (False, True))
    situation = await observe(records.exercise_of(current), earlier, new, setting, tools.workbench)
    answer = await take_turn(move, situation, tools) if (move := choose(situation)) else None

    async with services.store.write() as session:
        now, ids = services.clock(), [turn.id for turn in waiting]
        still = [turn for turn in await pairings.turns(session, pairing_id) if turn.awaits_reply]
        answered = [turn for turn in still if turn.id in ids]
        overtaken = any(not turn.overheard for turn in still[len(ids) :]) and now - waiting[0].said_at < _PATIENCE
        # If a message was deleted or the pairing ended meanwhile, the reply is no longer wanted.
        if len(answered) != len(ids) or overtaken:
            return
        for turn in answered:
            turn.awaits_reply = False
        if answer:
            await _send(session, current, situation, answer, asker, now)


async def _send(
    session: Session, current: Pairing, situation: Situation, answer: Reply, to: Turn, now: datetime
) -> None:
    run, first, setting = answer.run, not situation.moves, situation.setting
    text = f"{script.INTRODUCTION} {answer.text}" if first and answer.move is not Move.SAY_AI else answer.text
    contacts = setting.contacts.rstrip(".") if answer.move is Move.REFER_TO_STAFF else ""
    own = Turn(
        pairing_id=current.id,
        student_id=to.student_id,
        reply_to_id=to.id,
        # The record goes into later prompts, where the names of staff have no place.
        text=text.replace(contacts, script.DEFAULT_CONTACTS) if contacts else text,
        code=answer.typed or None,
        said_at=now,
        move=answer.move.value,
        worded_by=answer.worded_by,
        passed=run and run.passed,
        failed=run and run.failed,
    )
    await pairings.add(session, own)
    offered = pairing.buttons_for(current) if first or answer.move in _OFFERS_BUTTONS else ()
    if answer.move in (Move.SUMMARISE_FOR_TA, Move.REFER_TO_STAFF):
        offered = (*offered, Button("Write to a TA in confidence", "ask-ta"))
    message = card(await _occasion(session, setting, to), text, *answer.details, buttons=offered)
    await pairing.tell(session, current, f"turn:{own.id}", message, now, turn=own)


async def _occasion(session: Session, setting: Setting, turn: Turn) -> str:
    """Others cannot see that a button was pressed. A team is not told by whom, which would show who takes part."""
    if turn.external_id or turn.text not in buttons.ASKED_FOR or not (setting.classmates or setting.in_team):
        return ""
    who = await _name(session, turn.student_id) if setting.classmates else "One of you"
    return f"{who} asked for {buttons.ASKED_FOR[turn.text]}."


async def _setting(session: Session, course: Course, current: Pairing, turns: Sequence[Turn]) -> Setting:
    setting = Setting(contacts=course.contacts or "")
    if guest := await pairings.guest(session, current.id):
        host, other = [await _name(session, each) for each in (current.student_id, guest.student_id)]
        return replace(setting, classmates=(host, other))
    if current.team_id is None:
        return setting
    talk = await messages.latest(session, current.team_id, current.last_turn_at - _TEAM_TALK_SINCE, _TEAM_TALK_MESSAGES)
    return replace(
        setting,
        in_team=True,
        team_talk=[message.text for message in talk if message.text and message.thread != current.thread],
        quiet_member=await _quiet_member(session, turns),
    )


async def _quiet_member(session: Session, turns: Sequence[Turn]) -> str:
    """Names only somebody whom the team has seen the partner answer: any other name would show who takes part.

    So would asking only if a member is missing, since those who do not take part speak here unrecorded.
    """
    active = {turn.student_id for turn in [turn for turn in turns if not turn.move][-_QUIET_FOR_MESSAGES:]}
    answered = {turn.reply_to_id for turn in turns}
    quiet = [
        turn.student_id for turn in turns if turn.id in answered and turn.external_id and turn.student_id not in active
    ]
    return await _name(session, quiet[0]) if quiet else "Anyone else who is reading along"


async def _name(session: Session, student_id: int) -> str:
    return (await students.get(session, student_id)).name or "Your partner"
