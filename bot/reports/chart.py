"""The picture that goes with the digest: who wrote how much, and in what kind of language."""

import io
import warnings

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator, PercentFormatter

from adapters.cards import shorten
from bot.reports.figures import CourseFigures, TeamFigures

_MAX_TEAMS = 20
_MEMBER_COLOURS = ("#31567f", "#7c9cbf")
_LABEL_COLOURS = {"inclusive": "#1b7f79", "neutral": "#d3d8de", "exclusive": "#b8431f"}


def chart(figures: CourseFigures) -> bytes:
    others = sorted((team for team in figures.teams if not team.flags), key=lambda team: -team.messages)
    teams = [*figures.flagged, *others][:_MAX_TEAMS]
    figure = Figure(figsize=(9, 1.7 + 0.36 * len(teams)), dpi=120, layout="constrained")
    participation, language = figure.subplots(1, 2, sharey=True)
    for row, team in enumerate(teams):
        _draw_participation(participation, row, team)
        _draw_language(language, row, team)

    names = [f"{'▶ ' if team.flags else ''}{shorten(team.name, 24)}" for team in teams]
    participation.set_yticks(range(len(teams)), names, parse_math=False)
    participation.set_ylim(max(len(teams), 1) - 0.5, -0.5)
    participation.set_xlim(0, max([1, *(team.messages for team in teams)]) * 1.03)
    participation.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    participation.set_title("Messages, one block for each member", loc="left", fontsize=10)
    language.set_title("Share of sentences", loc="left", fontsize=10)
    language.set_xlim(0, 1)
    language.xaxis.set_major_formatter(PercentFormatter(1))
    for axes in (participation, language):
        axes.spines[["top", "right", "left"]].set_visible(False)
        axes.tick_params(axis="y", length=0)
    legend = [Patch(color=colour, label=label) for label, colour in _LABEL_COLOURS.items()]
    figure.legend(handles=legend, loc="outside lower right", ncols=3, frameon=False)
    shown = f"{len(teams)} of {len(figures.teams)} teams" if len(teams) < len(figures.teams) else "Teams"
    figure.suptitle(f"{shown}, {figures.period} (▶ flagged)", x=0.01, ha="left", fontweight="bold")

    image = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):  # a team's name may hold letters that the font lacks
        figure.savefig(image, format="png")
    return image.getvalue()


def _draw_participation(axes: Axes, row: int, team: TeamFigures) -> None:
    left = 0
    for index, member in enumerate(team.members):
        axes.barh(row, member.messages, left=left, color=_MEMBER_COLOURS[index % 2], edgecolor="white")
        left += member.messages


def _draw_language(axes: Axes, row: int, team: TeamFigures) -> None:
    if not team.labels or not (total := sum(team.labels.values())):
        axes.text(0.01, row, "not shown", va="center", fontsize=9, color="#555555")
        return
    left = 0.0
    for label, colour in _LABEL_COLOURS.items():
        axes.barh(row, team.labels[label] / total, left=left, color=colour)
        left += team.labels[label] / total
