"""One student pairing with the partner, outside any chat platform."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from adapters.events import Person
from adapters.terminal import Terminal
from bot.clock import system_clock
from bot.offline import OfflineCourse, throwaway_store
from bot.partner import pairing
from bot.partner.exercise import Exercise
from bot.partner.models.client import Model
from bot.partner.replying import code_of
from classifier.model import Classifier
from storage import courses, pairings, students
from storage.tables import Choice

_STUDENT = Person("you", "")


class Solo:
    def __init__(self, course: OfflineCourse, course_id: int) -> None:
        self._course, self._course_id = course, course_id

    async def turn(self, text: str) -> dict[str, Any]:
        """The partner's reply, as `deskmate pair --json` prints it."""
        await self._course.say(_STUDENT, self._course.inbox(_STUDENT), text)
        async with self._course.bot.services.store.read() as session:
            current = await pairings.open_in(session, self._course_id, _STUDENT.id, None)
            assert current
            turns = await pairings.turns(session, current.id)
        return {
            "text": turns[-1].text,
            "code": code_of(current, turns),
            "edited": False,  # the partner only navigates
            "move": turns[-1].move,
            "worded_by": turns[-1].worded_by,
            "tests": None,  # and runs no code
        }


@asynccontextmanager
async def solo_pairing(classifier: Classifier, model: Model, exercise: Exercise | None) -> AsyncIterator[Solo]:
    async with throwaway_store() as store:
        offline = OfflineCourse("terminal", store, system_clock, classifier, model, show=lambda place, card: None)
        async with store.write() as session:
            course = await courses.ensure(session, Terminal.name, offline.name, offline.name)
            now = system_clock()
            student = await students.opt_in(session, course.id, _STUDENT.id, _STUDENT.name, Choice.WITHOUT_TIPS, now)
            await pairing.start(session, student, _STUDENT.id, now, exercise=exercise)
        yield Solo(offline, course.id)
