"""The report as a chat message."""

from adapters.cards import Card, Part, card, shorten
from bot.reports.figures import CourseFigures
from bot.words import counted


def digest(figures: CourseFigures) -> Card:
    totals = f"{counted(figures.messages, 'message')} in {counted(len(figures.teams), 'team')}."
    if figures.labels and (sentences := sum(figures.labels.values())):
        inclusive, exclusive = figures.labels["inclusive"] / sentences, figures.labels["exclusive"] / sentences
        totals += f" Of their sentences, {inclusive:.0%} read as inclusive and {exclusive:.0%} as exclusive."
    visits = [
        f"{rank}. {shorten(team.name, 40)}: {' '.join(flag.reason for flag in team.flags[:2])}"
        for rank, team in enumerate(figures.attention, start=1)
    ]
    more = len(figures.flagged) - len(visits)
    unseen = sum(not team.messages for team in figures.teams)
    return card(
        Part("heading", f"Team report, {figures.period}"),
        totals,
        "Language is left out, because the last report was under a day ago." if figures.language_withheld else "",
        Part("heading", "Worth a visit") if visits else "No team stands out as needing a visit.",
        "\n".join(visits),
        f"The full report flags {counted(more, 'more team')}." if more else "",
        f"I have no messages from {counted(unseen, 'team')}." if unseen else "",
        "I see only the chat of students who take part, and my labels can be wrong. Not for grading.",
    )
