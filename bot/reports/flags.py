"""Decides what about a team's week is worth a visit.

A flag needs two things: a difference large enough to matter, and counts that an ordinary team would seldom show.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from statistics import median

from adapters.cards import shorten
from bot.reports.figures import Flag, FlagKind, MemberCount
from bot.reports.maths import MAX_SURPRISE, surprise_at_few, surprise_at_many
from bot.words import counted, listed
from storage.activity import Asked

MIN_COUNT = 3
# A larger channel is a class or a club, where most people only read.
MAX_TEAM_SIZE = 15
_ONE_IN_TWENTY = math.log10(20)
# How close members' shares stay to even, and a week to the team's usual one.
_MEMBER_STEADINESS, _WEEK_STEADINESS = 8, 16
_NEARLY_SILENT = 1 / 8
_LOPSIDED_SHARE, _LOPSIDED_RATIO = 0.6, 3.5
_QUIET_SHARE = 1 / 4
_MIN_USUAL_MESSAGES = 8
_MIN_TEAMS_FOR_NORMS = 5


@dataclass(frozen=True)
class Week:
    """What may be judged of a team's week. Whatever was out of sight is left empty."""

    members: Sequence[MemberCount] = ()
    earlier_members: Sequence[Sequence[MemberCount]] = ()
    """The same for each earlier week, the latest last."""
    names_hidden: bool = False
    everyone_recorded: bool = True
    messages: int = 0
    usual_messages: int | None = None
    questions: int = 0
    unanswered: int = 0
    left_waiting: int = 0
    """The separate occasions on which questions went unanswered."""
    rated_messages: int = 0
    excluding: int = 0
    """Messages with a slight or a bare order."""
    slighting: int = 0
    shows_small_counts: bool = False
    asked_for_help: Asked | None = None


