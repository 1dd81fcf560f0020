"""A report as files."""

import csv
import io
import json

from bot.reports.figures import CourseFigures
from bot.reports.page import page


def report_files(figures: CourseFigures) -> dict[str, bytes]:
    return {
        "report.html": page(figures).encode(errors="replace"),
        "report.json": f"{json.dumps(figures.to_json(), indent=2)}\n".encode(),
        # Without the byte-order mark, Excel misreads names that are not ASCII.
        "report.csv": _table(figures).encode("utf-8-sig", errors="replace"),
    }


def _table(figures: CourseFigures) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["team", "messages", "flags"])
    for team in figures.teams:
        name = f"'{team.name}" if team.name.lstrip().startswith(tuple("=+-@")) else team.name
        writer.writerow([name, team.messages, " ".join(flag.kind for flag in team.flags)])
    return text.getvalue()
