"""The job that answers a pairing's waiting messages, all of them with one reply."""

import asyncio
from collections.abc import Sequence
from datetime import timedelta

from adapters.cards import Button, card
from adapters.events import Place
from bot import outbox
from bot.partner import code_state, pastes, script, syntax
from bot.partner.models.client import Model
from bot.partner.moves import PARTNER, Line, Situation
from bot.partner.turn import take_turn
from bot.services import Services
from storage import courses, pairings, students
from storage.tables import Pairing, Turn


def buttons_for(pairing: Pairing) -> tuple[Button, ...]:
    return Button("Show code", "show-code", str(pairing.id)), Button("End", "end-pairing", str(pairing.id))


def code_of(pairing: Pairing, turns: Sequence[Turn]) -> str:
    return code_state.after(pairing.starter or "", (turn.text for turn in turns if turn.move is None))


async def due(services: Services) -> Sequence[int]:
    async with services.store.read() as session:
        return await pairings.awaiting_reply(session, services.platforms)


async def reply(services: Services, model: Model, pairing_id: int) -> None:
    async with services.store.read() as session:
        pairing = await pairings.find(session, pairing_id)
        turns = await pairings.turns(session, pairing_id)
        waiting = [turn.id for turn in turns if turn.awaits_reply]
        if pairing is None or not waiting:
            return
        course = await courses.of_student(session, pairing.student_id)
        names = [] if model.embedded else await students.names(session, course.id)

    situation = await asyncio.to_thread(_observe, pairing, turns)
    place = Place(course.platform, course.space, pairing.channel, pairing.thread)
    async with services.platforms[course.platform].typing(place):
        answer = await take_turn(situation, model, services.classifier, names)
    first = not situation.earlier_replies
    text = f"{script.INTRODUCTION} {answer.text}" if first else answer.text

    async with services.store.write() as session:
        answered = [turn for turn in await pairings.turns(session, pairing_id) if turn.id in waiting]
        # If a message was deleted or the pairing ended meanwhile, the reply is no longer wanted.
        if sum(turn.awaits_reply for turn in answered) != len(waiting):
            return
        for turn in answered:
            turn.awaits_reply = False
        last, now = answered[-1], services.clock()
        own = Turn(
            pairing_id=pairing_id,
            student_id=last.student_id,
            reply_to_id=last.id,
            text=text,
            said_at=now,
            move=answer.move.value,
            worded_by=answer.worded_by,
        )
        await pairings.add(session, own)
        await outbox.post(
            session,
            f"turn:{own.id}",
            course.id,
            card(text, buttons=buttons_for(pairing) if first else ()),
            now,
            worth_sending_for=timedelta(days=1),
            channel=pairing.channel,
            thread=pairing.thread,
            turn_id=own.id,
        )


def _observe(pairing: Pairing, turns: Sequence[Turn]) -> Situation:
    first_waiting = next(index for index, turn in enumerate(turns) if turn.awaits_reply)
    code = code_of(pairing, turns)
    numbers = {student: number for number, student in enumerate(dict.fromkeys(t.student_id for t in turns), 1)}

    def line(turn: Turn) -> Line:
        if turn.move:
            return Line(PARTNER, turn.text.removeprefix(script.INTRODUCTION).strip())
        words, posted = pastes.separate(turn.text)
        speaker = "student" if len(numbers) == 1 else f"student {numbers[turn.student_id]}"
        return Line(speaker, f"{words} (posts code)".strip() if posted else words)

    return Situation(
        task=pairing.task or "",
        history=[line(turn) for turn in turns],
        words=" ".join(pastes.separate(turn.text)[0] for turn in turns if turn.awaits_reply),
        code=code,
        code_changed=code != code_of(pairing, turns[:first_waiting]),
        syntax_problem=syntax.problem_in(code),
        earlier_replies=[turn.text for turn in turns if turn.move],
    )