@dataclass(frozen=True)
class Norms:
    """What is ordinary. A course's median team can loosen these, and never tighten them."""

    activity: float = 1
    """This week's messages as a share of the usual, which falls for everybody in an exam week."""
    unanswered: float = 0.01
    excluding: float = 0.01
    slighting: float = 0.001

    @classmethod
    def of(cls, weeks: Sequence[Week]) -> "Norms":
        many = len(weeks) >= _MIN_TEAMS_FOR_NORMS

        def typical(share: Callable[[Week], tuple[int, int | None]], fallback: float) -> float:
            shares = [part / whole for part, whole in map(share, weeks) if whole]
            return median(shares) if len(shares) >= _MIN_TEAMS_FOR_NORMS else fallback

        # Most teams have no slight in a week, so the median cannot tell how common the odd one is.
        odd_slights = sum(min(week.slighting, 1) for week in weeks) / (sum(week.rated_messages for week in weeks) or 1)
        return cls(
            min(cls.activity, typical(lambda week: (week.messages, week.usual_messages), 1)),
            max(cls.unanswered, typical(lambda week: (week.unanswered, week.questions), 0)),
            max(cls.excluding, typical(lambda week: (week.excluding, week.rated_messages), 0)),
            max(
                cls.slighting,
                typical(lambda week: (week.slighting, week.rated_messages), 0),
                odd_slights if many else 0,
            ),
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
    too_few = before.excluding < MIN_COUNT and not before.shows_small_counts
    counts = {
        FlagKind.SILENT_MEMBER: share,
        FlagKind.LOPSIDED: before.everyone_recorded and share,
        FlagKind.GONE_QUIET: counted(before.messages, "message"),
        FlagKind.UNANSWERED: before.questions and f"{before.unanswered:,} of {counted(before.questions, 'question')}",
        FlagKind.EXCLUSIVE_LANGUAGE: before.rated_messages
        and f"{'under 3' if too_few else before.excluding} of {counted(before.rated_messages, 'message')}",
    }.get(flag.kind)
    # Whether two requests for help are one student's is not for a report to say.
    about = set() if flag.kind is FlagKind.HELP_REQUESTED else set(flag.about)
    again = any(earlier.kind is flag.kind and about <= set(earlier.about) for earlier in flagged_before)
    if again:
        return replace(flag, change=f"Also last week{f', with {counts}' if counts else ''}.")
    return replace(flag, change=f"New: last week it was {counts}." if counts else "New this week.")


def _help(week: Week) -> Flag | None:
    if (asked := week.asked_for_help) is None:
        return None
    reason = "A member wrote to staff in confidence. The team must not learn of it."
    # It outranks any mix of other flags, and every later request counts as worse.
    return Flag(
        FlagKind.HELP_REQUESTED, reason, 3 * MAX_SURPRISE, asked.sent_at.timestamp() * 1000, {}, (asked.student_id,)
    )


def _silent(week: Week) -> Flag | None:
    total, size = sum(member.messages for member in week.members), len(week.members)
    if not total or not 2 <= size <= MAX_TEAM_SIZE:
        return None
    # Beside somebody who writes nearly everything, all the others would look silent.
    runner_up = sorted(member.messages for member in week.members)[-2]
    typical = min(total / size, runner_up) if size > 2 else total / size
    surprises = {
        member: _surprise_at_share(member.messages, total + _missed_before(week, member), 1, size)
        for member in week.members
        if member.messages <= _NEARLY_SILENT * typical
    }
    if not (silent := [member for member, surprise in surprises.items() if surprise >= _ONE_IN_TWENTY]):
        return None
    theirs = sum(member.messages for member in silent)
    who = listed([shorten(member.name, 40) for member in silent])
    # Whoever does not take part must stay one of at least three who are not named.
    if len(silent) > 3 or (week.names_hidden and size - len(silent) < 2):
        who = f"{counted(len(silent), 'member')} taking part"
    wrote = f"only {counted(theirs, 'message')}" if theirs else "nothing"
    # Earlier weeks are part of the evidence, and in a slow week nearly all of it.
    missed = [_missed_before(week, member) for member in silent]
    before = f" Nor did {'they' if all(missed) else 'one of them'} write any of the {max(missed):,} before those."
    return Flag(
        FlagKind.SILENT_MEMBER,
        f"{who} wrote {wrote} while the others wrote {counted(total - theirs, 'message')}.{before * any(missed)}",
        max(_surprise_at_share(theirs, total, len(silent), size), *surprises.values()),
        severity=sum(not member.messages for member in silent),
        counts={"members": len(silent), "their_messages": theirs, "messages": total},
        about=tuple(member.id for member in silent),
    )


def _missed_before(week: Week, member: MemberCount) -> int:
    """The team's messages in the unbroken run of earlier weeks in which a member wrote nothing either."""
    missed = 0
    for members in reversed(week.earlier_members):
        if member.messages or not any(each.id == member.id and not each.messages for each in members):
            break
        missed += sum(each.messages for each in members)
    return missed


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
    if strength < _ONE_IN_TWENTY:
        return None
    now = counted(week.messages, "message") if week.messages else "No messages"
    counts = {"messages": week.messages, "usual_messages": usual}
    severity = 0 if week.messages else 1
    return Flag(FlagKind.GONE_QUIET, f"{now}, where a usual active week has {usual:,}.", strength, severity, counts)


def _unanswered(week: Week, norms: Norms) -> Flag | None:
    # Even a short week has the odd one, and several in a row are often just how a conversation ends.
    expected = 0.2 + norms.unanswered * week.questions
    strength = (surprise_at_many(week.unanswered, expected) + surprise_at_many(week.left_waiting, expected)) / 2
    if week.unanswered < MIN_COUNT or strength < _ONE_IN_TWENTY:
        return None
    reason = f"{week.unanswered:,} of {week.questions:,} questions got no reply."
    counts = {"unanswered": week.unanswered, "questions": week.questions}
    return Flag(FlagKind.UNANSWERED, reason, strength, math.log(week.unanswered, 1.5), counts)


def _exclusive(week: Week, norms: Norms) -> Flag | None:
    if week.excluding < MIN_COUNT and not (week.shows_small_counts and week.slighting > 1):
        return None
    expected = 0.2 + norms.excluding * week.rated_messages
    # Slights are rarer than orders, so in a busy team a few of them would be lost among the orders.
    slights = surprise_at_many(week.slighting, 0.02 + norms.slighting * week.rated_messages)
    orders = surprise_at_many(week.excluding - week.slighting, expected)
    strength = min(max(surprise_at_many(week.excluding, expected), slights + orders / 2), MAX_SURPRISE)
    if strength < _ONE_IN_TWENTY:
        return None
    reason = f"{week.excluding:,} of {week.rated_messages:,} messages read as leaving a teammate out."
    counts = {"exclusive_messages": week.excluding, "messages": week.rated_messages}
    return Flag(FlagKind.EXCLUSIVE_LANGUAGE, reason, strength, math.log(week.excluding, 1.5), counts)
