"""Shows a reply to its caller alone: in the conversation, in their modal, or failing those in their inbox."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace

from slack_bolt.async_app import AsyncRespond
from slack_sdk.web.async_client import AsyncWebClient

from adapters.cards import Card, FieldError, Form, Pages, Part, Reply, card
from adapters.events import Place
from adapters.platform import Undelivered
from adapters.slack import modals, render, sending
from adapters.slack.api import Json

_FORM_NOT_SHOWN = card("Slack would not open the form in time. Please try again.")
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Caller:
    client: AsyncWebClient
    user: str
    origin: Place
    """Where the command or the first button was used."""

    async def ready(self, reply: Reply) -> Reply:
        """Neither an ephemeral message nor a modal can hold a file, so those go ahead to the inbox."""
        if isinstance(reply, Card | Pages):
            return Pages(tuple([await self._without_files(page) for page in _cards(reply)]))
        return reply

    async def show_in_conversation(self, reply: Reply, respond: AsyncRespond, trigger_id: str) -> None:
        if isinstance(reply, Form):
            try:
                with sending.as_undelivered():
                    await self.client.views_open(trigger_id=trigger_id, view=modals.of_form(reply, self.origin))
                return
            except Undelivered as error:
                _log.warning("A form was not opened: %s", error)
        cards = _cards(reply)
        for number, page in enumerate(cards):
            if not await self.whisper(page, respond):
                await self.show_in_inbox(Pages(cards[number:]))
                return

    async def whisper(self, page: Card, respond: AsyncRespond) -> bool:
        arguments = render.message_arguments(page, self.origin)
        try:
            with sending.as_undelivered():
                answer = await respond(response_type="ephemeral", replace_original=False, **arguments)
        except Undelivered:
            return False
        return answer.status_code == 200

    def modal_after(self, view: Json, reply: Reply) -> Json:
        if isinstance(reply, Form):
            return modals.of_form(reply, self.origin)
        if isinstance(reply, FieldError) and modals.block_of(view, reply.field):
            return modals.reopened(view, reply)
        return modals.of_cards(view["title"], _cards(reply), self.origin)

    async def update_modal(self, view_id: str, modal: Json) -> bool:
        try:
            with sending.as_undelivered():
                await self.client.views_update(view_id=view_id, view=modal)
        except Undelivered as error:
            _log.info("A modal was not updated: %s", error)
            return False
        return True

    async def show_in_inbox(self, reply: Reply) -> None:
        try:
            await self._send(_cards(reply))
        except Undelivered as error:
            _log.warning("A reply was not delivered: %s", error)

    async def _without_files(self, page: Card) -> Card:
        if not page.files:
            return page
        names = ", ".join(file.name for file in page.files)
        try:
            await self._send([page])
            note = f"I sent {names} to you in a direct message."
        except Undelivered as error:
            _log.warning("A reply's files were not delivered: %s", error)
            note = (
                f"I could not send {names} to you in a direct message: {error}. "
                "Try again, and if it goes on, ask an admin whether the workspace lets this app upload files."
            )
        return replace(page, parts=(*page.parts, Part("text", note)), files=())

    async def _send(self, cards: Sequence[Card]) -> None:
        inbox = await sending.open_inbox(self.client, str(self.origin.space), self.user)
        for page in cards:
            await sending.send(self.client, inbox, page, self.origin)


def _cards(reply: Reply) -> tuple[Card, ...]:
    match reply:
        case Pages():
            return reply.cards
        case FieldError():
            return (card(reply.message),)
        case Form():
            return (_FORM_NOT_SHOWN,)
    return (reply,)
