"""What goes out to a platform, in neutral terms. Every string is plain text, never markup."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

from pydantic import ConfigDict, TypeAdapter, with_config

# The most text that a card may hold: within both platforms' limits for one message.
MAX_CARD_LENGTH = 3500
MAX_BUTTONS = 25
# Slack takes five answers to one command, and one may be spent on saying that the rest is coming.
MAX_PAGES = 4
# Discord's limit, which a button's action, one separator and its argument share.
MAX_BUTTON_ID = 100


@dataclass(frozen=True)
class Part:
    style: Literal["text", "heading", "quote", "code", "diff"]
    text: str = field(repr=False)


@dataclass(frozen=True)
class Button:
    label: str
    action: str
    argument: str = ""
    """Any text that fits in `MAX_BUTTON_ID`."""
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

    def __post_init__(self) -> None:
        # Not cut to fit, as text is: a cut argument would name something else.
        if len(self.buttons) > MAX_BUTTONS:
            raise ValueError(f"A card holds at most {MAX_BUTTONS} buttons.")
        if any(len(button_id) > MAX_BUTTON_ID for button_id in self.buttons_by_id):
            raise ValueError(f"A button's action and argument must fit in {MAX_BUTTON_ID - 1} characters.")

    @property
    def buttons_by_id(self) -> dict[str, Button]:
        """Both platforms refuse a repeated id, so a button that does the same as an earlier one is numbered."""
        seen: Counter[tuple[str, str]] = Counter()
        by_id = {}
        for button in self.buttons:
            repeats = seen[button.action, button.argument]
            seen[button.action, button.argument] += 1
            by_id[f"{button.action}{f'#{repeats}' if repeats else ''}:{button.argument}"] = button
        return by_id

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


@dataclass(frozen=True)
class Pages:
    """A reply too long for one message."""

    cards: tuple[Card, ...]


def pages(*parts: Part | str, buttons: tuple[Button, ...] = ()) -> Card | Pages:
    """Splits between lines, and loses nothing: past `MAX_PAGES`, the whole text goes as a file."""
    whole = [Part("text", part) if isinstance(part, str) else part for part in parts]
    sheets: list[list[Part]] = [[]]
    room = MAX_CARD_LENGTH
    for part in whole:
        text = part.text
        while text:
            end = len(text) if len(text) <= room else text.rfind("\n", 0, max(room, 0) + 1)
            if end <= 0 and sheets[-1]:
                sheets.append([])
                room = MAX_CARD_LENGTH
                continue
            end = end if end > 0 else room
            sheets[-1].append(Part(part.style, text[:end]))
            text, room = text[end:].removeprefix("\n"), room - end - 1
    cards = [card(*sheet) for sheet in sheets[:-1]] + [card(*sheets[-1], buttons=buttons)]
    if len(cards) > MAX_PAGES:
        content = "\n\n".join(part.text for part in whole if part.text).encode(errors="replace")
        cards = [cards[0], card("That is too long for chat, so here is all of it.", files=(File("all.txt", content),))]
        cards += [card("Once you have read it:", buttons=buttons)] if buttons else []
    return cards[0] if len(cards) == 1 else Pages(tuple(cards))


def read_button_id(button_id: str) -> tuple[str, str]:
    """The action and the argument."""
    numbered_action, _, argument = button_id.partition(":")
    return numbered_action.partition("#")[0], argument


def shorten(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1].rstrip() + "…"


@dataclass(frozen=True)
class Field:
    name: str
    label: str
    value: str = ""
    choices: tuple[str, ...] = ()
    """Empty for free text. At most 25."""
    kind: Literal["line", "paragraph", "file"] = "line"
    """A file arrives in `Invocation.files`."""
    required: bool = True
    """A field that is left empty arrives as an empty string."""
    hint: str = ""
    """Shown under the label. At most 100 characters."""


@dataclass(frozen=True)
class Form:
    title: str
    action: str
    fields: tuple[Field, ...]
    """At most five, with labels of at most 45 characters. The title has at most 24."""
    argument: str = ""
    """Comes back as the invocation's argument. It shares `MAX_BUTTON_ID` with the action."""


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


Reply = Card | Pages | Form | FieldError
