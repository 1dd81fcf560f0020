"""Follows the gateway's shards, and says when events flow on all of them."""

import asyncio
import time
from typing import Any

import discord
import yarl

from adapters.discord import incoming
from adapters.discord.permissions import INTENTS
from adapters.events import Connected, Event
from adapters.platform import AdapterError, Listener

_SECONDS_BETWEEN_SESSIONS = 5
_SECONDS_TO_DRAIN = 3


class Shards(discord.AutoShardedClient):
    """`on_ready` is of no use: it does not come again after a break on one shard."""

    def __init__(self, listener: Listener) -> None:
        super().__init__(intents=INTENTS, allowed_mentions=discord.AllowedMentions.none(), max_messages=None)
        self._listener = listener
        self.listening = asyncio.Event()
        self._up: set[int] = set()
        self._breaks = 0
        self._out_of_order: set[int] = set()
        self._before_break: dict[int, list[discord.Guild]] = {}
        self._sessions_at_once = 1
        self._next_session: dict[int, float] = {}
        self._at_work: set[asyncio.Task[Any]] = set()

    async def drain(self) -> None:
        """Stops listening, and lets what was heard be stored and answered. The store closes next."""
        await asyncio.gather(*(shard.disconnect() for shard in self.shards.values()), return_exceptions=True)
        if self._at_work:
            _, unfinished = await asyncio.wait(self._at_work, timeout=_SECONDS_TO_DRAIN)
            for task in unfinished:
                task.cancel()
            await asyncio.gather(*unfinished, return_exceptions=True)

    def _finish_before_closing(self) -> None:
        """discord.py gives each event a task of its own, and forgets it."""
        if task := asyncio.current_task():
            self._at_work.add(task)
            task.add_done_callback(self._at_work.discard)

    async def _tell(self, event: Event) -> None:
        self._finish_before_closing()
        await self._listener.on_event(event)

    async def launch_shards(self) -> None:
        # Left to ask by itself, discord.py would take the answer's address over DESKMATE_DISCORD_GATEWAY_URL.
        self.shard_count, _, limits = await self.http.get_bot_gateway()
        self._sessions_at_once = limits["max_concurrency"]
        await super().launch_shards()

    async def launch_shard(self, gateway: yarl.URL, shard_id: int, *, initial: bool = False) -> None:
        if shard_id == 0 and not initial:  # the second attempt, and discord.py would go on for ever
            raise AdapterError("Cannot open Discord's gateway. Check the network and DESKMATE_DISCORD_GATEWAY_URL.")
        await super().launch_shard(gateway, shard_id, initial=initial)

    async def before_identify_hook(self, shard_id: int | None, *, initial: bool = False) -> None:
        """Waits only as long as Discord asks. discord.py would wait five seconds each time."""
        lane = (shard_id or 0) % self._sessions_at_once
        await asyncio.sleep(max(self._next_session.get(lane, 0) - time.monotonic(), 0))
        self._next_session[lane] = time.monotonic() + _SECONDS_BETWEEN_SESSIONS

    async def on_shard_disconnect(self, shard_id: int) -> None:
        self._breaks += 1
        self._up.discard(shard_id)
        self.listening.clear()
        self._before_break[shard_id] = [guild for guild in self.guilds if guild.shard_id == shard_id]

    async def on_shard_connect(self, shard_id: int) -> None:
        """A new session replaces each server that it lists. discord.py would keep one that was lost in the break."""
        for guild in self._before_break.pop(shard_id, []):
            if self.get_guild(guild.id) is guild:
                self._connection._remove_guild(guild)

    async def on_shard_ready(self, shard_id: int) -> None:
        self._out_of_order = {guild.id for guild in self.guilds if guild.unavailable}
        if not self.shards[shard_id].is_closed():  # it comes two seconds late, by when the socket may have broken
            await self.on_shard_resumed(shard_id)

    async def on_shard_resumed(self, shard_id: int) -> None:
        self._up.add(shard_id)
        await self._listen()

    async def on_guild_unavailable(self, guild: discord.Guild) -> None:
        self._out_of_order.add(guild.id)

    async def on_guild_available(self, guild: discord.Guild) -> None:
        if guild.id in self._out_of_order:
            self._out_of_order.remove(guild.id)
            await self._listen()

    async def _listen(self) -> None:
        """The listener learns of a break before `listening` says that it is over."""
        if len(self._up) != self.shard_count:  # the servers of a missing shard would look lost
            return
        breaks = self._breaks
        try:
            await self._tell(Connected(incoming.PLATFORM, frozenset(str(each.id) for each in self.guilds)))
        finally:
            if breaks == self._breaks:
                self.listening.set()
