"""Measures scores against labelled examples. Every figure is a ratio of two counts, with a bootstrap interval."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from classifier.labels import Kind, Label, Score
from classifier.training.examples import Example

_RESAMPLINGS = 2000
_Counts = NDArray[np.bool_] | NDArray[np.int64]


@dataclass(frozen=True)
class Figure:
    value: float
    low: float
    high: float
    """The ends of a 95% interval, from resampling the sentences."""
    count: int
    of: int


def measure(examples: Sequence[Example], scores: Sequence[Score]) -> dict[str, Figure]:
    """A figure with nothing to count over is left out."""
    true, given = np.array([each.label for each in examples]), np.array([score.label for score in scores])
    true_kind = np.array([each.kind or "" for each in examples])
    given_kind = np.array([score.kind or "" for score in scores])
    styles = np.array([each.style for each in examples])
    confident = np.array([score.confident for score in scores])
    exclusive, flagged = true == Label.EXCLUSIVE, given == Label.EXCLUSIVE
    alarm = flagged & confident
    figures: dict[str, Figure] = {}

    def share(name: str, holds: NDArray[np.bool_], among: NDArray[np.bool_]) -> None:
        if among.any():
            figures[name] = _ratio(holds & among, among)

    share("exclusive_rate", exclusive, np.ones_like(exclusive))
    for label in (Label.INCLUSIVE, Label.EXCLUSIVE):
        is_true, is_given = true == label, given == label
        if is_true.any():
            share(f"{label}_precision", is_true, is_given)
            share(f"{label}_recall", is_given, is_true)
            figures[f"{label}_f1"] = _ratio(2 * (is_true & is_given), is_true.astype(np.int64) + is_given)
            share(f"confident_{label}_precision", is_true, is_given & confident)
    share("confident_exclusive_recall", alarm, exclusive)
    share("confident_false_alarms", alarm, ~exclusive)
    share("confident_unjudged", confident, np.array([each.unjudged for each in examples]))
    for kind in Kind:
        share(f"{kind}_found", flagged, true_kind == kind)
        share(f"{kind}_named", given_kind == kind, (true_kind == kind) & (given_kind != ""))
        if exclusive.any():
            share(f"{kind}_confident_precision", exclusive, alarm & (given_kind == kind))
    for style in sorted(set(styles) - {""}):
        share(f"style_{style}_found", flagged, exclusive & (styles == style))
        share(f"style_{style}_confident_false_alarms", alarm, ~exclusive & (styles == style))
    return figures


def by_source(examples: Sequence[Example], scores: Sequence[Score]) -> dict[str, tuple[list[Example], list[Score]]]:
    groups: dict[str, tuple[list[Example], list[Score]]] = {}
    for example, score in zip(examples, scores, strict=True):
        its_examples, its_scores = groups.setdefault(example.source, ([], []))
        its_examples.append(example)
        its_scores.append(score)
    return dict(sorted(groups.items()))


def _ratio(above: _Counts, below: _Counts) -> Figure:
    # Sentences that add the same to both counts are alike, so a resampling only has to draw how many of each.
    pairs, counts = np.unique(np.stack([above, below], axis=1).astype(np.int64), axis=0, return_counts=True)
    totals = np.random.default_rng(0).multinomial(len(above), counts / len(above), _RESAMPLINGS) @ pairs
    totals = totals[totals[:, 1] > 0]
    low, high = np.percentile(totals[:, 0] / totals[:, 1], [2.5, 97.5])
    count, of = int(above.sum()), int(below.sum())
    if count in (0, of):  # every resampling agrees, so this takes the exact binomial bound
        bound = 0.025 ** (1 / np.count_nonzero(below))
        low, high = (bound, 1) if count else (0, 1 - bound)
    return Figure(round(count / of, 4), round(float(low), 4), round(float(high), 4), count, of)
