"""Answers an interaction in time, and in private."""

import asyncio
import hashlib
import time
from dataclasses import replace

import discord

from adapters.cards import Button, Card, FieldError, Form, Pages, Part, Reply, card, pages
from adapters.discord import render
from adapters.events import Invocation
from adapters.platform import Listener

OPEN_FORM, CORRECT_FORM = "Open the form", "Correct it"
# Discord allows three seconds for a first response, and a form can only be the first.
_DEFER_AFTER_SECONDS = 1.5
_REOPEN = "@form"
_KEPT_SECONDS = 3600
_MAX_KEPT = 2000
_TOO_LARGE = 413


class Answerer:
    """Discord closes a form when it is sent, and cannot answer one form with another.

    So forms are kept in memory for an hour, and a button opens one again with what was typed.
    """

    def __init__(self, listener: Listener) -> None:
        self._listener = listener
        self._kept: dict[tuple[str, str], tuple[float, Form]] = {}

    async def answer(self, interaction: discord.Interaction, invocation: Invocation) -> None:
        is_form = interaction.type is discord.InteractionType.modal_submit
        answering = asyncio.create_task(self._reply(invocation, is_form))
        in_time, _ = await asyncio.wait([answering], timeout=_DEFER_AFTER_SECONDS)
        if not in_time:
            await interaction.response.defer(ephemeral=True, thinking=True)
        reply = await answering
        if isinstance(reply, Form):
            button = self._keep(invocation.caller.id, reply, OPEN_FORM)
            if in_time and not is_form:
                await interaction.response.send_modal(render.modal(reply))
                return
            reply = card(Part("heading", reply.title), buttons=(button,))
        for page in reply.cards if isinstance(reply, Pages) else [reply]:
            await _send(interaction, page)

    async def _reply(self, invocation: Invocation, is_form: bool) -> Card | Pages | Form:
        self._forget_old()
        user = invocation.caller.id
        if invocation.action == _REOPEN:
            kept = self._kept.get((user, invocation.argument))
            return kept[1] if kept else card("That form is no longer open. Run the command again for a new one.")
        reply: Reply = await self._listener.on_invocation(invocation)
        kept = self._kept.pop((user, _digest(invocation.action, invocation.argument)), None) if is_form else None
        if not isinstance(reply, FieldError):
            return reply
        if kept is None:  # it was opened before a restart, or long ago
            typed = [Part("code", value) for value in invocation.fields.values() if value]
            return pages(reply.message, "Nothing was saved." + " This is what you entered:" * bool(typed), *typed)
        form = kept[1]
        fields = tuple(replace(each, value=invocation.fields.get(each.name, "")) for each in form.fields)
        button = self._keep(user, replace(form, fields=fields), CORRECT_FORM)
        return card(reply.message, "Nothing was saved.", buttons=(button,))

    def _keep(self, user: str, form: Form, label: str) -> Button:
        digest = _digest(form.action, form.argument)
        self._kept.pop((user, digest), None)  # so that the oldest stays first
        self._kept[user, digest] = time.monotonic(), form
        return Button(label, _REOPEN, digest, primary=True)

    def _forget_old(self) -> None:
        while self._kept:
            oldest, (kept_at, _) = next(iter(self._kept.items()))
            if len(self._kept) < _MAX_KEPT and time.monotonic() - kept_at < _KEPT_SECONDS:
                return
            del self._kept[oldest]


def _digest(action: str, argument: str) -> str:
    """A form's own id may fill a button's, leaving no room to mark it."""
    return hashlib.sha256(f"{action}:{argument}".encode()).hexdigest()[:24]


async def _send(interaction: discord.Interaction, page: Card) -> None:
    arguments = render.message_arguments(page)
    if not interaction.response.is_done():
        if "files" not in arguments:
            await interaction.response.send_message(ephemeral=True, **arguments)
            return
        await interaction.response.defer(ephemeral=True, thinking=True)  # an upload may outlast the three seconds
    try:
        await interaction.followup.send(ephemeral=True, **arguments)
    except discord.HTTPException as error:
        if error.status != _TOO_LARGE or not page.files:
            raise
        names = ", ".join(file.name for file in page.files)
        await _send(interaction, replace(page, files=()))
        await _send(interaction, card(f"Discord refused {names} as too large. Ask whoever runs Deskmate for it."))
