"""The time, passed in so that a replay can set it."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime

Clock = Callable[[], datetime]


def system_clock() -> datetime:
    return datetime.now(UTC)


@dataclass
class ManualClock:
    now: datetime

    def __call__(self) -> datetime:
        return self.now
