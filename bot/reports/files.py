"""A report as files: the page, and its figures as JSON and as a table."""

import csv
import io
import json
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from bot.cells import as_text
from bot.reports.figures import LABELS, CourseFigures, Labels, MemberCount, Period, TeamFigures, WeekFigures
from bot.reports.maths import interval
from bot.reports.page import page
from bot.reports.wording import OPENERS, sentences

_MEASURES = (
    *("messages", "gini", "turn_taking", "questions", "answered", "unanswered", "median_reply_seconds"),
    *("active_days", "partner_sessions", "classmate_pairings"),
)
_SHARES = tuple(f"{label}_{part}" for label in ("inclusive", "exclusive") for part in ("share", "low", "high"))
_COLUMNS = ("team", "start", "end", "members", "words", *_MEASURES, *LABELS, *_SHARES, "flags", "caveats")


def report_files(figures: CourseFigures) -> dict[str, bytes]:
    return {
        "report.html": page(figures).encode(errors="replace"),
        "report.json": f"{json.dumps(as_json(figures), indent=2)}\n".encode(),
        # Without the byte-order mark, Excel misreads names that are not ASCII.
        "report.csv": _table(figures).encode("utf-8-sig", errors="replace"),
    }


def as_json(figures: CourseFigures) -> dict[str, Any]:
    return {
        "teams": [_team(figures, team) for team in figures.teams],
        "attention": [team.name for team in figures.attention],
        "doing_well": well.name if (well := figures.doing_well) else None,
        "nudges": figures.nudges,
        "skipped": dict(sorted(figures.skipped.items())),
    }


def _team(figures: CourseFigures, team: TeamFigures) -> dict[str, Any]:
    flags = [
        {key: value for key, value in asdict(flag).items() if key not in ("about", "severity")}
        | {"strength": round(flag.strength, 2), "question": OPENERS[flag.kind]}
        for flag in team.flags
    ]
    return {
        "name": team.name,
        "messages": team.messages,
        "members": [{"name": member.name, "messages": member.messages} for member in team.members],
        "labels": team.labels,
        "flags": flags,
        "weeks": [
            _measures(period, week) | {"members": list(map(_member, week.members)), "labels": week.labels}
            for period, week in _weeks(figures, team)
        ],
    }


def _member(member: MemberCount) -> dict[str, Any]:
    return {"name": member.name, "messages": member.messages, "words": member.words}


def _weeks(figures: CourseFigures, team: TeamFigures) -> Iterator[tuple[Period | None, WeekFigures]]:
    return zip(figures.weeks if team.timed else [None], team.weeks, strict=True)


def _measures(period: Period | None, week: WeekFigures) -> dict[str, Any]:
    numbers = {name: getattr(week, name) for name in _MEASURES} | _shares(week.labels)
    return {
        "start": period and period.start.isoformat(timespec="seconds"),
        "end": period and period.end.isoformat(timespec="seconds"),
        **{name: number and round(number, 4) for name, number in numbers.items()},
        "flags": [flag.kind for flag in week.flags],
        "caveats": week.caveats,
    }


def _shares(labels: Labels | None) -> dict[str, float | None]:
    values: list[float | None] = []
    for label in ("inclusive", "exclusive"):
        count, total = labels[label] if labels else None, sentences(labels)
        values += [count / total, *interval(count, total)] if count is not None and total else [None] * 3
    return dict(zip(_SHARES, values, strict=True))


def _table(figures: CourseFigures) -> str:
    """A row for each team and week. It names no student."""
    text = io.StringIO()
    # Unquoted, a name with a semicolon is two cells in some locales.
    writer = csv.DictWriter(text, _COLUMNS, quoting=csv.QUOTE_NONNUMERIC)
    writer.writeheader()
    for team in figures.teams:
        name = as_text(team.name)
        for period, week in _weeks(figures, team):
            words = sum(member.words for member in week.members)
            row = _measures(period, week) | {"team": name, "members": len(week.members), "words": words}
            row |= {"flags": " ".join(flag.kind for flag in week.flags), "caveats": " ".join(week.caveats)}
            writer.writerow(row | dict(week.labels or {}))
    return text.getvalue()
