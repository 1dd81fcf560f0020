"""The flags of `deskmate analyze`."""

from datetime import date, datetime
from pathlib import Path
from typing import Annotated, Any

import typer

from adapters.files.talk import DateOrder

app = typer.Typer()


def _names(purpose: str) -> Any:
    return typer.Option(metavar="NAME", help=f"{purpose} Can be repeated, and * stands for any text.")


def _day(purpose: str) -> Any:
    return typer.Option(formats=["%Y-%m-%d"], metavar="YYYY-MM-DD", help=purpose)


@app.command()
def analyze(
    context: typer.Context,
    paths: Annotated[
        list[Path],
        typer.Argument(help="Slack or Discord exports, .vtt transcripts or tables: files, folders or zips."),
    ],
    out: Annotated[Path, typer.Option(help="Where to write report.html, report.json and report.csv.")],
    channel: Annotated[list[str] | None, _names("Only this channel or team.")] = None,
    skip_channel: Annotated[list[str] | None, _names("Not this channel or team.")] = None,
    staff: Annotated[list[str] | None, _names("Somebody who is in no team, though their replies are answers.")] = None,
    since: Annotated[datetime | None, _day("The first day to read.")] = None,
    until: Annotated[datetime | None, _day("The last day to read.")] = None,
    time_zone: Annotated[str, typer.Option(help="Of the report, the days above, and times with no zone.")] = "UTC",
    date_order: Annotated[
        DateOrder | None, typer.Option(case_sensitive=False, help="How to read 01/02/2027, if the file does not show.")
    ] = None,
    utterances: Annotated[
        bool, typer.Option("--utterances", help="Also write each sentence and its scores, under pseudonyms.")
    ] = False,
) -> None:
    """Write a report on exported chat or transcripts. Messages nobody."""
    from bot.analysis.choices import Choices
    from bot.cli.analyzing import analyze_exports, zone_called

    choices = Choices(
        channels=channel or (),
        skip_channels=skip_channel or (),
        staff=staff or (),
        since=since.date() if since else date.min,
        until=until.date() if until else date.max,
        time_zone=zone_called(time_zone),
        date_order=date_order,
    )
    analyze_exports(paths, out, context.obj.classifier, choices, utterances=utterances)
