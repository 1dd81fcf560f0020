"""A platform with no server: cards go to a function, and can be drawn in a terminal."""

import re
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, nullcontext
from itertools import count

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.text import Text

from adapters import downloads
from adapters.cards import Card
from adapters.events import Attachment, Place
from adapters.platform import Names

_STYLES = {"text": "", "heading": "bold", "quote": "italic yellow", "code": "cyan", "diff": "cyan"}
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class Terminal:
    name = "terminal"

    def __init__(self, show: Callable[[Place, Card], None]) -> None:
        self._show = show
        self._ids = count(1)

    async def send(self, place: Place, card: Card, key: str) -> str:
        self._show(place, card)
        return f"sent-{next(self._ids)}"

    async def open_inbox(self, space: str, user: str) -> Place:
        return Place(self.name, space, user, direct=True)

    async def check_channel(self, place: Place) -> Names:
        return Names(place.space or "", place.channel)

    async def download(self, attachment: Attachment, limit: int) -> bytes:
        raise downloads.unreadable(attachment, "the terminal takes no attachments", "Paste its text instead.")

    def typing(self, place: Place, message_id: str | None = None) -> AbstractAsyncContextManager[None]:
        return nullcontext()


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
