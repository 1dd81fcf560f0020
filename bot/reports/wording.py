"""The words that the digest, the chart and the page share."""

from collections.abc import Sequence

from bot.reports.figures import Caveat, Flag, FlagKind, Labels, WeekFigures
from bot.words import counted

TITLES = {
    FlagKind.HELP_REQUESTED: "Help requested",
    FlagKind.SILENT_MEMBER: "Silent member",
    FlagKind.LOPSIDED: "Lopsided",
    FlagKind.UNANSWERED: "Unanswered questions",
    FlagKind.EXCLUSIVE_LANGUAGE: "Exclusive language",
    FlagKind.GONE_QUIET: "Gone quiet",
}
# None accuses anybody, or gives away what the report said.
OPENERS = {
    FlagKind.HELP_REQUESTED: "Reply in private, with the button on their request: “What would help most right now?”",
    FlagKind.SILENT_MEMBER: "Ask one to one: “How is the project going for you, and which part is yours?”",
    FlagKind.LOPSIDED: "Ask the team: “Could each of you show me what you are working on?”",
    FlagKind.UNANSWERED: "Ask the team: “When one of you is stuck, what happens next?”",
    FlagKind.EXCLUSIVE_LANGUAGE: "Ask the team: “How do you decide who does what, and whose idea to try?”",
    FlagKind.GONE_QUIET: "Ask the team: “Where are you working together these days, and what is next?”",
}
CAVEATS = {
    Caveat.NO_CHANNEL: "No channel yet",
    Caveat.NOT_EVERYONE: "Not everyone takes part",
    Caveat.OFFLINE: "The bot was offline for some of the week",
    Caveat.PAUSED: "The bot was paused for some of the week",
    Caveat.ON_BREAK: "The course had a break",
    Caveat.TOO_LITTLE: "Too little data",
    Caveat.UNTIMED: "No dates or times",
}


def titles(flags: Sequence[Flag]) -> str:
    return ", ".join(TITLES[flag.kind] for flag in flags).capitalize()


def praise(week: WeekFigures) -> str:
    who = "Both" if len(week.members) == 2 else f"All {len(week.members)}"
    shared = f"{who} members shared the {counted(week.messages, 'message')} evenly"
    if not week.answered:
        return f"{shared}."
    return f"{shared}, and {week.answered:,} of {counted(week.questions, 'question')} got a reply."


def duration(seconds: float) -> str:
    if seconds < 60:
        return "< 1 min"
    return f"{seconds / 60:.0f} min" if seconds < 90 * 60 else f"{seconds / 3600:.0f} h"


def sentences(labels: Labels | None) -> int:
    return sum(filter(None, labels.values())) if labels else 0


def percent(share: float) -> str:
    return f"{share:.1%}" if 0 < share < 0.095 else f"{share:.0%}"
