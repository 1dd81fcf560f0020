"""The full report: one HTML file that needs nothing else."""

import json
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from bot.reports.figures import CourseFigures, FlagKind
from bot.words import counted

_FLAG_TITLES = {
    FlagKind.SILENT_MEMBER: "Silent member",
    FlagKind.LOPSIDED: "Lopsided",
    FlagKind.UNANSWERED: "Unanswered questions",
    FlagKind.EXCLUSIVE_LANGUAGE: "Exclusive language",
    FlagKind.GONE_QUIET: "Gone quiet",
}


def page(figures: CourseFigures) -> str:
    environment = Environment(
        loader=PackageLoader("bot.reports", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    anchors = {id(team): f"team-{number}" for number, team in enumerate(figures.teams, start=1)}
    return environment.get_template("page.html").render(
        course=figures, flag_titles=_FLAG_TITLES, counted=counted, anchor=lambda team: anchors[id(team)]
    )


def write_report(figures: CourseFigures, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "report.html").write_text(page(figures), encoding="utf-8", errors="replace")
    (folder / "report.json").write_text(json.dumps(figures.to_json(), indent=2) + "\n")
