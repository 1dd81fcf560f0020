"""What the classifier can say about a sentence."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum


class ClassifierError(Exception):
    """A model or a training file cannot be used. The message names the cause and the remedy."""


class Label(StrEnum):
    """In rising rank."""

    NEUTRAL = "neutral"
    INCLUSIVE = "inclusive"
    EXCLUSIVE = "exclusive"


class Kind(StrEnum):
    """The ways to leave a teammate out, in rising rank."""

    COMMAND = "command"
    TAKEOVER = "takeover"
    DISMISSAL = "dismissal"
    OTHERING = "othering"


# Text that is not English prose: another language, code, a program's output.
UNJUDGED = "unjudged"
# The network's outputs, in order. Exclusive is the sum of its kinds.
CLASSES: tuple[str, ...] = (Label.NEUTRAL, Label.INCLUSIVE, *Kind, UNJUDGED)


@dataclass(frozen=True)
class Score:
    label: Label
    kind: Kind | None
    probabilities: Mapping[Label, float]
    confident: bool


NOTHING_TO_JUDGE = Score(
    Label.NEUTRAL, None, {Label.NEUTRAL: 1.0, Label.INCLUSIVE: 0.0, Label.EXCLUSIVE: 0.0}, confident=False
)


def highest_ranking(scores: Iterable[Score]) -> Score:
    """The score that stands for a message of several sentences."""

    def rank(score: Score) -> tuple[int, bool, int, float]:
        kind_rank = list(Kind).index(score.kind) if score.kind else 0
        return list(Label).index(score.label), score.confident, kind_rank, score.probabilities[score.label]

    return max(scores, key=rank, default=NOTHING_TO_JUDGE)
