"""`deskmate study`: blind ratings of pair-programming replies, after Domingo et al."""

import asyncio
import json
import sys
from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

import typer

from bot.cli.options import AsJson
from bot.cli.tables import print_rows
from bot.errors import Refusal
from bot.words import counted

app = typer.Typer(help="Compare pair-programming replies by blind rating, as Domingo et al. did.")

StudyFolder = Annotated[Path, typer.Argument(metavar="DIR", help="The folder that `draw` wrote.")]
Seed = Annotated[int, typer.Option(min=0)]


@app.command()
def draw(
    paths: Annotated[list[Path], typer.Argument(help="Transcripts: JSON files, tables, or folders of them.")],
    out: Annotated[Path, typer.Option(help="A new folder for the study.")],
    points: Annotated[int, typer.Option(min=1, help="How many in all.")] = 60,
    seed: Seed = 0,
    min_history: Annotated[int, typer.Option(min=1, help="The fewest turns before a point.")] = 1,
    as_json: AsJson = False,
) -> None:
    """Choose query points, balanced by the real reply's length, code change and position."""
    from bot.study import drawing, folder, transcripts

    study = drawing.draw(transcripts.read(paths, out), points, seed, min_history)
    folder.start(out, study)
    drawn, sources = len(study.points), Counter(sorted(point.recorded.source for point in study.points))
    if as_json:
        _print_json({"points": drawn, "asked": points, "dialogues": len(study.dialogues), "sources": sources})
        return
    print_rows([{"recorded source": source, "points": count} for source, count in sources.items()])
    typer.echo(f"\nDrew {counted(drawn, 'point')} from {counted(len(study.dialogues), 'dialogue')} into {out}.")
    if drawn < points:
        typer.echo(f"That is the most, up to {points}, that the transcripts give with as many for each source.")


@app.command()
def generate(
    context: typer.Context,
    path: StudyFolder,
    system: Annotated[Literal["full", "bare"], typer.Option(help="Deskmate's partner, or the paper's prompt alone.")],
    name: Annotated[str | None, typer.Option(help="What the results call it. Default: the system.")] = None,
    as_json: AsJson = False,
) -> None:
    """Get a reply at each point from the model in the settings. Run it again to resume."""
    from bot.study import generation
    from bot.study.folder import Folder

    folder = Folder(path)
    source, points = generation.source_name(folder.study, system, name), len(folder.study.points)

    def progress(done: int) -> None:
        if not as_json and sys.stderr.isatty():
            typer.echo(f"{done} of {points}\r", err=True, nl=False)

    new = asyncio.run(generation.generate(folder, context.obj, system, source, progress))
    if as_json:
        _print_json({"source": source, "replies": points, "new": new})
    else:
        typer.echo(f"{source} has replied at all {points} points ({new} new), in {folder.file_of(source)}.")


@app.command()
def measure(context: typer.Context, path: StudyFolder, as_json: AsJson = False) -> None:
    """Measure each source's replies: length, phrases, and similarity of words and of code."""
    from bot.study import encoder, measures
    from bot.study.folder import Folder

    sources = measures.by_source(measures.measure(Folder(path), encoder.load(context.obj.home / "models")))
    if as_json:
        _print_json({"encoder": encoder.ENCODER, "sources": sources})
        return
    _print_by_source(sources)
    typer.echo(
        "\nMeans. Lengths are in characters; phrases, markers and changed code are shares of replies."
        f"\nSimilarity of text is by {encoder.ENCODER}. The paper used the Universal Sentence Encoder, so its "
        "figures are on another scale."
    )


@app.command()
def sheets(
    path: StudyFolder,
    raters: Annotated[int, typer.Option(min=1, max=200, help="How many workbooks.")] = 2,
    overlap: Annotated[int | None, typer.Option(min=1, help="How many raters get each point. Default: 2.")] = None,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Write a blind, shuffled xlsx workbook for each rater."""
    from bot.study.folder import Folder
    from bot.study.sheets import make

    rows = [
        {"file": str(file), "points": len(items), "replies": sum(len(replies) for _, replies in items)}
        for file, items in make(Folder(path), raters, overlap or min(raters, 2), seed).items()
    ]
    if as_json:
        _print_json({"sheets": rows})
        return
    print_rows(rows)
    typer.echo("\nGive each rater one workbook and nothing else: the study's other files name the sources.")


@app.command()
def results(
    context: typer.Context,
    path: StudyFolder,
    filled: Annotated[
        list[Path] | None, typer.Argument(metavar="[SHEETS]...", help="Workbooks or folders. Default: DIR/sheets.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Read filled workbooks into the paper's Table 3, kappa and ratings.csv."""
    from bot.study import encoder, measures, ratings, results
    from bot.study.folder import Folder

    folder = Folder(path)
    read = ratings.read(folder, filled or [])
    try:
        measured = measures.measure(folder, encoder.load(context.obj.home / "models"))
    except Refusal as refusal:  # the ratings themselves need no encoder
        typer.echo(f"ratings.csv will lack the similarities of text. {refusal}", err=True)
        measured = measures.measure(folder, lambda _one, _other: None)
    results.write_csv(folder.ratings, read, measured)
    table, blanks = results.table(read), results.blanks(read)
    agreement = {name: asdict(results.agreement(read, name)) for name in blanks}
    raters = Counter(each.rater for each in read if each.answers)
    if as_json:
        shares = {source: {row: asdict(share) for row, share in rows.items()} for source, rows in table.items()}
        counts = {"ratings": raters.total(), "raters": raters, "blanks": blanks, "csv": str(folder.ratings)}
        _print_json({"sources": shares, "agreement": agreement, **counts})
        return
    _print_by_source(
        {
            source: {row: f"{it.percent:.1f}% ({it.count}/{it.of})" if it.of else None for row, it in rows.items()}
            for source, rows in table.items()
        }
    )
    typer.echo()
    print_rows([{"criterion": _spaced(name), **agreement[name], "left blank": blanks[name]} for name in blanks])
    typer.echo(f"\nWrote {raters.total()} ratings by {', '.join(raters)} to {folder.ratings}.")


def _print_by_source(sources: Mapping[str, Mapping[str, object]]) -> None:
    names = next(iter(sources.values()))
    print_rows([{"": _spaced(name)} | {source: its[name] for source, its in sources.items()} for name in names])


def _spaced(name: str) -> str:
    return name.replace("_", " ")


def _print_json(value: object) -> None:
    typer.echo(json.dumps(value))
