"""The exercises that a course's students can pick: its own, then those that ship."""

import re

from bot.errors import Refusal
from bot.partner import exercise as exercises
from bot.partner import records
from bot.partner.exercise import Exercise
from bot.partner.workbench import Workbench
from bot.words import counted
from storage import uploads
from storage.store import Session
from storage.tables import Upload

MAX_UPLOADS = 200
_LONGEST_NAME = 40


def name_from(text: str) -> str:
    return re.sub(r"[\W_]+", "-", text.casefold()).strip("-")


async def names(session: Session, course_id: int) -> list[str]:
    return list(dict.fromkeys([*await uploads.names(session, course_id), *exercises.shipped_names()]))


async def find(session: Session, course_id: int, text: str) -> Exercise | None:
    if not 0 < len(name := name_from(text)) <= _LONGEST_NAME:
        return None
    upload = await uploads.find(session, course_id, name)
    return records.exercise_of(upload) if upload else exercises.shipped(name)


async def check(exercise: Exercise, workbench: Workbench) -> str:
    """Says what staff should know, and refuses tests that their own solution fails."""
    if not exercise.tests:
        return "It has no tests, so I will only run the pair's code."
    run = await workbench.test(exercise.solution, exercise) if exercise.solution else None
    if run is None:
        return "I have not checked its tests, which takes a solution.py and the sandbox."
    if run.error or run.failed or not run.passed:
        raise Refusal(
            f"Its solution passes {run.passed} of {counted(len(run.cases), 'test')}, so I have not added it. "
            "`deskmate exercise check` shows why."
        )
    return f"Its solution passes {'its test' if run.passed == 1 else f'all {run.passed} tests'}."


async def add(session: Session, course_id: int, title: str, exercise: Exercise) -> str:
    """Returns its name. It replaces a namesake, and pairings that have begun keep the old one."""
    name, held = name_from(title), await uploads.names(session, course_id)
    if not 0 < len(name) <= _LONGEST_NAME:
        raise Refusal(f"An exercise is named after its file or folder. Rename it, in 1 to {_LONGEST_NAME} letters.")
    if name not in held and len(held) >= MAX_UPLOADS:
        raise Refusal(f"A course can have {MAX_UPLOADS} exercises. Remove one with /deskmate remove-exercise.")
    await uploads.put(session, Upload(course_id=course_id, name=name, **records.columns_for(exercise)))
    return name
