"""What a report holds: only what staff may see."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from enum import StrEnum

LABELS = ("inclusive", "neutral", "exclusive")
MAX_ATTENTION = 5
_BUSY_ENOUGH_TO_PRAISE = 15
_EVEN_ENOUGH_TO_PRAISE = 0.25

Labels = Mapping[str, int | None]
"""Sentences by label. A count that is too small to show is None, and is part of neutral."""


class FlagKind(StrEnum):
    HELP_REQUESTED = "help_requested"
    SILENT_MEMBER = "silent_member"
    LOPSIDED = "lopsided"
    UNANSWERED = "unanswered"
    EXCLUSIVE_LANGUAGE = "exclusive_language"
    GONE_QUIET = "gone_quiet"


class Caveat(StrEnum):
    """What the report cannot see of a team's week."""

    NO_CHANNEL = "no_channel"
    NOT_EVERYONE = "not_everyone_takes_part"
    OFFLINE = "bot_was_offline"
    PAUSED = "bot_was_paused"
    ON_BREAK = "on_break"
    TOO_LITTLE = "too_little_data"
    UNTIMED = "no_times"


@dataclass(frozen=True)
class Flag:
    kind: FlagKind
    reason: str
    strength: float
    """How many powers of ten the counts are from chance in an ordinary team."""
    severity: float = 0
    """How bad it is, on a scale where one more is clearly worse."""
    counts: Mapping[str, int] = field(default_factory=dict)
    about: tuple[int, ...] = ()
    """The ids of the members whom it is about. They are never shown."""
    change: str = ""
    """Empty in a first week."""
    handled: str | None = None
    """Either "seen" or "snoozed"."""


@dataclass(frozen=True)
class MemberCount:
    name: str
    messages: int
    words: int = 0
    id: int = 0


@dataclass(frozen=True)
class WeekFigures:
    """One team's week. A measure is None where it is not known, or would mislead."""

    members: Sequence[MemberCount]
    gini: float | None = None
    turn_taking: float | None = None
    questions: int = 0
    answered: int | None = None
    unanswered: int | None = None
    """The remaining questions were only just asked, or their reply may have been missed."""
    median_reply_seconds: int | None = None
    active_days: int | None = None
    labels: Labels | None = None
    partner_sessions: int | None = None
    classmate_pairings: int | None = None
    caveats: Sequence[Caveat] = ()
    flags: Sequence[Flag] = ()

    @property
    def messages(self) -> int:
        return sum(member.messages for member in self.members)


@dataclass(frozen=True)
class Note:
    author: str
    text: str
    written_at: datetime


@dataclass(frozen=True)
class TeamFigures:
    id: int
    name: str
    members: Sequence[MemberCount]
    """Over the report's whole period, as are the labels."""
    labels: Labels | None
    weeks: Sequence[WeekFigures]
    """One for each of the course's weeks. Talk with no times has a single one."""
    why_no_labels: str = ""
    names_hidden: bool = False
    notes: Sequence[Note] = ()

    @property
    def messages(self) -> int:
        return sum(member.messages for member in self.members)

    @property
    def week(self) -> WeekFigures:
        return self.weeks[-1]

    @property
    def timed(self) -> bool:
        return Caveat.UNTIMED not in self.week.caveats

    @property
    def flags(self) -> Sequence[Flag]:
        return self.week.flags

    @property
    def open_flags(self) -> list[Flag]:
        return [flag for flag in self.flags if not flag.handled]

    @property
    def urgency(self) -> float:
        """Each further flag counts for half as much, so that several weak ones do not outrank a strong one."""
        return sum(flag.strength * 0.5**rank for rank, flag in enumerate(self.open_flags))


@dataclass(frozen=True)
class Period:
    start: datetime
    end: datetime
    """Just past the last moment covered."""

    def __str__(self) -> str:
        first, last = self.start, self.end - timedelta(microseconds=1)
        if first.date() >= last.date():
            return f"{last.day} {last:%b %Y}"
        return f"{first.day} {first:%b}{f' {first.year}' if first.year != last.year else ''} to {last.day} {last:%b %Y}"


@dataclass(frozen=True)
class CourseFigures:
    """All times are in the course's zone."""

    name: str
    start: datetime
    end: datetime
    weeks: Sequence[Period]
    teams: Sequence[TeamFigures]
    labels: Labels | None = None
    rated: Period | None = None
    """What the labels cover, where that is not the report's own period."""
    nudges: int | None = None
    yet_to_answer: int = 0
    from_export: bool = False
    skipped: Mapping[str, int] = field(default_factory=dict)
    warnings: Sequence[str] = ()
    """About the input, for whoever reads the report."""

    @property
    def messages(self) -> int:
        return sum(team.messages for team in self.teams)

    @property
    def timed(self) -> bool:
        return not self.teams or any(team.timed for team in self.teams)

    @property
    def period(self) -> str:
        return str(Period(self.start, self.end)) if self.timed else "undated"

    @property
    def flagged(self) -> list[TeamFigures]:
        return sorted((team for team in self.teams if team.open_flags), key=lambda team: -team.urgency)

    @property
    def attention(self) -> list[TeamFigures]:
        return self.flagged[:MAX_ATTENTION]

    @property
    def doing_well(self) -> TeamFigures | None:
        """The most even of the teams in full view that have no flag and left no question unanswered."""
        fit = [
            team
            for team in self.teams
            if not (team.flags or team.week.unanswered or set(team.week.caveats) - {Caveat.UNTIMED})
            and team.week.messages >= _BUSY_ENOUGH_TO_PRAISE
            and team.week.gini is not None
            and team.week.gini <= _EVEN_ENOUGH_TO_PRAISE
            and all(member.messages for member in team.week.members)
        ]
        # It is easier for two to be even than for five.
        return min(fit, key=lambda team: (team.week.gini or 0) + 1 / len(team.week.members), default=None)

    def only(self, team_ids: Collection[int], name: str) -> "CourseFigures":
        """One TA's part, without the totals of the course."""
        teams = [team for team in self.teams if team.id in team_ids]
        return replace(self, name=name, teams=teams, labels=None, nudges=None)
