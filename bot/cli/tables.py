"""Prints rows of figures, as a Markdown table or as JSON."""

import json
from collections.abc import Mapping, Sequence

import typer

from adapters.terminal import printable


def print_rows(rows: Sequence[Mapping[str, object]], *, as_json: bool = False) -> None:
    if as_json:
        for row in rows:
            typer.echo(json.dumps(row))
        return
    lines = [[name.replace("_", " ") for name in rows[0]], *([_cell(value) for value in row.values()] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for cells in (lines[0], ["-" * width for width in widths], *lines[1:]):
        typer.echo(f"| {' | '.join(map(str.ljust, cells, widths))} |")


def _cell(value: object) -> str:
    if value is None:
        return "-"
    return f"{value:.3f}" if isinstance(value, float) else printable(" ".join(str(value).split())).replace("|", r"\|")
