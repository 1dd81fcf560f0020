"""What a report can see of a team in a week: who was recorded, and when the bot was listening."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, time, timedelta
from statistics import median_low
from zoneinfo import ZoneInfo

from bot.reports.figures import Caveat, Period
from bot.timetable import breaks
from storage.activity import Stay
from storage.tables import Course, Gap, GapReason

# Somebody who joined just before a report has had no time to speak.
_SETTLING_IN = timedelta(days=3)
# Beyond these, a member's or a team's silence means nothing. Talk in a break is still seen, so one holiday is no harm.
_MOST_LOST, _MOST_ON_BREAK = timedelta(hours=2), timedelta(hours=25)
_WORTH_SAYING = timedelta(minutes=1)
_MIN_CHANNELS_OF_STAFF = 3

Blank = tuple[Caveat, Period]
"""A time in which silence says nothing about a team."""


@dataclass(frozen=True)
class Sight:
    period: Period
    listed: frozenset[int]
    """The recorded members at the week's end."""
    judged: frozenset[int]
    """Those of them whose shares can be compared."""
    since: datetime
    """From when all the judged members were recorded."""
    has_unrecorded: bool
    everyone_recorded: bool
    """Since that time."""
    blanks: Sequence[Blank]

    @property
    def caveats(self) -> list[Caveat]:
        lost = [caveat for caveat in Caveat if self._time_lost(caveat) >= _WORTH_SAYING]
        return [Caveat.NOT_EVERYONE, *lost] if self.has_unrecorded else lost

    @property
    def undisturbed(self) -> bool:
        lost = self._time_lost(Caveat.OFFLINE) + self._time_lost(Caveat.PAUSED)
        return lost <= _MOST_LOST and self._time_lost(Caveat.ON_BREAK) <= _MOST_ON_BREAK

    def _time_lost(self, caveat: Caveat) -> timedelta:
        return sum((overlap(period, self.period) for why, period in self.blanks if why is caveat), timedelta())


def overlap(first: Period, second: Period) -> timedelta:
    return max(min(first.end, second.end) - max(first.start, second.start), timedelta())


def blanks_of(course: Course, team_id: int, gaps: Sequence[Gap], end: datetime) -> list[Blank]:
    zone = ZoneInfo(course.time_zone)
    found = [
        (Caveat.PAUSED if gap.reason is GapReason.PAUSED else Caveat.OFFLINE, Period(gap.starts_at, gap.ends_at or end))
        for gap in gaps
        if gap.team_id in (None, team_id)
    ]
    for first, last in breaks(course):
        edges = (datetime.combine(first, time.min, zone), datetime.combine(last, time.max, zone))
        found.append((Caveat.ON_BREAK, Period(*(edge.astimezone(UTC) for edge in edges))))
    return found


def stays_by_team(stays: Sequence[Stay]) -> defaultdict[int, list[Stay]]:
    """An erasure dates a membership anew, so an unrecorded student may have been in their first team all along."""
    by_team: defaultdict[int, list[Stay]] = defaultdict(list)
    known: set[int] = set()
    for stay in stays:
        undated = stay.recorded_since is None and stay.student_id not in known
        by_team[stay.team_id].append(replace(stay, started_at=datetime.min.replace(tzinfo=UTC)) if undated else stay)
        known.add(stay.student_id)
    return by_team


def visitors(stays: Sequence[Stay], written: Mapping[int, Counter[int]]) -> defaultdict[int, set[int]]:
    """By team, those whom a stray message has made members, and who belong to another team."""
    found: defaultdict[int, set[int]] = defaultdict(set)
    for student_id, teams in _current_teams(stays).items():
        most = max(written[student_id][team_id] for team_id in teams)
        for team_id in teams:
            if 2 * written[student_id][team_id] < most:
                found[team_id].add(student_id)
    return found


def likely_staff(stays: Sequence[Stay]) -> defaultdict[int, set[int]]:
    """By team, those whom an export lists in far more channels than the team's other members."""
    teams_of = _current_teams(stays)
    found: defaultdict[int, set[int]] = defaultdict(set)
    for team_id, members in stays_by_team(stays).items():
        channels = {stay.student_id: len(teams_of[stay.student_id]) for stay in members}
        too_many = max(2 * median_low(channels.values()) + 1, _MIN_CHANNELS_OF_STAFF)
        found[team_id] = {student_id for student_id, count in channels.items() if count >= too_many}
    return found


def sight_of(week: Period, stays: Sequence[Stay], outsiders: Collection[int], blanks: Sequence[Blank]) -> Sight:
    present = [stay for stay in stays if stay.started_at < week.end and (stay.ended_at or week.end) > week.start]
    recorded_from = {
        stay.student_id: max(stay.started_at, stay.recorded_since, week.start)
        for stay in present
        if stay.recorded_since and stay.recorded_since < week.end and (stay.ended_at or week.end) >= week.end
    }
    judged = {
        student_id: since
        for student_id, since in recorded_from.items()
        if student_id not in outsiders and week.end - since >= _SETTLING_IN
    }
    since = max(judged.values(), default=week.start)
    return Sight(
        period=week,
        listed=frozenset(recorded_from),
        judged=frozenset(judged),
        since=since,
        has_unrecorded=any((stay.recorded_since or week.end) >= week.end for stay in present),
        everyone_recorded=all(
            stay.recorded_since and stay.recorded_since <= max(since, stay.started_at) for stay in present
        ),
        blanks=blanks,
    )


def _current_teams(stays: Sequence[Stay]) -> defaultdict[int, set[int]]:
    teams_of: defaultdict[int, set[int]] = defaultdict(set)
    for stay in stays:
        if stay.ended_at is None:
            teams_of[stay.student_id].add(stay.team_id)
    return teams_of
