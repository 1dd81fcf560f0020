"""A platform with no server: cards go to a function, and can be drawn in a terminal."""

import re
from collections.abc import AsyncIterator, Callable, Collection, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, nullcontext
from datetime import datetime
from itertools import count

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.text import Text

from adapters import downloads
from adapters.cards import Card
from adapters.events import Attachment, MessagePosted, Person, Place
from adapters.platform import AdapterError, Channel, Finding, Names, Readers

_STYLES = {"text": "", "heading": "bold", "quote": "italic yellow", "code": "cyan", "diff": "cyan"}
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class Terminal:
    name = "terminal"
    is_listening = True
    finds_by_email = False

    def __init__(self, show: Callable[[Place, Card], None]) -> None:
        self._show = show
        self._ids = count(1)

    async def send(self, place: Place, card: Card, key: str) -> str:
        self._show(place, card)
        return f"sent-{next(self._ids)}"

    async def find_sent(self, place: Place, card: Card, key: str, since: datetime, others: Collection[str]) -> None:
        """What was shown before a crash is gone with it."""

    async def open_inbox(self, space: str, user: str) -> Place:
        return Place(self.name, space, user, direct=True)

    async def check_channel(self, place: Place) -> Names:
        return Names(place.space or "", place.channel)

    async def download(self, attachment: Attachment, limit: int) -> bytes:
        raise downloads.unreadable(attachment, "the terminal takes no attachments", "Paste its text instead.")

    def typing(self, place: Place, message_id: str | None = None) -> AbstractAsyncContextManager[None]:
        return nullcontext()

    def history(self, place: Place, since: datetime) -> AsyncIterator[MessagePosted]:
        raise AdapterError("The terminal keeps no history.")

    async def space_name(self, space: str) -> str:
        return space

    async def people_by_email(self, space: str) -> Mapping[str, Person]:
        return {}

    async def channels(self, space: str) -> Sequence[Channel]:
        return ()

    def channel_name(self, title: str) -> str:
        return title

    async def create_channel(self, space: str, name: str) -> Channel:
        return Channel(name, name, private=True)

    async def set_access(self, place: Place, user: str, *, allowed: bool) -> None:
        """One person sees every channel of a terminal."""

    async def readers(self, place: Place) -> Readers:
        return Readers(())

    async def diagnose(self, space: str) -> Sequence[Finding]:
        return ()


def draw(card: Card, *, buttons: bool = True) -> RenderableType:
    rows: list[RenderableType] = [
        Padding(
            Text(printable(part.text), style=_STYLES[part.style]),
            (0, 0, 0, 4 if part.style in ("quote", "code", "diff") else 0),
            expand=False,
        )
        for part in card.parts
    ]
    if buttons and card.buttons:
        rows.append(Text("  ".join(f"[ {button.label} ]" for button in card.buttons), style="bold blue"))
    return Group(*rows)


def printable(text: str) -> str:
    """Text that cannot move the cursor or retitle the window."""
    return _CONTROL_CHARACTERS.sub("", text)
