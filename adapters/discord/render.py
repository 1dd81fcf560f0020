"""Cards and forms as Discord takes them."""

import io
import re
from typing import Any

import discord

from adapters.cards import Card, Field, File, Form, Part, shorten

_MAX_CONTENT = 2000
_MAX_EMBED = 4096
_MAX_LABEL = 80
_MAX_TITLE = 45
_MAX_HINT = 100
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
    # Escaping can double the text. What is then cut off must still arrive.
    whole = [File("message.txt", card.plain_text.encode())] if len(text) > _MAX_EMBED else []
    if files := [*card.files, *whole]:
        arguments["files"] = [discord.File(io.BytesIO(file.content), file.name) for file in files]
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
    form_id = f"{form.action}:{form.argument}"
    dialog = discord.ui.Modal(title=shorten(form.title, _MAX_TITLE), custom_id=form_id, timeout=None)
    for field in form.fields:
        label, hint = shorten(field.label, _MAX_TITLE), shorten(field.hint, _MAX_HINT)
        dialog.add_item(discord.ui.Label(text=label, description=hint or None, component=_input(field)))
    dialog.stop()
    return dialog


def _input(field: Field) -> discord.ui.Item[Any]:
    name, required = field.name, field.required
    if field.kind == "file":
        return discord.ui.FileUpload(custom_id=name, required=required, min_values=int(required), max_values=1)
    if field.choices:
        options = [discord.SelectOption(label=choice, default=choice == field.value) for choice in field.choices]
        return discord.ui.Select(custom_id=name, options=options, required=required, min_values=int(required))
    style = discord.TextStyle.paragraph if field.kind == "paragraph" else discord.TextStyle.short
    return discord.ui.TextInput(custom_id=name, default=field.value or None, required=required, style=style)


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
