"""Cards and forms as Slack takes them."""

import html
from typing import Any

from adapters.cards import Button, Card, Field, Form, Part, shorten

Json = dict[str, Any]

_MAX_FALLBACK = 3000
_MAX_LABEL = 75
_BUTTONS_IN_A_ROW = 5
_CONTAINERS = {"quote": "rich_text_quote", "code": "rich_text_preformatted", "diff": "rich_text_preformatted"}


def message_arguments(card: Card) -> Json:
    return {"text": escaped_text(card), "blocks": _blocks(card)}


def escaped_text(card: Card) -> str:
    """For notifications and uploads, which take markup: escaping is what stops a ping."""
    return shorten(html.escape(card.plain_text, quote=False), _MAX_FALLBACK)


def modal(form: Form, channel: str) -> Json:
    return {
        "type": "modal",
        "callback_id": form.action,
        "private_metadata": channel,
        "title": _plain(form.title),
        "submit": _plain("Save"),
        "blocks": [
            {"type": "input", "block_id": field.name, "label": _plain(field.label), "element": _input(field)}
            for field in form.fields
        ],
    }


def outcome_modal(title: str, card: Card) -> Json:
    return {"type": "modal", "title": _plain(title), "close": _plain("Done"), "blocks": _blocks(card)}


def _blocks(card: Card) -> list[Json]:
    # Rich text is shown to the letter. In mrkdwn there is no way to escape * or _.
    blocks: list[Json] = [{"type": "rich_text", "elements": [_rich_text(part)]} for part in card.parts]
    buttons = [_button(button_id, button) for button_id, button in card.buttons_by_id.items()]
    for start in range(0, len(buttons), _BUTTONS_IN_A_ROW):
        blocks.append({"type": "actions", "elements": buttons[start : start + _BUTTONS_IN_A_ROW]})
    return blocks


def _rich_text(part: Part) -> Json:
    style = {"style": {"bold": True}} if part.style == "heading" else {}
    return {
        "type": _CONTAINERS.get(part.style, "rich_text_section"),
        "elements": [{"type": "text", "text": part.text, **style}],
    }


def _button(button_id: str, button: Button) -> Json:
    style = {"style": "primary"} if button.primary else {}
    return {"type": "button", "text": _plain(shorten(button.label, _MAX_LABEL)), "action_id": button_id, **style}


def _input(field: Field) -> Json:
    if not field.choices:
        initial: Json = {"initial_value": field.value} if field.value else {}
        return {"type": "plain_text_input", "action_id": field.name, **initial}
    options = {choice: {"text": _plain(choice), "value": choice} for choice in field.choices}
    initial = {"initial_option": options[field.value]} if field.value in options else {}
    return {"type": "static_select", "action_id": field.name, "options": list(options.values()), **initial}


def _plain(text: str) -> Json:
    return {"type": "plain_text", "text": text}
