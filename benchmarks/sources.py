"""Prints the classifier's figures on labelled talk, for each source and for all together."""

from collections.abc import Sequence
from pathlib import Path

from bot.cli.tables import print_rows
from classifier.model import SHIPPED
from classifier.training import public, systems
from classifier.training.figures import measure


def print_figures(corpora: public.Corpora, labels: Path, models: Sequence[Path], names: Sequence[str]) -> None:
    labelled = list(public.labelled_talk(corpora, labels))
    rows = []
    for model in models or [SHIPPED]:
        scores = systems.scores_of(systems.load(model), labelled)
        for source in (*corpora, ""):
            pairs = [pair for pair in zip(labelled, scores, strict=True) if pair[0].dialogue.startswith(source)]
            figures = measure(*zip(*pairs, strict=True))
            rows += [
                {"model": model.name, "source": source or "all", "figure": name, **vars(figures[name])}
                for name in names
                if name in figures
            ]
    print_rows(rows)
