"""The two sides of an adapter: what the bot asks of it, and what it tells the bot."""

from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol

from adapters.cards import Card, Command, Reply
from adapters.events import Attachment, Event, Invocation, Place

SLASH_COMMAND = "deskmate"
HELP_ACTION = "help"


class AdapterError(Exception):
    """A platform or a file cannot be used. The message names the cause and the remedy."""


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


class Listener(Protocol):
    @property
    def commands(self) -> Sequence[Command]: ...

    async def on_event(self, event: Event) -> None: ...

    async def on_invocation(self, invocation: Invocation) -> Reply:
        """The reply is shown to the caller alone."""


class Platform(Protocol):
    @property
    def name(self) -> str: ...

    async def send(self, place: Place, card: Card, key: str) -> str:
        """Returns the message's id, or raises `Undelivered`. A retry of the same card has the same key."""

    async def open_inbox(self, space: str, user: str) -> Place:
        """The direct conversation with a user. Raises `Undelivered`."""

    async def check_channel(self, place: Place) -> Names:
        """Raises `AdapterError` unless the bot can read and post there."""

    async def download(self, attachment: Attachment, limit: int) -> bytes:
        """The file, if it has at most `limit` bytes. Raises `AdapterError`, with a line for whoever posted it."""

    def typing(self, place: Place, message_id: str | None = None) -> AbstractAsyncContextManager[None]:
        """Shows that a reply is coming. Slack can show it only on the message being answered. Never fails."""


class Connection(Platform, Protocol):
    async def connect(self) -> None:
        """Returns once events flow. Raises `AdapterError`."""

    async def stay_connected(self) -> None:
        """Waits while the library reconnects by itself. Raises `AdapterError` if it gives up."""

    async def close(self) -> None: ...
