"""What is held in memory only: uploads that await an admin's decision, and wrong codes."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from weakref import WeakKeyDictionary

from adapters.cards import File
from adapters.files.roster import Roster
from bot.services import Services
from storage.store import Store

DRAFT_LIFETIME = timedelta(minutes=15)
MAX_GUESSES, GUESS_WINDOW = 5, timedelta(minutes=15)


@dataclass
class Draft:
    """It names students, so it never reaches the disk, where an erasure would have to find it."""

    file: File
    expires_at: datetime
    token: str = field(default_factory=lambda: secrets.token_hex(8))
    groupings: Sequence[str] = ()
    shown: dict[str, tuple[Roster, object]] = field(default_factory=dict, repr=False)
    """By grouping: the roster, and the gist of the plan that its preview showed."""


@dataclass
class Memory:
    drafts: dict[tuple[int, str], Draft] = field(default_factory=dict)
    """By course and admin."""
    guesses: dict[tuple[str, str], list[datetime]] = field(default_factory=dict)
    """By platform and account."""


_MEMORY_OF: WeakKeyDictionary[Store, Memory] = WeakKeyDictionary()


def of(services: Services) -> Memory:
    return _MEMORY_OF.setdefault(services.store, Memory())


async def due(services: Services) -> Sequence[int]:
    return [0] if _kept(services) != of(services) else []


async def forget_old(services: Services, _key: int) -> None:
    kept, memory = _kept(services), of(services)
    memory.drafts, memory.guesses = kept.drafts, kept.guesses


def _kept(services: Services) -> Memory:
    memory, now = of(services), services.clock()
    return Memory(
        {key: draft for key, draft in memory.drafts.items() if draft.expires_at > now},
        {key: times for key, times in memory.guesses.items() if times and times[-1] > now - GUESS_WINDOW},
    )
