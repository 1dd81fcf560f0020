"""Decides what about a team's week is worth a visit.

A flag needs two things: a difference large enough to matter, and counts that an ordinary team would seldom show.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from statistics import median

from adapters.cards import shorten
from bot.reports.figures import Flag, FlagKind, MemberCount
from bot.reports.maths import MAX_SURPRISE, surprise_at_few, surprise_at_many
from bot.words import counted, listed

MIN_COUNT = 3
# A larger channel is a class or a club, where most people only read.
MAX_TEAM_SIZE = 15
_ONE_IN_TWENTY, _ONE_IN_HUNDRED = math.log10(20), 2.0
# How close members' shares stay to even, and a week to the team's usual one.
_MEMBER_STEADINESS, _WEEK_STEADINESS = 8, 16
_NEARLY_SILENT = 1 / 8
_LOPSIDED_SHARE, _LOPSIDED_RATIO = 0.6, 4
_QUIET_SHARE = 1 / 4
_MIN_USUAL_MESSAGES = 10
_MIN_TEAMS_FOR_NORMS = 5


@dataclass(frozen=True)
class Week:
    """What may be judged of a team's week. Whatever was out of sight is left empty."""

    members: Sequence[MemberCount] = ()
    everyone_recorded: bool = True
    messages: int = 0
    usual_messages: int | None = None
    questions: int = 0
    unanswered: int = 0
    rated_messages: int = 0
    excluding: int = 0
    """Messages with a slight or a bare order."""
    slighting: int = 0
    asked_for_help_at: datetime | None = None


@dataclass(frozen=True)
class Norms:
    """What is ordinary. A course's median team can loosen these, and never tighten them."""

    activity: float = 1
    """This week's messages as a share of the usual, which falls for everybody in an exam week."""
    unanswered: float = 0.01
    excluding: float = 0.01
    slighting: float = 0.002

    @classmethod
    def of(cls, weeks: Sequence[Week]) -> "Norms":
        def typical(share: Callable[[Week], tuple[int, int | None]], fallback: float) -> float:
            shares = [part / whole for part, whole in map(share, weeks) if whole]
            return median(shares) if len(shares) >= _MIN_TEAMS_FOR_NORMS else fallback

        return cls(
            min(cls.activity, typical(lambda week: (week.messages, week.usual_messages), 1)),
            max(cls.unanswered, typical(lambda week: (week.unanswered, week.questions), 0)),
            max(cls.excluding, typical(lambda week: (week.excluding, week.rated_messages), 0)),
            max(cls.slighting, typical(lambda week: (week.slighting, week.rated_messages), 0)),
        )


def flags_for(week: Week, norms: Norms) -> list[Flag]:
    """The strongest first."""
    found = (_help(week), _silent(week), _lopsided(week), _quiet(week, norms), _unanswered(week, norms))
    return sorted(filter(None, (*found, _exclusive(week, norms))), key=lambda flag: -flag.strength)


def with_change(flag: Flag, before: Week, flagged_before: Sequence[Flag]) -> Flag:
    """Adds how the same counts stood a week earlier, where that is known."""
    total = sum(member.messages for member in before.members)
    theirs = [member.messages for member in before.members if member.id in flag.about]
    share = f"{sum(theirs):,} of {counted(total, 'message')}" if theirs and total else None
    counts = {
        FlagKind.SILENT_MEMBER: share,
        FlagKind.LOPSIDED: before.everyone_recorded and share,
        FlagKind.GONE_QUIET: counted(before.messages, "message"),
        FlagKind.UNANSWERED: before.questions and f"{before.unanswered:,} of {counted(before.questions, 'question')}",
        FlagKind.EXCLUSIVE_LANGUAGE: before.rated_messages
        and f"{before.excluding if before.excluding >= MIN_COUNT else 'under 3'} of {before.rated_messages:,} messages",
    }.get(flag.kind)
    again = any(earlier.kind is flag.kind and set(flag.about) <= set(earlier.about) for earlier in flagged_before)
    if again:
        return replace(flag, change=f"Also last week{f', with {counts}' if counts else ''}.")
    return replace(flag, change=f"New: last week it was {counts}." if counts else "New this week.")


def _help(week: Week) -> Flag | None:
    if week.asked_for_help_at is None:
        return None
    reason = "A member wrote to staff in confidence. The team must not learn of it."
    # It outranks any mix of other flags, and every later request counts as worse.
    return Flag(FlagKind.HELP_REQUESTED, reason, 3 * MAX_SURPRISE, week.asked_for_help_at.timestamp() * 1000)


