"""The paper's evaluation: students are split 20:7:7, and each assignment is left out in turn."""

import random
from collections.abc import Callable, Sequence
from statistics import fmean

from classifier.labels import ClassifierError, Label, Score
from classifier.training.examples import Example, Parts
from classifier.training.figures import measure

_HELD_OUT_SHARE = 7 / 34
_COLUMNS = [f"{label}_{name}" for label in (Label.INCLUSIVE, Label.EXCLUSIVE) for name in ("precision", "recall", "f1")]

Row = dict[str, float | None]


def folds(examples: Sequence[Example], seed: int) -> dict[str, Parts]:
    """For each assignment, parts whose test examples share neither a student nor an assignment with the others."""
    if blank := sum(not (each.student and each.assignment) for each in examples):
        raise ClassifierError(f"{blank} rows name no student or no assignment. Fill them in, or remove them.")
    students = sorted({example.student for example in examples})
    assignments = sorted({example.assignment for example in examples})
    if len(students) < 3 or len(assignments) < 2:
        raise ClassifierError(
            f"The paper's split needs three students and two assignments, and there are {len(students)} and "
            f"{len(assignments)}. Check which columns are read for them."
        )
    random.Random(seed).shuffle(students)
    held_out = max(round(len(students) * _HELD_OUT_SHARE), 1)
    testers, tuners = set(students[:held_out]), set(students[held_out : 2 * held_out])
    result = {}
    for assignment in assignments:
        others = [each for each in examples if each.assignment != assignment and each.student not in testers]
        parts = result[assignment] = Parts(
            train=[each for each in others if each.student not in tuners],
            tune=[each for each in others if each.student in tuners],
            test=[each for each in examples if each.assignment == assignment and each.student in testers],
        )
        if not (parts.train and parts.tune and parts.test):
            raise ClassifierError(
                f'Leaving out "{assignment}" leaves a part empty, as too few students did several assignments. '
                "Try another --seed, or remove that assignment."
            )
    return result


def macro_averages(
    parts_by_assignment: dict[str, Parts], train_and_score: Callable[[str, Parts], Sequence[Score]]
) -> tuple[Row, Row]:
    """A system's row of the paper's Table 5, and its row under the rule for confidence."""
    figures = []
    for assignment, parts in parts_by_assignment.items():
        scores = train_and_score(assignment, parts)
        values = {name: figure.value for name, figure in measure(parts.test, scores).items()}
        # A label that is missed everywhere, or only ever given wrongly, scores zero and does not drop out.
        for label in {each.label for each in parts.test} | {score.label for score in scores}:
            values = {f"{label}_precision": 0, f"{label}_f1": 0} | values
        figures.append({f"confident_{score.label}_precision": 0 for score in scores if score.confident} | values)

    def average(name: str) -> float | None:
        values = [each[name] for each in figures if name in each]
        return round(fmean(values), 3) if values else None

    return (
        {name: average(name) for name in _COLUMNS},
        {name: average(f"confident_{name}") if name.endswith("precision") else None for name in _COLUMNS},
    )
