"""What every reader of exported talk is given, and gives."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta, tzinfo
from enum import StrEnum
from unicodedata import normalize

from adapters.events import MessagePosted, Person, Place
from adapters.platform import AdapterError

# Talk with no dates is timed from here.
ORIGIN = datetime(1970, 1, 1, tzinfo=UTC)
# Between messages whose file gives only their order.
USUAL_GAP = timedelta(seconds=20)
# What a record of the wrong shape can raise.
MALFORMED = (AttributeError, KeyError, OSError, OverflowError, TypeError, ValueError)


class NotTalk(AdapterError):
    """The file is of some other kind. In a folder it is passed over."""


class DateOrder(StrEnum):
    DMY = "dmy"
    MDY = "mdy"
    YMD = "ymd"


@dataclass(frozen=True)
class Channel:
    """One team's talk, or a part of it: parts share an id."""

    id: str
    name: str
    messages: Iterable[MessagePosted | str] = field(repr=False)
    """In any order. A string is the reason why a record was left out."""
    members: tuple[Person, ...] = ()
    timed: bool = True
    """If not, times count from `ORIGIN`, and give only order and spacing."""
    origin: str = ""
    """Tells it from another channel of the same name."""


@dataclass
class Reading:
    """How to read times, and what the readers found besides messages."""

    zone: tzinfo = UTC
    date_order: DateOrder | None = None
    skipped: Counter[str] = field(default_factory=Counter)
    """Messages left out, by reason."""
    warnings: list[str] = field(default_factory=list)
    aliases: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    """By a person's id, the other names that they go by."""


class Ids:
    """For one file with no message ids: the same message gets the same id in an overlapping file."""

    def __init__(self) -> None:
        self._seen: Counter[bytes] = Counter()

    def of(self, *content: object) -> str:
        digest = hashlib.blake2b(ascii(content).encode(), digest_size=10).digest()
        self._seen[digest] += 1
        return f"{digest.hex()}-{self._seen[digest]}"


def tidy(name: str) -> str:
    return " ".join(normalize("NFC", name).split())


def name_key(name: str) -> str:
    """The same for a name typed with other capitals, spaces, or a full stop or colon after it."""
    return " ".join(normalize("NFKC", name).casefold().split()).rstrip(".:")


def speaker_in(channel_id: str, name: str) -> Person:
    """Known by name alone, "Speaker 1" of one team is not "Speaker 1" of the next."""
    return Person(f"{channel_id}/{name_key(name)}", tidy(name))


def place_in(channel_id: str, thread: str | None = None) -> Place:
    return Place("export", None, channel_id, thread)
