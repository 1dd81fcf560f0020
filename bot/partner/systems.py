"""The full partner and the bare baseline, asked about a given dialogue with nothing stored."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass

from bot.partner import bare as baseline
from bot.partner import pastes
from bot.partner.exercise import Exercise
from bot.partner.moves import choose
from bot.partner.observing import observe
from bot.partner.sandbox.results import Run
from bot.partner.shares import work_after
from bot.partner.situation import PARTNER, Line, Move, Setting
from bot.partner.tools import Tools, tools_for
from bot.partner.turn import take_turn
from bot.settings import Settings


@dataclass(frozen=True, repr=False)
class Said:
    by_partner: bool
    text: str
    code: str | None = None
    """The CODE STATE after this turn."""
    move: str | None = None


@dataclass(frozen=True, repr=False)
class Answer:
    text: str
    code: str
    edited: bool
    move: Move
    worded_by: str
    run: Run | None
    details: str = ""


class System:
    def __init__(self, tools: Tools, *, bare: bool) -> None:
        self._tools, self._bare = tools, bare

    async def reply(self, exercise: Exercise, history: Sequence[Said]) -> Answer:
        lines = lines_of(exercise, history)
        before = work_after(exercise.starter, lines).code
        if self._bare:
            text = await baseline.complete(exercise, lines, self._tools.model)
            code = work_after(before, [Line(PARTNER, "", pastes.separate(text)[1])]).code
            run = await self._tools.workbench.test(code, exercise)
            return Answer(text, code, code != before, Move.BARE, "model", run)
        first_new = max((index + 1 for index, line in enumerate(lines) if line.move), default=0)
        new = lines[first_new:] or [Line("student", "")]
        situation = await observe(exercise, lines[:first_new], new, Setting(), self._tools.workbench)
        reply = await take_turn(choose(situation) or Move.REACT, situation, self._tools, excuses_model=False)
        code = work_after(before, [Line(PARTNER, "", reply.typed)]).code
        details = "\n".join(part.text for part in reply.details)
        return Answer(reply.text, code, code != before, reply.move, reply.worded_by, reply.run, details)


def lines_of(exercise: Exercise, history: Sequence[Said]) -> list[Line]:
    lines, state = [], exercise.starter.rstrip()
    for said in history:
        words, posted = pastes.separate(said.text)
        if said.code is not None and said.code.rstrip() != state:
            posted = said.code.rstrip()
        move = next((each for each in Move if each == said.move), Move.REACT) if said.by_partner else None
        lines.append(Line(PARTNER if said.by_partner else "student", words, posted, move))
        state = work_after(state, lines[-1:]).code
    return lines


@asynccontextmanager
async def open_system(settings: Settings, bare: bool) -> AsyncIterator[System]:
    tools = tools_for(settings)
    try:
        await tools.model.ready()
        yield System(tools, bare=bare)
    finally:
        await tools.close()
