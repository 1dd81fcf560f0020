"""One student pairing with the partner, outside any chat platform."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any, Protocol

from adapters.cards import Card
from adapters.events import Person
from adapters.terminal import Terminal
from bot.clock import system_clock
from bot.offline import OfflineCourse, throwaway_store
from bot.partner import pairing, records
from bot.partner.exercise import Exercise
from bot.partner.systems import Said, System
from bot.partner.tools import Tools
from storage import courses, pairings, students
from storage.tables import Choice

_STUDENT = Person("you", "")


class Solo(Protocol):
    async def turn(self, text: str) -> dict[str, Any]:
        """The partner's reply, as `deskmate pair --json` prints it."""

    async def end(self) -> Card | None:
        """The recap."""


class _WithTheBot:
    def __init__(self, course: OfflineCourse, pairing_id: int, shown: list[Card]) -> None:
        self._course, self._pairing_id, self._shown = course, pairing_id, shown

    async def turn(self, text: str) -> dict[str, Any]:
        await self._course.say(_STUDENT, self._course.inbox(_STUDENT), text)
        async with self._course.bot.services.store.read() as session:
            current = await pairings.find(session, self._pairing_id)
            turns = await pairings.turns(session, self._pairing_id)
        assert current
        own, parts = turns[-1], self._shown.pop().parts
        code, details = records.work_of(current, turns).code, "\n".join(part.text for part in parts[1:])
        return _as_json(own.text, code, bool(own.code), own.move, own.worded_by, own.passed, own.failed, details)

    async def end(self) -> Card | None:
        await self._course.ask(_STUDENT, self._course.inbox(_STUDENT), "end-pairing", argument=str(self._pairing_id))
        return self._shown.pop()


class Bare:
    def __init__(self, tools: Tools, exercise: Exercise | None) -> None:
        self._system, self._exercise = System(tools, bare=True), exercise or Exercise("")
        self._history: list[Said] = []

    async def turn(self, text: str) -> dict[str, Any]:
        self._history.append(Said(False, text))
        answer = await self._system.reply(self._exercise, self._history)
        self._history.append(Said(True, answer.text))
        passed, failed = (answer.run.passed, answer.run.failed) if answer.run else (None, None)
        return _as_json(answer.text, answer.code, answer.edited, answer.move, answer.worded_by, passed, failed, "")

    async def end(self) -> Card | None:
        return None


@asynccontextmanager
async def solo_pairing(tools: Tools, exercise: Exercise | None) -> AsyncIterator[Solo]:
    shown: list[Card] = []
    async with throwaway_store() as store:
        offline = OfflineCourse("terminal", store, system_clock, tools, show=lambda place, card: shown.append(card))
        async with store.write() as session:
            course = await courses.ensure(session, Terminal.name, offline.name, offline.name)
            now = system_clock()
            student = await students.opt_in(session, course.id, _STUDENT.id, _STUDENT.name, Choice.WITHOUT_TIPS, now)
            started = await pairing.start(session, student, _STUDENT.id, now, exercise=exercise)
        yield _WithTheBot(offline, started.id, shown)


def _as_json(
    text: str,
    code: str,
    edited: bool,
    move: str | None,
    worded_by: str | None,
    passed: int | None,
    failed: int | None,
    details: str,
) -> dict[str, Any]:
    tests = None if passed is None else {"passed": passed, "failed": failed}
    return {
        "text": text,
        "code": code,
        "edited": edited,
        "move": move,
        "worded_by": worded_by,
        "tests": tests,
        "details": details,
    }
