"""Stored pairings and exercises, as the partner reads them."""

import json
from collections.abc import Sequence

from bot.partner import pastes
from bot.partner.exercise import Exercise
from bot.partner.shares import Work, work_after
from bot.partner.situation import PARTNER, Line, Move
from storage.tables import Pairing, Turn, Upload


def exercise_of(row: Pairing | Upload) -> Exercise:
    return Exercise(row.task or "", row.starter or "", json.loads(row.tests or "{}"), row.solution or "")


def columns_for(exercise: Exercise) -> dict[str, str]:
    tests = json.dumps(dict(exercise.tests))
    return {"task": exercise.task, "starter": exercise.starter, "tests": tests, "solution": exercise.solution}


def lines_of(turns: Sequence[Turn]) -> list[Line]:
    numbers = {student: number for number, student in enumerate(dict.fromkeys(t.student_id for t in turns), 1)}

    def line(turn: Turn) -> Line:
        if turn.move:
            return Line(PARTNER, turn.text, turn.code or "", Move(turn.move), turn.passed)
        words, posted = pastes.separate(turn.text)
        speaker = "student" if len(numbers) == 1 else f"student {numbers[turn.student_id]}"
        return Line(speaker, words, turn.code or posted, overheard=turn.overheard)

    return list(map(line, turns))


def work_of(pairing: Pairing, turns: Sequence[Turn]) -> Work:
    return work_after(pairing.starter or "", lines_of(turns))
