"""Counts what each person does in a minute."""

from collections import OrderedDict, deque
from collections.abc import Hashable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from enum import Enum, auto

from bot.clock import Clock

_MINUTE = timedelta(minutes=1)
MAX_PEOPLE = 10_000


class Verdict(Enum):
    ALLOWED = auto()
    REFUSED = auto()
    REFUSED_AGAIN = auto()
    """Within a minute of the last refusal, so they have been told."""


@dataclass(slots=True)
class _Spent:
    seen_at: datetime
    allowed: deque[tuple[datetime, Hashable]] = field(default_factory=deque)
    refused_at: datetime | None = None


class Allowance:
    def __init__(self, per_minute: int, clock: Clock) -> None:
        self._per_minute, self._clock = per_minute, clock
        self._by_person: OrderedDict[Hashable, _Spent] = OrderedDict()

    def __len__(self) -> int:
        return len(self._by_person)

    def spend(self, person: Hashable, done_at: datetime, what: Hashable = None) -> Verdict:
        """Goes by when it was done, not when it arrives. The same `what` at the same time counts once."""
        spent = self._of(person)
        allowed = spent.allowed
        while allowed and abs(done_at - allowed[0][0]) >= _MINUTE:
            allowed.popleft()
        if what is not None and (done_at, what) in allowed:
            return Verdict.ALLOWED
        if len(allowed) == self._per_minute:
            times = [done_at, *(at for at, _ in allowed)]
            if max(times) - min(times) < _MINUTE:
                told = spent.refused_at is not None and abs(done_at - spent.refused_at) < _MINUTE
                spent.refused_at = done_at
                return Verdict.REFUSED_AGAIN if told else Verdict.REFUSED
            allowed.popleft()
        allowed.append((done_at, what))
        return Verdict.ALLOWED

    def _of(self, person: Hashable) -> _Spent:
        now, people = self._clock(), self._by_person
        spent = people.pop(person, None) or _Spent(now)
        while people and (len(people) >= MAX_PEOPLE or now - next(iter(people.values())).seen_at >= _MINUTE):
            people.popitem(last=False)
        spent.seen_at = now
        people[person] = spent
        return spent
