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
_AROUND_A_NAME = re.compile(
    r"^(?:(?:hi|hey|ok|okay|let-?s|can|could|shall|we|i|want|to|do|try|pick|start|work|on|with|the|exercise)-)+"
    r"|(?:-(?:exercise|one|please))+$"
)


def name_from(text: str) -> str:
    return re.sub(r"[\W_]+", "-", text.casefold()).strip("-")


async def names(session: Session, course_id: int) -> list[str]:
    return list(dict.fromkeys([*await uploads.names(session, course_id), *exercises.shipped_names()]))


async def find(session: Session, course_id: int, text: str) -> Exercise | None:
    """The text is a name, however it is spaced, or a short request such as "let's do word count"."""
    if not 0 < len(typed := name_from(text)) <= 2 * _LONGEST_NAME:
        return None
    known = await names(session, course_id)
    unspaced = {name.replace("-", ""): name for name in reversed(known)}
    guesses = (unspaced.get(each.replace("-", "")) for each in (typed, _AROUND_A_NAME.sub("", typed)))
    if (name := typed if typed in known else next(filter(None, guesses), None)) is None:
        return None
    upload = await uploads.find(session, course_id, name)
    return records.exercise_of(upload) if upload else exercises.shipped(name)


def checked_name(title: str) -> str:
    if not 0 < len(name := name_from(title)) <= _LONGEST_NAME:
        raise Refusal(f"An exercise's name needs 1 to {_LONGEST_NAME} letters or digits. Rename its file or folder.")
    return name


async def check(exercise: Exercise, workbench: Workbench) -> str:
    """Says what staff should know, and refuses tests that their own solution fails."""
    if not exercise.tests:
        return "It has no tests, so I will only run the pair's code."
    run = await workbench.test(exercise.solution, exercise) if exercise.solution.strip() else None
    if run is None:
        return "I have not checked its tests, which takes a solution.py and the sandbox."
    if run.error or run.failed or not run.passed:
        raise Refusal(
            f"Its solution passes {run.passed} of {counted(len(run.cases), 'test')}, so I have not added it. "
            "`deskmate exercise check` shows why."
        )
    return f"Its solution passes {'its test' if run.passed == 1 else f'all {run.passed} tests'}."


async def add(session: Session, course_id: int, name: str, exercise: Exercise) -> bool:
    """Returns whether it replaced a namesake. Pairings that have begun keep the old one."""
    held = await uploads.names(session, course_id)
    if name not in held and len(held) >= MAX_UPLOADS:
        raise Refusal(f"A course can have {MAX_UPLOADS} exercises. Remove one with /deskmate remove-exercise.")
    await uploads.put(session, Upload(course_id=course_id, name=name, **records.columns_for(exercise)))
    return name in held


def receipt(name: str, verdict: str, *, replaced: bool) -> str:
    done = "replaced" if replaced else "added"
    return f"I have {done} {name}. {verdict} Students start it with /deskmate pair {name}."


async def remove(session: Session, course_id: int, title: str) -> str:
    """Returns its name."""
    name, added = name_from(title), await uploads.names(session, course_id)
    if name not in added:
        choice = f"Name one of these: {', '.join(added)}." if added else "They have added none."
        raise Refusal(f"Only an exercise that staff added can be removed. {choice}")
    await uploads.remove(session, course_id, name)
    return name
