"""Cards as Slack takes them."""

import html
import re

from adapters.cards import Button, Card, Part, shorten
from adapters.events import Place
from adapters.slack import messages
from adapters.slack.api import Json

# Slack splits a post whose text passes about 4,000 bytes, and one with blocks can then show twice.
_MAX_FALLBACK_BYTES = 3900
_MAX_LABEL = 75
_BUTTONS_IN_A_ROW = 5
# So that four pages, each with five rows of buttons and a divider, fit in a modal's 100 blocks.
_MAX_TEXT_BLOCKS = 19
_CONTAINERS = {"quote": "rich_text_quote", "code": "rich_text_preformatted", "diff": "rich_text_preformatted"}


def message_arguments(card: Card, origin: Place | None = None) -> Json:
    return {"text": escaped_text(card), "blocks": blocks(card, origin)}


def escaped_text(card: Card) -> str:
    """For notifications and uploads, which take markup: escaping is what stops a ping."""
    escaped = html.escape(card.plain_text, quote=False)
    kept = escaped.encode()[:_MAX_FALLBACK_BYTES].decode(errors="ignore")
    return escaped if kept == escaped else re.sub(r"&\w*$", "", kept) + "…"


def blocks(card: Card, origin: Place | None = None) -> list[Json]:
    """A reply may be shown away from where it was asked for, so its buttons carry their `origin`."""
    # Rich text is shown to the letter. In mrkdwn there is no way to escape * or _.
    texts = [_rich_text(part) for part in card.parts]
    buttons = [_button(button_id, button, origin) for button_id, button in card.buttons_by_id.items()]
    return [
        *({"type": "rich_text", "elements": run} for run in _runs(texts, len(texts) // _MAX_TEXT_BLOCKS + 1)),
        *({"type": "actions", "elements": row} for row in _runs(buttons, _BUTTONS_IN_A_ROW)),
    ]


def address_of(place: Place) -> str:
    return f"{place.channel}/{place.thread or ''}"


def place_at(space: str, address: str) -> Place:
    channel, _, thread = address.partition("/")
    return messages.place_of(space, channel, thread or None)


def label(text: str) -> Json:
    return plain(shorten(text, _MAX_LABEL))


def plain(text: str) -> Json:
    return {"type": "plain_text", "text": text}


def _runs(elements: list[Json], length: int) -> list[list[Json]]:
    return [elements[start : start + length] for start in range(0, len(elements), length)]


def _rich_text(part: Part) -> Json:
    style = {"style": {"bold": True}} if part.style == "heading" else {}
    return {
        "type": _CONTAINERS.get(part.style, "rich_text_section"),
        "elements": [{"type": "text", "text": part.text, **style}],
    }


def _button(button_id: str, button: Button, origin: Place | None) -> Json:
    style = {"style": "primary"} if button.primary else {}
    value = {"value": address_of(origin)} if origin else {}
    return {"type": "button", "text": label(button.label), "action_id": button_id, **style, **value}
