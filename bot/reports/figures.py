"""What a report holds: only what staff may see."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from enum import StrEnum
from typing import Any

LABELS = ("inclusive", "neutral", "exclusive")
MAX_ATTENTION = 5


class FlagKind(StrEnum):
    SILENT_MEMBER = "silent_member"
    LOPSIDED = "lopsided"
    UNANSWERED = "unanswered"
    EXCLUSIVE_LANGUAGE = "exclusive_language"
    GONE_QUIET = "gone_quiet"


@dataclass(frozen=True)
class Flag:
    kind: FlagKind
    reason: str
    strength: float
    """How many powers of ten the counts are from chance in an ordinary team."""


@dataclass(frozen=True)
class MemberCount:
    name: str
    messages: int


@dataclass(frozen=True)
class TeamFigures:
    name: str
    members: Sequence[MemberCount]
    labels: Mapping[str, int] | None
    """None where they would point at too few people."""
    flags: Sequence[Flag]
    everyone_takes_part: bool = True

    @property
    def messages(self) -> int:
        return sum(member.messages for member in self.members)


@dataclass(frozen=True)
class CourseFigures:
    name: str
    start: datetime
    end: datetime
    """Just past the last moment covered. Both times are in the course's zone."""
    teams: Sequence[TeamFigures]
    labels: Mapping[str, int] | None
    nudges: int
    from_export: bool = False
    language_withheld: bool = False
    skipped: Mapping[str, int] = field(default_factory=dict)

    @property
    def messages(self) -> int:
        return sum(team.messages for team in self.teams)

    @property
    def flagged(self) -> list[TeamFigures]:
        flagged = [team for team in self.teams if team.flags]
        return sorted(flagged, key=lambda team: -sum(flag.strength for flag in team.flags))

    @property
    def attention(self) -> list[TeamFigures]:
        return self.flagged[:MAX_ATTENTION]

    @property
    def period(self) -> str:
        last = self.end - timedelta(microseconds=1)
        return f"{self.start.day} {self.start:%b %Y} to {last.day} {last:%b %Y}"

    def to_json(self) -> dict[str, Any]:
        return {
            "teams": [
                {
                    "name": team.name,
                    "messages": team.messages,
                    "members": [{"name": member.name, "messages": member.messages} for member in team.members],
                    "labels": team.labels,
                    "flags": [{"kind": flag.kind.value, "reason": flag.reason} for flag in team.flags],
                }
                for team in self.teams
            ],
            "attention": [team.name for team in self.attention],
            "nudges": self.nudges,
            "skipped": dict(sorted(self.skipped.items())),
        }
