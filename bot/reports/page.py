"""The full report: one HTML file that needs nothing else."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from bot.reports import wording
from bot.reports.figures import CourseFigures, Labels, TeamFigures, WeekFigures
from bot.reports.maths import interval
from bot.reports.wording import percent, sentences
from bot.words import counted

_SHADES = 4
_WEEKS_AT_A_GLANCE = 12


@dataclass(frozen=True)
class _Trend:
    name: str
    now: str
    earlier: str
    """The same in words, for a screen reader and a tooltip."""
    heights: Sequence[float | None]


def page(figures: CourseFigures) -> str:
    volumes = sorted(week.messages for team in figures.teams for week in team.weeks if week.messages)
    steps = [volumes[len(volumes) * step // _SHADES] for step in range(_SHADES)] if volumes else []
    flagged = {team.id for team in figures.flagged}
    return _template().render(
        course=figures,
        teams=[*figures.flagged, *(team for team in figures.teams if team.id not in flagged)],
        weeks=figures.weeks[-_WEEKS_AT_A_GLANCE:] if figures.timed else [],
        shade=lambda messages: sum(messages >= step for step in steps),
    )


@cache
def _template() -> Template:
    environment = Environment(
        loader=PackageLoader("bot.reports", "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["number"] = "{:,}".format
    environment.globals.update(words=wording, counted=counted, share=_share, trends=_trends, evenness=_evenness)
    return environment.get_template("page.html")


def _share(labels: Labels, label: str) -> str:
    count, total = labels[label], sentences(labels)
    if count is None:
        return "too few to show"
    low, high = interval(count, total)
    return f"{count:,} · {percent(count / total)} ({percent(low)[:-1]}–{percent(high)})"


def _evenness(week: WeekFigures) -> float | None:
    return None if week.gini is None else 1 - week.gini


def _answered(week: WeekFigures) -> float | None:
    return week.answered / settled if week.answered is not None and (settled := _settled(week)) else None


def _settled(week: WeekFigures) -> int:
    return (week.answered or 0) + (week.unanswered or 0)


def _label_share(label: str) -> Callable[[WeekFigures], float | None]:
    def measure(week: WeekFigures) -> float | None:
        count, total = week.labels[label] if week.labels else None, sentences(week.labels)
        return count / total if count is not None and total else None

    return measure


def _trends(team: TeamFigures) -> Iterator[_Trend]:
    """Each measure, how to word it, and the least that the top of its little chart stands for."""
    measures: list[tuple[str, Callable[[WeekFigures], float | None], Callable[[float], str], float]] = [
        ("Messages", lambda week: week.messages, "{:,}".format, 1),
        ("Active days", lambda week: week.active_days, str, 7),
        ("Evenness", _evenness, percent, 1),
        ("Turn-taking", lambda week: week.turn_taking, percent, 1),
        ("Questions", lambda week: week.questions, "{:,}".format, 1),
        ("Answered", _answered, percent, 1),
        ("Median reply", lambda week: week.median_reply_seconds, wording.duration, 600),
        ("Inclusive", _label_share("inclusive"), percent, 0.5),
        ("Exclusive", _label_share("exclusive"), percent, 0.1),
    ]
    for name, measure, worded, least_top in measures:
        values = [measure(week) for week in team.weeks]
        if known := [value for value in values if value is not None]:
            *earlier, now = ("–" if value is None else worded(value) for value in values)
            top = max(least_top, *known)
            yield _Trend(name, now, ", ".join(earlier), [value and value / top for value in values])
