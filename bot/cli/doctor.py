"""What `deskmate doctor` prints."""

import json
from dataclasses import asdict

import typer

from adapters.terminal import printable
from bot.doctor.installation import examine
from bot.doctor.results import Result, Status, verdict

_COLOURS = {Status.OK: "green", Status.WARNING: "yellow", Status.FAILED: "red"}


async def report(*, as_json: bool) -> bool:
    """Returns whether nothing failed."""
    found: list[tuple[str, Result]] = []
    async for section, results in examine():
        found += [(section, result) for result in results]
        if results and not as_json:
            typer.secho(printable(section), bold=True)
            for result in results:
                show(result)
            typer.echo()
    is_well = all(result.status is not Status.FAILED for _, result in found)
    if as_json:
        typer.echo(json.dumps({"ok": is_well, "checks": [{"section": name, **asdict(each)} for name, each in found]}))
    else:
        typer.echo(verdict([result for _, result in found]))
    return is_well


def show(result: Result) -> None:
    status = typer.style(f"{result.status:8}", fg=_COLOURS[result.status])
    typer.echo(f"  {status} {printable(': '.join(filter(None, (result.subject, result.detail))))}")
    if result.remedy:
        typer.echo(f"  {'':8} Remedy: {printable(result.remedy)}")
