"""Cards and forms as Discord takes them."""

import io
import re
from typing import Any

import discord

from adapters.cards import Card, Field, Form, Part, shorten

_MAX_CONTENT = 2000
_MAX_EMBED = 4096
_MAX_LABEL = 80
_FENCES = {"code": "```", "diff": "```diff"}
_MARKUP = re.compile(r"[\\*_~`|<\[]|^(?= *(?:[>#]|-[ #]))", re.MULTILINE)
_LINK = re.compile(r"(https?://[\w./?=&%#~:+-]+)")


def message_arguments(card: Card) -> dict[str, Any]:
    """Keyword arguments for any of discord.py's ways to send."""
    text = "\n".join(map(_markdown, card.parts))
    arguments: dict[str, Any] = (
        {"content": text, "suppress_embeds": True}
        if len(text) <= _MAX_CONTENT
        else {"embed": discord.Embed(description=shorten(text, _MAX_EMBED))}
    )
    if card.files:
        arguments["files"] = [discord.File(io.BytesIO(file.content), file.name) for file in card.files]
    if card.buttons:
        view = discord.ui.View(timeout=None)
        for button_id, button in card.buttons_by_id.items():  # the view fills rows of five
            view.add_item(
                discord.ui.Button(
                    label=shorten(button.label, _MAX_LABEL),
                    custom_id=button_id,
                    style=discord.ButtonStyle.primary if button.primary else discord.ButtonStyle.secondary,
                )
            )
        # A stopped view is not kept in memory. Presses are routed by custom_id, so they outlive a restart.
        view.stop()
        arguments["view"] = view
    return arguments


def modal(form: Form) -> discord.ui.Modal:
    dialog = discord.ui.Modal(title=form.title, custom_id=f"{form.action}:", timeout=None)
    for field in form.fields:
        dialog.add_item(discord.ui.Label(text=field.label, component=_input(field)))
    dialog.stop()
    return dialog


def _input(field: Field) -> discord.ui.Item[Any]:
    if not field.choices:
        return discord.ui.TextInput(custom_id=field.name, default=field.value or None)
    options = [discord.SelectOption(label=choice, default=choice == field.value) for choice in field.choices]
    return discord.ui.Select(custom_id=field.name, options=options)


def _markdown(part: Part) -> str:
    if part.style in _FENCES:
        unfenced = re.sub(r"`(?=``)", "`\u200b", part.text)
        return f"{_FENCES[part.style]}\n{unfenced}\n```"
    text = _escape(part.text)
    if part.style == "heading":
        return f"**{text}**"
    return "\n".join(f"> {line}" for line in text.splitlines()) if part.style == "quote" else text


def _escape(text: str) -> str:
    # Discord shows a backslash inside a link, so links (the odd pieces) are left as they are.
    pieces = _LINK.split(re.sub(r"(?m)^ +(?=[>#-])", "", text))
    pieces[::2] = [_MARKUP.sub(lambda mark: "\\" + mark[0], piece) for piece in pieces[::2]]
    return re.sub(r"@(everyone|here)", "@\u200b\\1", "".join(pieces))
