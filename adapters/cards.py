"""What goes out to a platform, in neutral terms. Every string is plain text, never markup."""

from dataclasses import dataclass, field
from typing import Literal

from pydantic import ConfigDict, TypeAdapter, with_config

# The most text that a card may hold: within both platforms' limits for one message.
MAX_CARD_LENGTH = 3500


@dataclass(frozen=True)
class Part:
    style: Literal["text", "heading", "quote", "code"]
    text: str = field(repr=False)


@dataclass(frozen=True)
class Button:
    label: str
    action: str
    argument: str = ""
    primary: bool = False


@dataclass(frozen=True)
class File:
    name: str
    content: bytes = field(repr=False)


@with_config(ConfigDict(ser_json_bytes="base64", val_json_bytes="base64"))
@dataclass(frozen=True)
class Card:
    """One message. Slack cannot put buttons on an upload, so a card has buttons or files, not both."""

    parts: tuple[Part, ...]
    buttons: tuple[Button, ...] = ()
    files: tuple[File, ...] = ()

    @property
    def plain_text(self) -> str:
        return "\n".join(part.text for part in self.parts)

    def to_json(self) -> str:
        return _CARD.dump_json(self).decode()

    @staticmethod
    def from_json(stored: str) -> "Card":
        return _CARD.validate_json(stored)


_CARD = TypeAdapter(Card)


def card(*parts: Part | str, buttons: tuple[Button, ...] = (), files: tuple[File, ...] = ()) -> Card:
    """Builds a card, cutting text past the limit."""
    fitted, room = [], MAX_CARD_LENGTH
    for part in (Part("text", part) if isinstance(part, str) else part for part in parts):
        if part.text and room > 0:
            fitted.append(Part(part.style, shorten(part.text.encode(errors="replace").decode(), room)))
            room -= len(part.text) + 1
    return Card(tuple(fitted), buttons, files)


def shorten(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1].rstrip() + "…"


@dataclass(frozen=True)
class Field:
    name: str
    label: str
    value: str = ""
    choices: tuple[str, ...] = ()
    """Empty for free text."""


@dataclass(frozen=True)
class Form:
    title: str
    action: str
    fields: tuple[Field, ...]


@dataclass(frozen=True)
class FieldError:
    """The answer to a form that cannot be accepted."""

    field: str
    message: str


@dataclass(frozen=True)
class Option:
    name: str
    description: str
    kind: Literal["text", "person"] = "text"
    """Text may be left out; a person may not."""


@dataclass(frozen=True)
class Command:
    """`/deskmate <name> [option]`. Slack gives a command one line of free text, hence one option."""

    name: str
    description: str
    option: Option | None = None


Reply = Card | Form | FieldError
