"""Draws how often a label is right against the probability that the model gave it."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from classifier.labels import Label, Score
from classifier.training.examples import Example

_EDGES = (0.05, 0.2, 0.4, 0.6, 0.8, 0.95)
_MIN_SENTENCES = 5


def plot(sources: Mapping[str, tuple[Sequence[Example], Sequence[Score]]], destination: Path) -> None:
    figure = Figure(figsize=(10, 5), layout="constrained")
    for axes, label in zip(figure.subplots(1, 2), (Label.EXCLUSIVE, Label.INCLUSIVE), strict=True):
        axes.plot([0, 1], [0, 1], color="grey", linestyle=":", label="perfect")
        for (source, (examples, scores)), marker in zip(sources.items(), "osD^vP" * len(sources), strict=False):
            true = np.array([example.label is label for example in examples])
            given = np.array([score.probabilities[label] for score in scores])
            bins = np.digitize(given, _EDGES)
            filled = [inside for each in np.unique(bins) if (inside := bins == each).sum() >= _MIN_SENTENCES]
            if any(example.label is Label.EXCLUSIVE for example in examples):
                points = [given[inside].mean() for inside in filled], [true[inside].mean() for inside in filled]
                axes.plot(*points, marker=marker, label=source.replace("$", r"\$"))
        axes.set(title=label.title(), xlabel="Probability given", ylabel="Share that has the label")
        axes.legend(loc="upper left", frameon=False)
    figure.savefig(destination, format="png", dpi=90)
