"""Keeps Slack's socket open, and tells the listener after each break in it."""

import asyncio
import json
import logging
import time

import aiohttp
from slack_bolt.adapter.socket_mode.aiohttp import AsyncSocketModeHandler

from adapters.events import Connected
from adapters.platform import AdapterError, Listener
from adapters.quiet import quiet
from adapters.slack import diagnosis
from adapters.slack.app import SlackApp
from adapters.slack.workspace import SlackWorkspace

_CONNECT_SECONDS = 15
_WATCH_SECONDS = 5
# Slack has the socket replaced every few hours, and resends what falls in between. Only a slow change is a break.
_REFRESH_SECONDS = 10
_REFRESH_REASONS = ("warning", "refresh_requested")
_log = logging.getLogger(__name__)


class SlackConnection(SlackWorkspace):
    def __init__(self, listener: Listener, bot_token: str, app_token: str, api_url: str | None = None) -> None:
        super().__init__(bot_token, app_token, api_url)
        self._listener = listener
        self._app = SlackApp(listener, self)
        self._socket: AsyncSocketModeHandler | None = None
        self._announced: aiohttp.ClientWebSocketResponse | None = None
        self._announcing = asyncio.Lock()
        self._refresh_ends = 0.0

    @property
    def is_listening(self) -> bool:
        """A new socket counts only once the listener knows of the break before it."""
        return self._announced is not None and not self._announced.closed

    async def connect(self) -> None:
        await self.connect_quietly()
        diagnosis.require_scopes(self.api)
        # Left to itself, the SDK would retry a bad token for ever.
        address = await diagnosis.socket_address(self.api, self._app_token)
        self._socket = AsyncSocketModeHandler(self._app.bolt, self._app_token)
        client = self._socket.client
        client.wss_uri = address
        client.on_message_listeners.append(self._on_frame)
        try:
            with quiet(client.logger):
                await asyncio.wait_for(client.connect(), _CONNECT_SECONDS)  # type: ignore[no-untyped-call]
        except TimeoutError as error:
            raise AdapterError("Cannot open Slack's socket. Check that the network allows WebSockets.") from error
        await self._announce()

    async def stay_connected(self) -> None:
        while self._socket:
            await asyncio.sleep(_WATCH_SECONDS)
            if not await self._socket.client.is_connected():
                # An address soon expires, and the SDK asks for another only when it has none.
                self._socket.client.wss_uri = None
                continue
            try:
                await self._announce()
            except Exception:
                _log.exception("A break in Slack's socket was not stored")

    async def close(self) -> None:
        if self._socket:
            await self._socket.client.close()  # type: ignore[no-untyped-call]
        await self._app.close()
        await super().close()

    async def _on_frame(self, frame: aiohttp.WSMessage) -> None:
        """The SDK reads no further until this returns, so no event overtakes the news of a break."""
        notice = json.loads(frame.data) if frame.data.startswith("{") else {}
        if notice.get("type") == "hello":
            await self._announce()
        elif notice.get("type") == "disconnect" and notice.get("reason") in _REFRESH_REASONS and self.is_listening:
            self._refresh_ends = time.monotonic() + _REFRESH_SECONDS

    async def _announce(self) -> None:
        async with self._announcing:
            session = self._socket.client.current_session if self._socket else None
            if session is self._announced:
                return
            if self._refresh_ends < time.monotonic():
                await self._listener.on_event(Connected(self.name, frozenset({self.identity.space})))
            self._announced, self._refresh_ends = session, 0.0
