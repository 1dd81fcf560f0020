"""The report as a chat message, which needs none of its files."""

from collections import Counter

from adapters.cards import Button, Card, Part, card, shorten
from bot.reports.figures import Caveat, CourseFigures, TeamFigures
from bot.reports.wording import CAVEATS, OPENERS, TITLES, percent, praise, sentences
from bot.words import counted

SEEN, SNOOZE, NOTE = "flag-seen", "flag-snooze", "team-note"
# Five of these leave room in one message for all the rest.
_LONGEST_VISIT = 490


def digest(figures: CourseFigures, report_id: int, title: str = "Team report") -> Card:
    visits = [_visit(rank, team) for rank, team in enumerate(figures.attention, start=1)]
    well = figures.doing_well
    buttons = tuple(
        Button(f"{label}: {_name(team, 24)}", action, f"{report_id} {team.id}")
        for label, action in (("Seen", SEEN), ("Snooze", SNOOZE), ("Note", NOTE))
        for team in figures.attention
    )
    return card(
        Part("heading", f"{title}, {figures.period}"),
        _totals(figures),
        Part("heading", "Worth a visit") if visits else "No team stands out as needing a visit.",
        *visits,
        _left_out(figures),
        f"Doing well: {_name(well)}. {praise(well.week)}" if well else "",
        _out_of_sight(figures),
        "A team that meets in person looks quiet, and my labels can be wrong. Not for grading.",
        buttons=buttons,
    )


def _name(team: TeamFigures, length: int = 40) -> str:
    return shorten(" ".join(team.name.split()), length)


def _totals(figures: CourseFigures) -> str:
    totals = f"{counted(figures.messages, 'message')} in {counted(len(figures.teams), 'team')}."
    labels, total = figures.labels or {}, sentences(figures.labels)
    shares = [
        f"{percent(count / total)} read as {label}"
        for label in ("inclusive", "exclusive")
        if (count := labels.get(label))
    ]
    if shares:
        totals += f" Of their sentences{f' from {figures.rated}' if figures.rated else ''}, {' and '.join(shares)}."
    return totals


def _visit(rank: int, team: TeamFigures) -> str:
    first, *others = team.open_flags
    lines = [
        f"{rank}. {_name(team)}: {TITLES[first.kind].lower()}",
        f"{first.reason} {first.change}",
        OPENERS[first.kind],
        *(f"Also: {flag.reason} {flag.change}" for flag in others),
        *(f"Note from {shorten(note.author, 24)}: {' '.join(note.text.split())}" for note in team.notes[:1]),
    ]
    return shorten("\n".join(map(str.strip, lines)), _LONGEST_VISIT)


def _left_out(figures: CourseFigures) -> str:
    lines = []
    if more := len(figures.flagged) - len(figures.attention):
        lines.append(f"The full report flags {counted(more, 'more team')}.")
    if handled := sum(bool(team.flags) and not team.open_flags for team in figures.teams):
        lines.append(f"Left out as seen or snoozed, and no worse: {counted(handled, 'team')}.")
    return " ".join(lines)


def _out_of_sight(figures: CourseFigures) -> str:
    teams = Counter(caveat for team in figures.teams for caveat in team.week.caveats)
    lines = [f"{CAVEATS[caveat]}: {counted(teams[caveat], 'team')}." for caveat in Caveat if teams[caveat]]
    if figures.yet_to_answer:
        lines.append(f"Yet to answer the notice: {counted(figures.yet_to_answer, 'student')} in the course.")
    return " ".join(lines)
