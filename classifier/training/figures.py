"""Calibrates a model on tuning examples and measures it on test examples."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from classifier.labels import CLASSES, Kind, Label, Score
from classifier.model import softmax
from classifier.training.examples import Example


def best_temperature(logits: NDArray[np.float64], examples: Sequence[Example]) -> float:
    """The divisor of the logits under which the true classes are most likely."""
    targets = [CLASSES.index(example.target) for example in examples]

    def surprise(temperature: float) -> float:
        return float(-np.log(softmax(logits / temperature)[np.arange(len(targets)), targets]).mean())

    return min((step / 20 for step in range(10, 101)), key=surprise)


def measure(examples: Sequence[Example], scores: Sequence[Score]) -> dict[str, dict[str, float | None]]:
    """Figures for each way the examples were sampled: only a random sample shows natural rates."""
    groups: dict[str, list[tuple[Example, Score]]] = {}
    for example, score in zip(examples, scores, strict=True):
        groups.setdefault(example.sampling or example.source or "all", []).append((example, score))
    return {name: _figures(pairs) for name, pairs in sorted(groups.items())}


def _figures(pairs: Sequence[tuple[Example, Score]]) -> dict[str, float | None]:
    def f1(label: Label) -> float | None:
        true = [example.label is label for example, _ in pairs]
        found = [score.label is label for _, score in pairs]
        return _share(2 * sum(a and b for a, b in zip(true, found, strict=True)), sum(true) + sum(found))

    exclusive = sum(example.label is Label.EXCLUSIVE for example, _ in pairs)
    alarms = [(example, score) for example, score in pairs if score.kind and score.confident]
    false = [score for example, score in alarms if example.label is not Label.EXCLUSIVE]
    return {
        "sentences": len(pairs),
        "exclusive_sentences": exclusive,
        "inclusive_f1": f1(Label.INCLUSIVE),
        "exclusive_f1": f1(Label.EXCLUSIVE),
        "confident_precision": _share(len(alarms) - len(false), len(alarms)),
        "confident_recall": _share(len(alarms) - len(false), exclusive),
        "confident_false_alarms": len(false),
        "confident_false_alarms_not_commands": sum(score.kind is not Kind.COMMAND for score in false),
    }


def _share(part: int, whole: int) -> float | None:
    return round(part / whole, 3) if whole else None
