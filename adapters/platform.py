"""The two sides of an adapter: what the bot asks of it, and what it tells the bot."""

from collections.abc import AsyncIterator, Collection, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Protocol

from adapters.cards import Card, Command, Reply
from adapters.events import Attachment, Event, Invocation, MessageEdited, MessagePosted, Person, Place

SLASH_COMMAND = "deskmate"
HELP_ACTION = "help"


class AdapterError(Exception):
    """A platform or a file cannot be used. The message names the cause and the remedy."""


class Busy(AdapterError):
    """The platform is out of reach or limits the rate. The same request may work later."""


class ChannelGone(AdapterError):
    """The platform says that the channel was deleted. One that may only be hidden from the bot never raises this."""


class Failure(StrEnum):
    INBOX_CLOSED = "inbox_closed"
    REFUSED = "refused"
    """It will be refused again."""
    BUSY = "busy"
    """It did not arrive, and may later."""
    IN_DOUBT = "in_doubt"
    """It may or may not have arrived."""


class Undelivered(Exception):
    def __init__(self, failure: Failure, detail: str) -> None:
        super().__init__(f"{failure} ({detail})")
        self.failure = failure


@dataclass(frozen=True)
class Names:
    space: str
    channel: str


@dataclass(frozen=True)
class Channel:
    id: str
    name: str
    private: bool
    category: str = ""
    """The name of the category that holds it. Slack has none."""


@dataclass(frozen=True)
class Readers:
    """Who can read a channel. Bots are left out."""

    people: tuple[Person, ...]
    admins: frozenset[str] = frozenset()
    """The ids of those among them who are admins."""
    everyone: bool = False
    """Any member of the server or workspace can, whether or not they are listed."""
    unlisted_roles: tuple[str, ...] = ()
    """Roles that can, but whose members the bot may not list."""


@dataclass(frozen=True)
class Finding:
    subject: str
    problem: str = ""
    """Empty if all is well."""
    remedy: str = ""


class Advice(Finding):
    """It does not keep the bot from working, and an admin may have chosen it."""


class Listener(Protocol):
    @property
    def commands(self) -> Sequence[Command]: ...

    async def on_event(self, event: Event) -> None:
        """Returns once it is stored. Calls may overlap, and a channel's events take effect in the order of theirs."""

    async def on_invocation(self, invocation: Invocation) -> Reply:
        """The reply is shown to the caller alone. Where it cannot hold files, they go to the caller's inbox."""


class Platform(Protocol):
    """Where a method says nothing else, it raises `AdapterError`, or `Busy`."""

    @property
    def name(self) -> str: ...

    @property
    def is_listening(self) -> bool:
        """Whether events flow right now."""

    @property
    def finds_by_email(self) -> bool: ...

    async def send(self, place: Place, card: Card, key: str) -> str:
        """Returns the message's id, or raises `Undelivered`. A retry of the same card has the same key."""

    async def find_sent(
        self, place: Place, card: Card, key: str, since: datetime, others: Collection[str]
    ) -> str | None:
        """The message's id, if an attempt since then to send this card did arrive. `others` are earlier cards' ids."""

    async def open_inbox(self, space: str, user: str) -> Place:
        """The direct conversation with a user. Raises `Undelivered`."""

    async def check_channel(self, place: Place) -> Names:
        """Raises `AdapterError` unless the bot can read and post there."""

    async def download(self, attachment: Attachment, limit: int) -> bytes:
        """The file, if it has at most `limit` bytes. Raises `AdapterError`, with a line for whoever posted it."""

    def typing(self, place: Place, message_id: str | None = None) -> AbstractAsyncContextManager[None]:
        """Shows that a reply is coming. Slack can show it only on the message being answered. Never fails."""

    def history(self, place: Place, since: datetime) -> AsyncIterator[MessagePosted | MessageEdited]:
        """All that people sent since then in a channel and its threads, marked as backfilled, in any order.

        A message that was edited comes as an edit. It raises if anything may be missing, after what it could read.
        """

    async def space_name(self, space: str) -> str: ...

    async def people_by_email(self, space: str) -> Mapping[str, Person]:
        """Addresses are in lower case. Empty unless `finds_by_email`."""

    async def channels(self, space: str) -> Sequence[Channel]:
        """The text channels that the bot can see."""

    def channel_name(self, title: str) -> str:
        """What the platform would call a channel with this title. Never empty."""

    async def create_channel(self, space: str, name: str) -> Channel:
        """A private channel with only the bot in it."""

    async def set_access(self, place: Place, user: str, *, allowed: bool) -> None:
        """Lets a person into a channel, or takes them out. Does nothing if that is so already, or if they have left."""

    async def readers(self, place: Place) -> Readers: ...

    async def diagnose(self, space: str) -> Sequence[Finding]:
        """Checks the tokens, and the intents, scopes or permissions. Never fails."""


class Connection(Platform, Protocol):
    async def connect(self) -> None:
        """Returns once events flow. Raises `AdapterError`."""

    async def stay_connected(self) -> None:
        """Waits while the library reconnects by itself. Raises `AdapterError` if it gives up."""

    async def close(self) -> None: ...
