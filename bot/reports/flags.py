"""Decides what about a team's week is worth a visit."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from adapters.cards import shorten
from bot.reports.figures import Flag, FlagKind, MemberCount
from bot.words import counted, listed

# Counts are flagged only if an ordinary team would show them by chance less than once in a hundred weeks.
_MIN_STRENGTH = 2.0
_MAX_STRENGTH = 10.0
# What an ordinary team is taken to look like. These are judgements, not fitted values.
_USUAL_UNANSWERED_SHARE = 0.15
_USUAL_EXCLUSIVE_SHARE = 0.02
_MIN_COUNT = 3


@dataclass(frozen=True)
class Week:
    members: Sequence[MemberCount]
    """Those who were recorded all week, or who wrote."""
    everyone_takes_part: bool
    messages_before: int = 0
    questions: int = 0
    unanswered: int = 0
    exclusive_messages: int | None = None
    """None where the team's labels are hidden."""


def flags_for(week: Week) -> list[Flag]:
    strong = [flag for flag in _candidates(week) if flag.strength >= _MIN_STRENGTH]
    return sorted(strong, key=lambda flag: -flag.strength)


def _candidates(week: Week) -> Iterator[Flag]:
    total, size = sum(member.messages for member in week.members), len(week.members)
    silent = [shorten(member.name, 40) for member in week.members if member.messages == 0]
    if silent and total:
        who = listed(silent) if len(silent) <= 3 else counted(len(silent), "member")
        reason = f"{who} wrote nothing while the others wrote {counted(total, 'message')}."
        # Even a member who writes half of an even share would hardly have written none.
        yield Flag(FlagKind.SILENT_MEMBER, reason, _surprise(total, total, 1 - 0.5 / size))

    # With members unrecorded, the rest of the talk is out of sight.
    if week.everyone_takes_part and size - len(silent) >= 2:
        top = max(week.members, key=lambda member: member.messages)
        reason = f"{shorten(top.name, 40)} wrote {top.messages} of the team's {total} messages."
        usual_share = 0.7 if size - len(silent) == 2 else 0.55
        yield Flag(FlagKind.LOPSIDED, reason, _surprise(top.messages, total, usual_share))
    if week.everyone_takes_part and week.messages_before:
        reason = f"{counted(total, 'message')}, down from {week.messages_before} the week before."
        yield Flag(FlagKind.GONE_QUIET, reason, _surprise(week.messages_before, week.messages_before + total, 0.75))

    if week.unanswered >= _MIN_COUNT:
        reason = f"{week.unanswered} of {week.questions} questions got no reply within a day."
        yield Flag(FlagKind.UNANSWERED, reason, _surprise(week.unanswered, week.questions, _USUAL_UNANSWERED_SHARE))
    if (exclusive := week.exclusive_messages or 0) >= _MIN_COUNT:
        reason = f"{exclusive} of {total} messages read as leaving a teammate out."
        yield Flag(FlagKind.EXCLUSIVE_LANGUAGE, reason, _surprise(exclusive, total, _USUAL_EXCLUSIVE_SHARE))


def _surprise(hits: int, trials: int, usual_share: float) -> float:
    """Minus log10 of the chance of at least so many hits."""
    chance = sum(
        math.exp(
            math.lgamma(trials + 1)
            - math.lgamma(count + 1)
            - math.lgamma(trials - count + 1)
            + count * math.log(usual_share)
            + (trials - count) * math.log1p(-usual_share)
        )
        for count in range(hits, trials + 1)
    )
    return -math.log10(max(chance, 10**-_MAX_STRENGTH))
