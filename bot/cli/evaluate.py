"""`deskmate evaluate`."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import typer

from bot.cli.tables import print_rows
from bot.errors import Refusal
from classifier.training import systems
from classifier.training.examples import Example
from classifier.training.figures import by_source, measure

_HEADLINES = {
    "inc F1": "inclusive_f1",
    "exc P": "exclusive_precision",
    "exc R": "exclusive_recall",
    "exc F1": "exclusive_f1",
    "conf P": "confident_exclusive_precision",
    "conf R": "confident_exclusive_recall",
    "false alarms": "confident_false_alarms",
}


def compare(
    labelled: Sequence[Example], folders: Sequence[Path], part: str, plot: Path | None, *, details: bool, as_json: bool
) -> None:
    descriptions = [systems.describe(folder) for folder in folders]
    examples = [example for example in labelled if part in ("all", example.part)]
    if not examples:
        raise Refusal(f"No row is in the {part} part. Use --part all to measure every row.")
    results = []
    for index, (folder, description) in enumerate(zip(folders, descriptions, strict=True)):
        sources = by_source(examples, systems.scores_of(systems.load(folder), examples))
        if plot and index == 0:
            from classifier.training import reliability

            reliability.plot(sources, plot)
        for source, (its_examples, scores) in sources.items():
            about = {"source": source, "sentences": len(scores), "model": folder.resolve().name}
            results.append((about, description, measure(its_examples, scores)))
    results.sort(key=lambda result: str(result[0]["source"]))

    if as_json:
        rows = [
            about
            | {"recipe": description.recipe, "version": description.version, "part": part}
            | {"figures": {name: asdict(figure) for name, figure in figures.items()}}
            for about, description, figures in results
        ]
        print_rows(rows, as_json=True)
        return
    typer.echo(f"{len(examples):,} of {len(labelled):,} sentences (--part {part}):\n")
    if details:
        print_rows(
            [about | {"figure": name} | asdict(each) for about, _, figures in results for name, each in figures.items()]
        )
        typer.echo("\nlow and high: a 95% bootstrap interval.")
    else:
        print_rows(
            [
                about | {short: figures[name].value if name in figures else None for short, name in _HEADLINES.items()}
                for about, _, figures in results
            ]
        )
        typer.echo(
            "\ninc: Inclusive. exc: Exclusive. conf: Exclusive and confident. P: precision. R: recall."
            "\nfalse alarms: the share of harmless sentences that are called Exclusive with confidence."
        )
