"""Which of an export's talk to report on."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from fnmatch import fnmatchcase
from zoneinfo import ZoneInfo

from adapters.files.talk import DateOrder, tidy


@dataclass(frozen=True)
class Choices:
    channels: Sequence[str] = ()
    skip_channels: Sequence[str] = ()
    staff: Sequence[str] = ()
    since: date = date.min
    until: date = date.max
    """Both days are included."""
    time_zone: str = "UTC"
    date_order: DateOrder | None = None

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)

    def wants(self, channel: str) -> bool:
        return (not self.channels or matches(self.channels, [channel])) and not matches(self.skip_channels, [channel])


def matches(patterns: Iterable[str], names: Iterable[str]) -> bool:
    """Whatever the case, with * for any text. Brackets are only brackets."""
    plain = [_plain(name) for name in names]
    return any(fnmatchcase(name, _plain(pattern).replace("[", "[[]")) for pattern in patterns for name in plain)


def _plain(name: str) -> str:
    return tidy(name).casefold().lstrip("#@")