def _silent(week: Week) -> Flag | None:
    total, size = sum(member.messages for member in week.members), len(week.members)
    if not total or not 2 <= size <= MAX_TEAM_SIZE:
        return None
    # Beside somebody who writes nearly everything, all the others would look silent.
    runner_up = sorted(member.messages for member in week.members)[-2]
    typical = min(total / size, runner_up) if size > 2 else total / size
    silent = [
        member
        for member in week.members
        if member.messages <= _NEARLY_SILENT * typical
        and _surprise_at_share(member.messages, total, 1, size) >= _ONE_IN_TWENTY
    ]
    if not silent:
        return None
    theirs = sum(member.messages for member in silent)
    who = listed([shorten(member.name, 40) for member in silent]) if len(silent) <= 3 else f"{len(silent)} members"
    wrote = f"only {counted(theirs, 'message')}" if theirs else "nothing"
    return Flag(
        FlagKind.SILENT_MEMBER,
        f"{who} wrote {wrote} while the others wrote {counted(total - theirs, 'message')}.",
        _surprise_at_share(theirs, total, len(silent), size),
        severity=sum(not member.messages for member in silent),
        counts={"members": len(silent), "their_messages": theirs, "messages": total},
        about=tuple(member.id for member in silent),
    )


def _lopsided(week: Week) -> Flag | None:
    # With members unrecorded, the rest of the talk is out of sight.
    if not week.everyone_recorded or not 2 <= len(week.members) <= MAX_TEAM_SIZE:
        return None
    top = max(week.members, key=lambda member: member.messages)
    rest = sum(member.messages for member in week.members) - top.messages
    total, size = top.messages + rest, max(sum(member.messages > 0 for member in week.members), 2)
    if top.messages <= _LOPSIDED_SHARE * total or top.messages * (size - 1) < _LOPSIDED_RATIO * rest:
        return None
    # Any of the members could have been the one on top.
    strength = _surprise_at_share(rest, total, size - 1, size) - math.log10(size)
    if strength < _ONE_IN_TWENTY or (not rest and len(week.members) == 2):
        return None
    reason = f"{shorten(top.name, 40)} wrote {top.messages:,} of the team's {total:,} messages."
    counts = {"their_messages": top.messages, "messages": total}
    return Flag(FlagKind.LOPSIDED, reason, strength, 10 * top.messages / total, counts, (top.id,))


def _surprise_at_share(messages: int, total: int, writers: int, size: int) -> float:
    return surprise_at_few(messages, total, writers / size, _MEMBER_STEADINESS * size)


def _quiet(week: Week, norms: Norms) -> Flag | None:
    usual = week.usual_messages or 0
    expected = round(usual * norms.activity)
    if expected < _MIN_USUAL_MESSAGES or week.messages > _QUIET_SHARE * expected:
        return None
    strength = surprise_at_few(week.messages, week.messages + expected, 0.5, _WEEK_STEADINESS)
    if strength < _ONE_IN_HUNDRED:
        return None
    now = counted(week.messages, "message") if week.messages else "No messages"
    counts = {"messages": week.messages, "usual_messages": usual}
    severity = 0 if week.messages else 1
    return Flag(FlagKind.GONE_QUIET, f"{now}, where a usual week has {usual:,}.", strength, severity, counts)


def _unanswered(week: Week, norms: Norms) -> Flag | None:
    strength = _surprise_at_count(week.unanswered, week.questions, norms.unanswered)
    if strength < _ONE_IN_TWENTY:
        return None
    reason = f"{week.unanswered:,} of {week.questions:,} questions got no reply within a day."
    counts = {"unanswered": week.unanswered, "questions": week.questions}
    return Flag(FlagKind.UNANSWERED, reason, strength, math.log(week.unanswered, 1.5), counts)


def _exclusive(week: Week, norms: Norms) -> Flag | None:
    # Slights are rarer than orders, so in a busy team a few of them would be lost among the orders.
    strength = max(
        _surprise_at_count(week.excluding, week.rated_messages, norms.excluding),
        _surprise_at_count(week.slighting, week.rated_messages, norms.slighting),
    )
    if strength < _ONE_IN_TWENTY:
        return None
    reason = f"{week.excluding:,} of {week.rated_messages:,} messages read as leaving a teammate out."
    counts = {"exclusive_messages": week.excluding, "messages": week.rated_messages}
    return Flag(FlagKind.EXCLUSIVE_LANGUAGE, reason, strength, math.log(week.excluding, 1.5), counts)


def _surprise_at_count(count: int, among: int, usual_share: float) -> float:
    # Even a short week has the odd one, such as a question that ends a conversation.
    return surprise_at_many(count, 0.2 + usual_share * among) if count >= MIN_COUNT else 0
