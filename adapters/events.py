"""What comes in from a platform, in neutral terms."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime


@dataclass(frozen=True)
class Person:
    id: str
    name: str

    @property
    def mention(self) -> str:
        """How a mention reads in a message's text: one word, so that it can be found and removed."""
        return "@" + ("_".join(re.findall(r"\w+", self.name)) or "someone")


@dataclass(frozen=True)
class Place:
    platform: str
    space: str | None
    """The server or workspace. A direct message on Discord has none."""
    channel: str
    thread: str | None = None
    """The id of the message that the thread hangs from. Sending there opens the thread if need be."""
    direct: bool = False


@dataclass(frozen=True)
class Attachment:
    """A file on a message. Nothing is fetched until `Platform.download` is called."""

    name: str
    size: int
    address: str = field(repr=False)
    """On Discord it opens the file for anybody, and expires."""


@dataclass(frozen=True)
class MessagePosted:
    place: Place
    id: str
    author: Person
    text: str = field(repr=False)
    sent_at: datetime
    mentions_bot: bool = False
    reply_to: str | None = None
    backfilled: bool = False
    """Read from history, not heard as it was sent."""
    attachments: tuple[Attachment, ...] = ()


@dataclass(frozen=True)
class MessageEdited:
    message: MessagePosted
    """As it reads now. Link previews and pins arrive as edits too, with the text unchanged."""
    edited_at: datetime


@dataclass(frozen=True)
class MessagesDeleted:
    place: Place
    ids: tuple[str, ...]


@dataclass(frozen=True)
class PlaceDeleted:
    """A thread, or a whole channel, is gone."""

    place: Place


@dataclass(frozen=True)
class Connected:
    """Events flow from now on, but earlier ones may have been missed. Sent at the start, and after each break."""

    platform: str
    spaces: frozenset[str]
    """Every server or workspace that has the bot, even one that is out of order just now."""


@dataclass(frozen=True)
class Missed:
    """An event came, and the adapter could not make it out."""

    platform: str


@dataclass(frozen=True)
class BotRemoved:
    platform: str
    space: str


Event = MessagePosted | MessageEdited | MessagesDeleted | PlaceDeleted | Connected | Missed | BotRemoved


def platform_of(event: Event) -> str:
    if isinstance(event, Connected | Missed | BotRemoved):
        return event.platform
    return (event.message if isinstance(event, MessageEdited) else event).place.platform


@dataclass(frozen=True)
class Invocation:
    """Somebody ran a command, pressed a button or sent a form."""

    action: str
    place: Place
    caller: Person
    is_admin: bool
    argument: str = field(default="", repr=False)
    person: Person | None = None
    fields: Mapping[str, str] = field(default_factory=dict, repr=False)
    files: Mapping[str, Attachment] = field(default_factory=dict)
    """A form's files, by field."""
