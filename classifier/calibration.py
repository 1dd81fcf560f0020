"""Turns a network's outputs into scores, by values that were chosen on tuning data."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field

from classifier.labels import CLASSES, Kind, Label, Score

_KINDS = list(Kind)
# Even slight doubt that a sentence is English prose rules out confidence. It costs 1% of the confident tuning labels.
_MAX_UNJUDGED = 0.01


class Calibration(BaseModel, frozen=True):
    temperature: float = Field(default=1.0, gt=0)
    biases: tuple[float, ...] = Field(default=(0.0,) * len(CLASSES), min_length=len(CLASSES), max_length=len(CLASSES))
    confident_from: float = Field(default=0.9, gt=0, le=1)
    precise_kinds: tuple[Kind, ...] = ()
    """The kinds whose confident labels are right often enough for one sentence to be evidence."""

    def probabilities(self, logits: NDArray[np.float64]) -> NDArray[np.float64]:
        return softmax(logits / self.temperature + self.biases)

    def scores(self, sentences: Sequence[str], logits: NDArray[np.float64]) -> list[Score]:
        rows = self.probabilities(logits).tolist()
        return [self._read(sentence, row) for sentence, row in zip(sentences, rows, strict=True)]

    def _read(self, sentence: str, row: list[float]) -> Score:
        neutral, inclusive, *kinds, unjudged = row
        probabilities = {Label.INCLUSIVE: inclusive, Label.EXCLUSIVE: sum(kinds), Label.NEUTRAL: neutral + unjudged}
        label = max(probabilities, key=probabilities.__getitem__)
        kind = _KINDS[kinds.index(max(kinds))] if label is Label.EXCLUSIVE else None
        can_judge = unjudged < _MAX_UNJUDGED and _in_latin_script(sentence)
        return Score(label, kind, probabilities, can_judge and probabilities[label] >= self.confident_from)


def softmax(logits: NDArray[np.float64]) -> NDArray[np.float64]:
    weights = np.exp(logits - logits.max(axis=1, keepdims=True))
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def _in_latin_script(text: str) -> bool:
    letters = [character for character in text if character.isalpha()]
    return sum(map(str.isascii, letters)) > 0.8 * len(letters)
