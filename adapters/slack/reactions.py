"""Slack has no typing signal for apps, so a reaction on the message being answered stands in."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from slack_sdk.web.async_client import AsyncWebClient

_REACTION = "writing_hand"
_MOMENT_SECONDS = 0.5
_log = logging.getLogger(__name__)


class TypingReactions:
    def __init__(self, client: AsyncWebClient) -> None:
        self._client = client
        self._removals: set[asyncio.Task[None]] = set()
        self._overdue: set[asyncio.Task[None]] = set()

    @asynccontextmanager
    async def shown(self, channel: str, timestamp: str | None) -> AsyncIterator[None]:
        # Slack allows fewer removals a minute than additions. Adding to a backlog would leave reactions behind.
        if timestamp is None or self._overdue:
            yield
            return
        adding = asyncio.create_task(self._call("reactions.add", channel, timestamp))
        try:
            await asyncio.wait([adding], timeout=_MOMENT_SECONDS)
            yield
        finally:
            removing = asyncio.create_task(self._remove(adding, channel, timestamp))
            _hold(removing, self._removals)
            if not (await asyncio.wait([removing], timeout=_MOMENT_SECONDS))[0]:
                _hold(removing, self._overdue)

    async def close(self) -> None:
        if self._removals:
            _, unfinished = await asyncio.wait(self._removals, timeout=_MOMENT_SECONDS)
            for removing in unfinished:
                removing.cancel()
            await asyncio.gather(*unfinished, return_exceptions=True)

    async def _remove(self, adding: asyncio.Task[None], channel: str, timestamp: str) -> None:
        await adding  # even if it failed: only its answer may have been lost
        await self._call("reactions.remove", channel, timestamp)

    async def _call(self, method: str, channel: str, timestamp: str) -> None:
        try:
            await self._client.api_call(method, params={"channel": channel, "timestamp": timestamp, "name": _REACTION})
        except Exception as error:  # whatever went wrong, the reply matters more
            _log.debug("Slack did not take %s (%s)", method, type(error).__name__)


def _hold(task: asyncio.Task[None], until_done: set[asyncio.Task[None]]) -> None:
    until_done.add(task)
    task.add_done_callback(until_done.discard)
