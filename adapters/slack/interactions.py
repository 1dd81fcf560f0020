"""Commands, buttons and forms. Slack waits three seconds for each, however long the reply takes."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any

from slack_bolt.async_app import AsyncAck, AsyncRespond
from slack_sdk.web.async_client import AsyncWebClient

from adapters.cards import FieldError, Reply, read_button_id
from adapters.events import Invocation
from adapters.platform import HELP_ACTION, Listener
from adapters.slack import messages, modals, render
from adapters.slack.api import Json
from adapters.slack.people import People, is_admin
from adapters.slack.replies import Caller
from adapters.slack.work import Work

# Nothing orders an acknowledgement and a later call, and the note to wait must not land on top of the answer.
_SETTLING_SECONDS = 1.0


class Interactions:
    def __init__(self, listener: Listener, client: AsyncWebClient, people: People, work: Work) -> None:
        self._listener, self._client, self._people, self._work = listener, client, people, work
        self._waiting: set[str] = set()
        """The open modals that say an answer is coming."""

    async def on_command(self, ack: AsyncAck, command: Json, respond: AsyncRespond) -> None:
        await ack()
        caller = Caller(self._client, command["user_id"], messages.place_of(command["team_id"], command["channel_id"]))
        action, markup = [*command["text"].split(maxsplit=1), "", ""][:2]
        people = await self._people.named(messages.USER_TAG.findall(markup))
        replying = self._invoke(
            caller,
            action.lower() or HELP_ACTION,
            argument=messages.plain_text(markup, people).strip(),
            person=next(iter(people.values())) if len(people) == 1 else None,
        )
        await self._answer_in_conversation(caller, replying, respond, command["trigger_id"])

    async def on_button(self, ack: AsyncAck, body: Json, action: Json, respond: AsyncRespond) -> None:
        await ack()
        address = action.get("value") or f"{body['channel']['id']}/{body.get('message', {}).get('thread_ts') or ''}"
        caller = Caller(self._client, body["user"]["id"], render.place_at(body["team"]["id"], address))
        name, argument = read_button_id(action["action_id"])
        replying = self._invoke(caller, name, argument=argument)
        if view := body.get("view"):
            is_open = await self._work.is_quick(replying) or await self._wait_in_modal(
                caller, view, replying, lambda note: caller.update_modal(view["id"], note)
            )
            await self._answer_in_modal(caller, view, await replying, is_open=is_open)
        else:
            await self._answer_in_conversation(caller, replying, respond, body["trigger_id"])

    async def on_form(self, ack: AsyncAck, body: Json, view: Json) -> None:
        caller = Caller(self._client, body["user"]["id"], render.place_at(body["team"]["id"], view["private_metadata"]))
        name, argument = read_button_id(view["callback_id"])
        replying = self._invoke(caller, name, argument=argument, fields=modals.fields(view), files=modals.files(view))

        async def acknowledge_with(note: Json) -> None:
            await ack(response_action="update", view=note)
            await asyncio.sleep(_SETTLING_SECONDS)

        if not await self._work.is_quick(replying):
            is_open = await self._wait_in_modal(caller, view, replying, acknowledge_with)
            await self._answer_in_modal(caller, view, await replying, is_open=is_open)
        elif isinstance(reply := await replying, FieldError) and (block := modals.block_of(view, reply.field)):
            await ack(response_action="errors", errors={block: reply.message})
        else:
            await ack(response_action="update", view=caller.modal_after(view, reply))

    async def on_modal_closed(self, ack: AsyncAck, view: Json) -> None:
        self._waiting.discard(view["id"])
        await ack()

    def _invoke(self, caller: Caller, action: str, **details: Any) -> asyncio.Task[Reply]:
        async def invoke() -> Reply:
            user = await self._people.look_up(caller.user)  # never cached: an admin's role can be taken away
            invocation = Invocation(action, caller.origin, messages.person_of(user), is_admin(user), **details)
            return await caller.ready(await self._listener.on_invocation(invocation))

        return self._work.start(invoke())

    async def _answer_in_conversation(
        self, caller: Caller, replying: asyncio.Task[Reply], respond: AsyncRespond, trigger_id: str
    ) -> None:
        # Not as soon as elsewhere: until the trigger expires, the reply may be a form that cannot wait for the note.
        if not await self._work.is_quick(replying, leeway=2):
            await caller.whisper(modals.WORKING, respond)
        await caller.show_in_conversation(await replying, respond, trigger_id)

    async def _wait_in_modal(
        self,
        caller: Caller,
        view: Json,
        replying: asyncio.Task[Reply],
        show: Callable[[Json], Coroutine[None, None, object]],
    ) -> bool:
        """Whether the modal is still open once the reply is there."""
        self._waiting.add(view["id"])
        try:
            await show(modals.waiting(view["title"], caller.origin))
            await replying
            return view["id"] in self._waiting
        finally:
            self._waiting.discard(view["id"])

    async def _answer_in_modal(self, caller: Caller, view: Json, reply: Reply, *, is_open: bool) -> None:
        if not (is_open and await caller.update_modal(view["id"], caller.modal_after(view, reply))):
            await caller.show_in_inbox(reply)
