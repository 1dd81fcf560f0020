"""Forms, and what follows them, as Slack's modals."""

import secrets
from collections.abc import Sequence

from adapters.cards import Card, Field, FieldError, Form, Part, card
from adapters.events import Attachment, Place
from adapters.slack import attachments, render
from adapters.slack.api import Json

WORKING = card("Working on it…")


def of_form(form: Form, origin: Place) -> Json:
    # Where one form follows another, Slack keeps what was typed in any block with the same id.
    edition = secrets.token_hex(4)
    return {
        "type": "modal",
        "callback_id": f"{form.action}:{form.argument}",
        "private_metadata": render.address_of(origin),
        "title": render.plain(form.title),
        "submit": render.plain("Submit"),
        "blocks": [_input_block(field, f"{field.name} {edition}") for field in form.fields],
    }


def of_cards(title: Json, cards: Sequence[Card], origin: Place) -> Json:
    blocks = [block for page in cards for block in ({"type": "divider"}, *render.blocks(page, origin))]
    return {"type": "modal", "title": title, "close": render.plain("Close"), "blocks": blocks[1:]}


def waiting(title: Json, origin: Place) -> Json:
    note = card(*WORKING.parts, "If you close this, I'll send you the answer as a direct message.")
    return of_cards(title, [note], origin) | {"callback_id": "waiting", "notify_on_close": True}


def fields(view: Json) -> dict[str, str]:
    entries = _entries(view).items()
    return {name: _text(entry) for name, entry in entries if entry["type"] != "file_input"}


def files(view: Json) -> dict[str, Attachment]:
    return {
        name: attachments.of_file(entry["files"][0]) for name, entry in _entries(view).items() if entry.get("files")
    }


def block_of(view: Json, field: str) -> str | None:
    return next((block_id for block_id, block in view["state"]["values"].items() if field in block), None)


def reopened(view: Json, error: FieldError) -> Json:
    """A sent form as it was filled in, under an error that came too late for Slack to show beside its field."""
    typed = fields(view)
    inputs = [
        block | {"element": _holding(block["element"], typed.get(block["element"]["action_id"], ""))}
        for block in view["blocks"]
        if block["type"] == "input"
    ]
    kept = {key: view[key] for key in ("type", "callback_id", "private_metadata", "title", "submit")}
    return kept | {"blocks": [*render.blocks(card(Part("heading", error.message))), *inputs]}


def _entries(view: Json) -> dict[str, Json]:
    return {name: entry for block in view["state"]["values"].values() for name, entry in block.items()}


def _text(entry: Json) -> str:
    return str((entry.get("selected_option") or entry).get("value") or "")


def _input_block(field: Field, block_id: str) -> Json:
    return {
        "type": "input",
        "block_id": block_id,
        "label": render.plain(field.label),
        "optional": not field.required,
        "element": {"action_id": field.name, **_element(field)},
        **({"hint": render.plain(field.hint)} if field.hint else {}),
    }


def _element(field: Field) -> Json:
    if field.kind == "file":
        return {"type": "file_input", "max_files": 1}
    if field.choices:
        options = [{"text": render.label(choice), "value": choice} for choice in field.choices]
        return _holding({"type": "static_select", "options": options}, field.value)
    return _holding({"type": "plain_text_input", "multiline": field.kind == "paragraph"}, field.value)


def _holding(element: Json, value: str) -> Json:
    empty = {key: each for key, each in element.items() if not key.startswith("initial_")}
    if "options" in element:
        chosen = [option for option in element["options"] if option["value"] == value]
        return empty | {"initial_option": chosen[0]} if chosen else empty
    return empty | {"initial_value": value} if value else empty
