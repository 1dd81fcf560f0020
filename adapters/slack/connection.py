"""Connects to Slack and sends to it."""

import asyncio
import json
from collections.abc import Iterator
from contextlib import AbstractAsyncContextManager, contextmanager
from pathlib import Path

import aiohttp
from slack_bolt.adapter.socket_mode.aiohttp import AsyncSocketModeHandler
from slack_sdk.errors import SlackApiError, SlackRequestError
from slack_sdk.http_retry.builtin_async_handlers import AsyncRateLimitErrorRetryHandler
from slack_sdk.web.async_client import AsyncWebClient

from adapters.cards import Card
from adapters.events import Attachment, Place
from adapters.platform import AdapterError, Failure, Listener, Names, Undelivered
from adapters.quiet import quiet
from adapters.slack import attachments, messages, render
from adapters.slack.app import SlackApp
from adapters.slack.reactions import TypingReactions

MANIFEST = Path(__file__).parent / "manifest.json"
_CONNECT_SECONDS = 15
_WATCH_SECONDS = 5
_FAILURES = {
    "cannot_dm_bot": Failure.INBOX_CLOSED,
    "messages_tab_disabled": Failure.INBOX_CLOSED,
    "user_disabled": Failure.INBOX_CLOSED,
    "user_not_found": Failure.INBOX_CLOSED,
    "user_not_visible": Failure.INBOX_CLOSED,
    "ratelimited": Failure.BUSY,
    "rate_limited": Failure.BUSY,
    "service_unavailable": Failure.BUSY,
    "fatal_error": Failure.IN_DOUBT,
    "internal_error": Failure.IN_DOUBT,
    "request_timeout": Failure.IN_DOUBT,
}


class SlackConnection:
    name = messages.PLATFORM

    def __init__(self, listener: Listener, bot_token: str, app_token: str, api_url: str | None = None) -> None:
        self._client = AsyncWebClient(
            bot_token,
            base_url=api_url or AsyncWebClient.BASE_URL,
            # Not the default handlers: they repeat a post whose answer was lost.
            retry_handlers=[AsyncRateLimitErrorRetryHandler(max_retry_count=2)],
        )
        self._app = SlackApp(listener, self._client)
        self._typing = TypingReactions(self._client)
        self._app_token = app_token
        self._socket: AsyncSocketModeHandler | None = None
        self._workspace = ""

    async def connect(self) -> None:
        with _as_adapter_error("DESKMATE_SLACK_BOT_TOKEN", "the xoxb- token under OAuth & Permissions"):
            identity = await self._client.auth_test()
        self._workspace = identity["team"]
        _require_scopes({name.lower(): value for name, value in identity.headers.items()})
        self._socket = AsyncSocketModeHandler(self._app.bolt, self._app_token)
        # Left to itself, the SDK would retry a bad token for ever.
        with _as_adapter_error("DESKMATE_SLACK_APP_TOKEN", "an xapp- token with connections:write"):
            address = await self._client.apps_connections_open(app_token=self._app_token)
        self._socket.client.wss_uri = address["url"]
        try:
            with quiet(self._socket.client.logger):
                await asyncio.wait_for(self._socket.client.connect(), _CONNECT_SECONDS)  # type: ignore[no-untyped-call]
        except TimeoutError as error:
            raise AdapterError("Cannot open Slack's socket. Check that the network allows WebSockets.") from error

    async def stay_connected(self) -> None:
        while self._socket:
            await asyncio.sleep(_WATCH_SECONDS)
            if not await self._socket.client.is_connected():
                # An address soon expires, and the SDK asks for another only when it has none.
                self._socket.client.wss_uri = None

    async def close(self) -> None:
        await self._typing.close()
        if self._socket:
            await self._socket.client.close()  # type: ignore[no-untyped-call]

    async def send(self, place: Place, card: Card, key: str) -> str:
        with _as_undelivered():
            if card.files:
                uploaded = await self._client.files_upload_v2(
                    channel=place.channel,
                    thread_ts=place.thread,
                    initial_comment=render.escaped_text(card),
                    file_uploads=[{"filename": file.name, "file": file.content} for file in card.files],
                )
                return str(uploaded["files"][0]["id"])
            sent = await self._client.chat_postMessage(
                channel=place.channel,
                thread_ts=place.thread,
                unfurl_links=False,
                unfurl_media=False,
                **render.message_arguments(card),
            )
            return str(sent["ts"])

    async def open_inbox(self, space: str, user: str) -> Place:
        with _as_undelivered():
            opened = await self._client.conversations_open(users=user)
        return messages.place_of(space, opened["channel"]["id"])

    async def check_channel(self, place: Place) -> Names:
        try:
            channel = (await self._client.conversations_info(channel=place.channel))["channel"]
        except SlackApiError as error:
            # To a bot that is not in it, a private channel does not exist.
            if _code(error) != "channel_not_found":
                raise AdapterError(
                    f"Slack would not show me this conversation ({_code(error)}). Run this in a channel."
                ) from error
            channel = {}
        if not channel.get("is_member"):
            raise AdapterError("I am not in this channel. Type /invite @Deskmate here, then run this again.")
        return Names(self._workspace, channel["name"])

    async def download(self, attachment: Attachment, limit: int) -> bytes:
        return await attachments.download(self._client, attachment, limit)

    def typing(self, place: Place, message_id: str | None = None) -> AbstractAsyncContextManager[None]:
        return self._typing.shown(place.channel, message_id)


def _require_scopes(headers: dict[str, str]) -> None:
    if "x-oauth-scopes" not in headers:  # a proxy may drop it
        return
    granted = {scope.strip() for scope in headers["x-oauth-scopes"].split(",")}
    needed = json.loads(MANIFEST.read_bytes())["oauth_config"]["scopes"]["bot"]
    if missing := [scope for scope in needed if scope not in granted]:
        raise AdapterError(
            f"The Slack app lacks these scopes: {', '.join(missing)}. "
            "Add them under OAuth & Permissions and reinstall the app."
        )


def _code(error: SlackApiError) -> str:
    data = getattr(error.response, "data", None)
    return str(data.get("error") or "internal_error") if isinstance(data, dict) else "internal_error"


@contextmanager
def _as_undelivered() -> Iterator[None]:
    try:
        yield
    except SlackApiError as error:
        raise Undelivered(_FAILURES.get(_code(error), Failure.REFUSED), f"Slack: {_code(error)}") from error
    except (aiohttp.ClientConnectorError, SlackRequestError) as error:
        raise Undelivered(Failure.BUSY, type(error).__name__) from error
    except (aiohttp.ClientError, OSError) as error:
        raise Undelivered(Failure.IN_DOUBT, type(error).__name__) from error


@contextmanager
def _as_adapter_error(setting: str, wanted: str) -> Iterator[None]:
    try:
        yield
    except SlackApiError as error:
        raise AdapterError(
            f"Slack refused {setting} ({_code(error)}). Set it to {wanted}, from the app's settings."
        ) from error
    except (aiohttp.ClientError, OSError) as error:
        raise AdapterError(
            f"Cannot connect to Slack ({error}). Check the network and DESKMATE_SLACK_API_URL."
        ) from error
