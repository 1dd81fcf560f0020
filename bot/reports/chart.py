"""The picture that goes with the digest: the teams to visit, and where they stand in the course."""

import io
import warnings
from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator, PercentFormatter

from adapters.cards import shorten
from bot.reports.figures import Caveat, CourseFigures, FlagKind, TeamFigures
from bot.reports.wording import TITLES, sentences
from bot.words import counted

_MAX_ROWS = 6
_INK, _MUTED, _PALE, _ALERT = "#31567f", "#55606e", "#b9c6d6", "#a8401c"
_LABEL_STYLES = {"inclusive": ("#1b7f79", ""), "neutral": ("#d3d8de", ""), "exclusive": (_ALERT, "////")}
_PARTIAL = {"facecolor": "white", "edgecolor": "#8794a5", "linewidth": 0.6}


def chart(figures: CourseFigures) -> bytes:
    teams = _rows(figures)
    has_more = len(teams) < len(figures.teams)
    heights = [1.1 + 0.55 * max(len(teams), 1), *([2.0] if has_more else [])]
    figure = Figure(figsize=(9, 0.4 + sum(heights)), dpi=120)
    figure.set_layout_engine("constrained", w_pad=0.12, h_pad=0.07)
    figure.suptitle(f"Teams, {figures.period}", x=0.01, ha="left", fontweight="bold", fontsize=13)
    panels = figure.subfigures(len(heights), squeeze=False, height_ratios=heights)[:, 0]
    participation, language = panels[0].subplots(1, 2, sharey=True, width_ratios=[3, 2])
    participation.set_yticks(range(len(teams)), [_caption(figures, team) for team in teams], parse_math=False)
    participation.set_ylim(max(len(teams), 1) - 0.5, -0.5)
    _draw_participation(participation, teams)
    _draw_language(language, teams)
    legend = [
        Patch(facecolor=colour, hatch=hatch, edgecolor="white", label=label)
        for label, (colour, hatch) in _LABEL_STYLES.items()
    ]
    panels[0].legend(handles=legend, loc="outside lower right", ncols=3, frameon=False)
    if has_more:
        _draw_course(panels[1].subplots(), figures)

    image = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):  # a team's name may hold letters that the font lacks
        figure.savefig(image, format="png")
    return image.getvalue()


def _rows(figures: CourseFigures) -> list[TeamFigures]:
    """The teams of the digest. The others join them if all fit, and the busiest stand in if it names none."""
    named = [*figures.attention, *filter(None, [figures.doing_well])]
    busiest = sorted(figures.teams, key=lambda team: -team.week.messages)
    teams = {team.id: team for team in (*named, *(busiest if len(busiest) <= _MAX_ROWS or not named else ()))}
    return list(teams.values())[:_MAX_ROWS]


def _caption(figures: CourseFigures, team: TeamFigures) -> str:
    name = shorten(" ".join(team.name.split()), 20)
    for rank, each in enumerate(figures.attention, start=1):
        if each is team:
            # A picture is easily shown around, and a request for help is confidential.
            flags = [flag for flag in team.open_flags if flag.kind is not FlagKind.HELP_REQUESTED]
            return f"{rank}. {name}\n{TITLES[flags[0].kind].lower()}" if flags else f"{rank}. {name}"
    return f"{name}\ndoing well" if team is figures.doing_well else name


def _draw_participation(axes: Axes, teams: Sequence[TeamFigures]) -> None:
    for row, team in enumerate(teams):
        total, left = team.week.messages, 0.0
        partial = Caveat.NOT_EVERYONE in team.week.caveats
        if partial or not total:
            said = f"{counted(total, 'message')}{' seen; not everyone takes part' if partial else ''}"
            usual = [flag.counts["usual_messages"] for flag in team.flags if "usual_messages" in flag.counts]
            said += f", where a usual active week has {usual[0]:,}" if usual else ""
            axes.text(0.01, row, said, va="center", color=_MUTED)
            continue
        too_narrow = []
        for index, member in enumerate(team.week.members):
            share = member.messages / total
            axes.barh(row, share, 0.7, left, color=(_INK, _PALE)[index % 2], edgecolor="white")
            if share >= 0.02 + 0.022 * len(str(member.messages)):
                colour = ("white", "black")[index % 2]
                axes.text(left + share / 2, row, str(member.messages), ha="center", va="center", color=colour)
            else:
                too_narrow.append(str(member.messages))
            left += share
        axes.text(1.015, row, shorten(", ".join(too_narrow), 10), va="center", color=_ALERT)
    _frame(axes, "Messages, one block for each member")


def _draw_language(axes: Axes, teams: Sequence[TeamFigures]) -> None:
    for row, team in enumerate(teams):
        labels, left = team.week.labels, 0.0
        if not labels or not (total := sentences(labels)):
            axes.text(0.01, row, "not shown", va="center", color=_MUTED)
            continue
        for label, (colour, hatch) in _LABEL_STYLES.items():
            share = (labels[label] or 0) / total
            axes.barh(row, share, 0.7, left, color=colour, hatch=hatch, edgecolor="white", linewidth=0)
            left += share
    _frame(axes, "Sentences")


def _frame(axes: Axes, title: str) -> None:
    axes.set_title(title, loc="left", fontsize=10)
    axes.set_xlim(0, 1)
    axes.set_xticks([0, 0.5, 1])
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.spines[["top", "right", "left"]].set_visible(False)
    axes.tick_params(axis="y", length=0)


def _draw_course(axes: Axes, figures: CourseFigures) -> None:
    teams = sorted(figures.teams, key=lambda team: -team.week.messages)
    ranks = {team.id: rank for rank, team in enumerate(figures.attention, start=1)}
    partial = [Caveat.NOT_EVERYONE in team.week.caveats for team in teams]
    bars = axes.bar(range(len(teams)), [team.week.messages for team in teams], color=_PALE)
    last_place, level = -len(teams), 0
    for place, (team, bar) in enumerate(zip(teams, bars, strict=True)):
        if team.id in ranks:
            bar.set_facecolor(_ALERT)
            # Numbers that would touch are stacked.
            level, last_place = level + 1 if place - last_place < len(teams) / 60 else 0, place
            spot, lift = (place, team.week.messages), (0, 3 + 11 * level)
            number = axes.annotate(str(ranks[team.id]), spot, lift, textcoords="offset points")
            number.set(ha="center", color=_ALERT, fontweight="bold")
        elif partial[place]:
            bar.update(_PARTIAL)
    hollow = " Hollow: not everyone takes part." if any(partial) else ""
    axes.set_title(f"Messages in all {len(teams)} teams, busiest first.{hollow}", loc="left", fontsize=10)
    axes.set(xticks=[], xlim=(-1, len(teams)), ylim=(0, 1.2 * max(teams[0].week.messages, 1)))
    axes.yaxis.set_major_locator(MaxNLocator(4, integer=True))
    axes.spines[["top", "right"]].set_visible(False)
