"""Hears Slack's socket and tells the listener."""

import asyncio
import logging
import re
from collections import defaultdict
from collections.abc import Awaitable, Callable

from slack_bolt import BoltResponse
from slack_bolt.async_app import AsyncApp
from slack_bolt.authorization import AuthorizeResult
from slack_sdk.web.async_client import AsyncWebClient

from adapters.events import BotRemoved, Event, MessageEdited, MessagesDeleted, PlaceDeleted
from adapters.platform import Listener
from adapters.slack import messages
from adapters.slack.api import Json
from adapters.slack.interactions import Interactions
from adapters.slack.work import Work
from adapters.slack.workspace import SlackWorkspace

_ANYTHING = re.compile(".*")
_log = logging.getLogger(__name__)


class SlackApp:
    def __init__(self, listener: Listener, workspace: SlackWorkspace) -> None:
        self._listener, self._workspace = listener, workspace
        self._work = Work()
        # Looking up a name takes time, in which a later event of the channel could overtake.
        self._in_order: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        client = workspace.api.client

        async def authorize() -> AuthorizeResult:
            identity = workspace.identity
            return AuthorizeResult(enterprise_id=None, team_id=identity.space, bot_user_id=identity.bot_user)

        # Given the token, Bolt would check it again on the first event, and drop the event if that call failed.
        tokenless = AsyncWebClient(base_url=client.base_url)
        self.bolt = AsyncApp(client=tokenless, authorize=authorize, request_verification_enabled=False)
        self.bolt.use(self._take_events)
        interactions = Interactions(listener, client, workspace.people, self._work)
        self.bolt.command(_ANYTHING)(interactions.on_command)
        self.bolt.action(_ANYTHING)(interactions.on_button)
        self.bolt.view_submission(_ANYTHING)(interactions.on_form)
        self.bolt.view_closed(_ANYTHING)(interactions.on_modal_closed)

    async def close(self) -> None:
        await self._work.close()

    async def _take_events(self, body: Json, next_: Callable[[], Awaitable[None]]) -> BoltResponse | None:
        """Middleware, since Bolt acknowledges an event before any listener runs. Slack resends one that is not."""
        if "event" not in body:
            await next_()
            return None
        telling = self._work.start(self._tell(body["event"]))
        failed = await self._work.is_quick(telling) and not telling.result()
        return BoltResponse(status=500 if failed else 200)

    async def _tell(self, event: Json) -> bool:
        try:
            async with self._in_order[str(event.get("channel"))]:
                neutral = await self._neutral(event)
            if neutral:
                await self._listener.on_event(neutral)
        except Exception:
            _log.exception("An event from Slack was not stored")
            return False
        return True

    async def _neutral(self, event: Json) -> Event | None:
        space = self._workspace.identity.space
        match event["type"]:
            case "message":
                return await self._message_event(event, space)
            case "channel_deleted" | "group_deleted":
                return PlaceDeleted(messages.place_of(space, event["channel"]))
            case "app_uninstalled":  # not tokens_revoked, which also follows the mere change of a token
                return BotRemoved(messages.PLATFORM, space)
        return None

    async def _message_event(self, event: Json, space: str) -> Event | None:
        subtype, channel = event.get("subtype"), event["channel"]
        if subtype == "message_deleted":
            return MessagesDeleted(messages.place_of(space, channel), (event["deleted_ts"],))
        message = event["message"] if subtype == "message_changed" else event
        if message.get("subtype") == "tombstone":
            return MessagesDeleted(messages.place_of(space, channel), (message["ts"],))
        if messages.why_not_human(message):
            return None
        posted = await self._workspace.posted(message, channel)
        return MessageEdited(posted, messages.time_of(event["ts"])) if subtype == "message_changed" else posted
