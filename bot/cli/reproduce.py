"""`deskmate reproduce`."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from bot.cli.tables import print_rows
from classifier.labels import Score
from classifier.training import systems, trainer
from classifier.training.examples import Parts
from classifier.training.paper.protocol import macro_averages
from classifier.training.recipes import Recipe


def print_table_5(
    folds: dict[str, Parts], choices: Sequence[trainer.Options], report: Callable[[str], None], *, as_json: bool
) -> None:
    def train_and_score(options: trainer.Options, assignment: str, parts: Parts) -> list[Score]:
        if options.recipe not in (Recipe.DESKMATE, Recipe.TEACHER):
            # The paper's final models learn from the tuning examples too. Deskmate's are calibrated on them.
            parts = replace(parts, train=[*parts.train, *parts.tune])
        report(f"{options.recipe}, without {assignment}: {len(parts.train)} to train on, {len(parts.test)} to test")
        with TemporaryDirectory() as folder:
            trainer.train(parts, Path(folder), options, report)
            return systems.scores_of(systems.load(Path(folder)), parts.test)

    if Recipe.BERT_FEATURES in (options.recipe for options in choices):
        from classifier.training.paper.grammar import tags_of

        tags_of([])  # a missing model is refused now, and not after hours of training
    rows: list[dict[str, object]] = []
    for options in choices:
        plain, confident = macro_averages(folds, partial(train_and_score, options))
        rows.append({"system": options.recipe, **plain})
        if options.recipe is not Recipe.SVM:
            rows.append({"system": f"{options.recipe}, confident", **confident})
    print_rows(rows, as_json=as_json)
