"""Hears Slack's socket and tells the listener."""

import asyncio
import logging
import re
import time
from collections import defaultdict
from dataclasses import replace
from typing import Any

import aiohttp
from slack_bolt.async_app import AsyncAck, AsyncApp, AsyncBoltContext, AsyncRespond
from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient

from adapters.cards import FieldError, Form, Reply, card, read_button_id
from adapters.events import Event, Invocation, MessageEdited, MessagesDeleted, Person, Place, PlaceDeleted
from adapters.platform import HELP_ACTION, Listener
from adapters.slack import attachments, messages, render
from adapters.slack.render import Json

_ANYTHING = re.compile(".*")
_NAME_LIFETIME_SECONDS = 3600
_log = logging.getLogger(__name__)


class SlackApp:
    def __init__(self, listener: Listener, client: AsyncWebClient) -> None:
        self._listener = listener
        self._client = client
        self._people: dict[str, tuple[float, Person]] = {}
        # Looking up a name takes time, in which a later event of the channel could overtake.
        self._in_order: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self.bolt = AsyncApp(client=client, request_verification_enabled=False)
        self.bolt.event("message")(self._on_message)
        self.bolt.event(re.compile("^(channel|group)_deleted$"))(self._on_channel_deleted)
        self.bolt.event(_ANYTHING)(self._on_other_event)
        self.bolt.command(_ANYTHING)(self._on_command)
        self.bolt.action(_ANYTHING)(self._on_button)
        self.bolt.view(_ANYTHING)(self._on_form)

    async def _on_message(self, event: Json, context: AsyncBoltContext) -> None:
        async with self._in_order[event["channel"]]:
            if neutral := await self._message_event(event, str(context.team_id), context.bot_user_id):
                await self._listener.on_event(neutral)

    async def _message_event(self, event: Json, space: str, bot_id: str | None) -> Event | None:
        subtype, channel = event.get("subtype"), event["channel"]
        if subtype == "message_deleted":
            return MessagesDeleted(messages.place_of(space, channel), (event["deleted_ts"],))
        message = event["message"] if subtype == "message_changed" else event
        if message.get("subtype") == "tombstone":
            return MessagesDeleted(messages.place_of(space, channel), (message["ts"],))
        if messages.why_not_human(message):
            return None
        named = {messages.author_id(message), *messages.USER_TAG.findall(message.get("text") or "")}
        people = {user: await self._person(user) for user in named}
        posted = messages.posted(message, space, channel, people, bot_id)
        posted = replace(posted, attachments=attachments.of_message(message))
        return MessageEdited(posted, messages.time_of(event["ts"])) if subtype == "message_changed" else posted

    async def _on_channel_deleted(self, event: Json, context: AsyncBoltContext) -> None:
        await self._listener.on_event(PlaceDeleted(messages.place_of(str(context.team_id), event["channel"])))

    async def _on_other_event(self) -> None:
        """Slack resends an event that no listener takes, and Bolt logs its body."""

    async def _on_command(self, ack: AsyncAck, command: Json, respond: AsyncRespond) -> None:
        await ack()
        action, markup = [*command["text"].split(maxsplit=1), "", ""][:2]
        people = {user: await self._person(user) for user in messages.USER_TAG.findall(markup)}
        reply = await self._invoke(
            action.lower() or HELP_ACTION,
            messages.place_of(command["team_id"], command["channel_id"]),
            command["user_id"],
            argument=messages.plain_text(markup, people).strip(),
            person=next(iter(people.values())) if len(people) == 1 else None,
        )
        await self._answer(reply, respond, command["trigger_id"], command["channel_id"])

    async def _on_button(self, ack: AsyncAck, body: Json, action: Json, respond: AsyncRespond) -> None:
        await ack()
        name, argument = read_button_id(action["action_id"])
        thread = body.get("message", {}).get("thread_ts")
        place = messages.place_of(body["team"]["id"], body["channel"]["id"], thread)
        reply = await self._invoke(name, place, body["user"]["id"], argument=argument)
        await self._answer(reply, respond, body["trigger_id"], place.channel)

    async def _on_form(self, ack: AsyncAck, body: Json, view: Json) -> None:
        fields = {
            name: (state.get("selected_option") or state).get("value") or ""
            for block in view["state"]["values"].values()
            for name, state in block.items()
        }
        place = messages.place_of(body["team"]["id"], view["private_metadata"])
        reply = await self._invoke(view["callback_id"], place, body["user"]["id"], fields=fields)
        if isinstance(reply, FieldError):
            await ack(response_action="errors", errors={reply.field: reply.message})
        elif isinstance(reply, Form):
            await ack(response_action="update", view=render.modal(reply, place.channel))
        else:
            await ack(response_action="update", view=render.outcome_modal(view["title"]["text"], reply))

    async def _invoke(self, action: str, place: Place, user_id: str, **details: Any) -> Reply:
        user = await self._look_up(user_id)  # never cached: an admin's role can be taken away
        is_admin = bool(user.get("is_admin") or user.get("is_owner"))
        invocation = Invocation(action, place, messages.person_of(user), is_admin, **details)
        return await self._listener.on_invocation(invocation)

    async def _answer(self, reply: Reply, respond: AsyncRespond, trigger_id: str, channel: str) -> None:
        if isinstance(reply, Form):
            try:
                await self._client.views_open(trigger_id=trigger_id, view=render.modal(reply, channel))
                return
            except SlackApiError as error:
                reply = card(f"Slack would not open the form ({error.response['error']}). Please try again.")
        elif isinstance(reply, FieldError):
            reply = card(reply.message)
        await respond(response_type="ephemeral", replace_original=False, **render.message_arguments(reply))

    async def _person(self, user_id: str) -> Person:
        expires, person = self._people.get(user_id, (0.0, None))
        if person is None or expires < time.monotonic():
            person = messages.person_of(await self._look_up(user_id))
            if person.name != user_id:
                self._people[user_id] = time.monotonic() + _NAME_LIFETIME_SECONDS, person
        return person

    async def _look_up(self, user_id: str) -> Json:
        try:
            return dict((await self._client.users_info(user=user_id))["user"])
        except (SlackApiError, aiohttp.ClientError, OSError) as error:
            _log.warning("Slack would not describe a user (%s)", type(error).__name__)
            return {"id": user_id}
