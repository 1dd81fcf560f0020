"""Connects to Discord and sends to it."""

import asyncio
import hashlib
import logging
from collections.abc import AsyncIterator, Collection, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from datetime import datetime

import discord
import yarl

from adapters import downloads
from adapters.cards import Card
from adapters.discord import access, channels, first_run, history, incoming, render
from adapters.discord.client import Client
from adapters.discord.errors import as_undelivered, trying_to, while_connecting
from adapters.discord.permissions import TO_WORK
from adapters.discord.servers import Server
from adapters.events import Attachment, MessageEdited, MessagePosted, Person, Place
from adapters.platform import Channel, Finding, Listener, Names, Readers, Undelivered
from adapters.quiet import quiet

_GRANT = "Check that my role has {}, under Server Settings, Roles, then run this again."
_THREAD_EXISTS_CODE = 160004


class DiscordConnection:
    name = incoming.PLATFORM
    finds_by_email = False

    def __init__(
        self, listener: Listener, token: str, api_url: str | None = None, gateway_url: str | None = None
    ) -> None:
        first_run.use_api(api_url)
        if gateway_url:
            discord.gateway.DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(gateway_url)
        self.client = Client(listener)
        self._token = token
        self._gateway: asyncio.Task[None] | None = None
        self._creating = asyncio.Lock()

    @property
    def is_listening(self) -> bool:
        return self.client.listening.is_set() and not self.client.is_closed()

    async def connect_quietly(self) -> None:
        """Logs in for REST alone: no gateway session and no change to the commands. Raises `AdapterError`."""
        self.client.syncs_commands = False
        with while_connecting():
            await self.client.login(self._token)

    async def connect(self) -> None:
        with while_connecting(), quiet(logging.getLogger("discord.shard")):
            await self.client.login(self._token)
            self._gateway = asyncio.create_task(self.client.connect())
            ready = asyncio.create_task(self.client.listening.wait())
            try:
                await asyncio.wait([self._gateway, ready], return_when=asyncio.FIRST_COMPLETED)
            finally:
                ready.cancel()
            if self._gateway.done():
                self._gateway.result()

    async def stay_connected(self) -> None:
        if self._gateway:
            with while_connecting():
                await asyncio.shield(self._gateway)

    async def close(self) -> None:
        if self._gateway:
            self._gateway.cancel()
        # A sharded client cannot be closed before it has begun to log in.
        if isinstance(self.client.loop, asyncio.AbstractEventLoop):
            await self.client.drain()
            await self.client.close()

    async def send(self, place: Place, card: Card, key: str) -> str:
        # Discord drops a repeat of the same nonce within a few minutes.
        nonce = hashlib.sha256(key.encode()).hexdigest()[:25]
        with as_undelivered():
            destination = await self._destination(place)
            return str((await destination.send(nonce=nonce, **render.message_arguments(card))).id)

    async def find_sent(
        self, place: Place, card: Card, key: str, since: datetime, others: Collection[str]
    ) -> str | None:
        with trying_to("read that channel's history"):
            return await history.find_own(self.client, place, render.message_arguments(card), since, others)

    async def open_inbox(self, space: str, user: str) -> Place:
        with as_undelivered():
            inbox = await self.client.create_dm(discord.Object(int(user)))
        return Place(self.name, None, str(inbox.id), direct=True)

    async def check_channel(self, place: Place) -> Names:
        with trying_to("look at that channel"):
            server = await Server.find(self.client, place.space)
            channel = await server.channel(place, fresh=False)
        server.require(TO_WORK, channel)
        return Names(server.guild.name, channel.name)

    async def download(self, attachment: Attachment, limit: int) -> bytes:
        # Not discord.py's own reader, which has no limit on size. The address is signed, and needs no token.
        return await downloads.fetch(attachment, limit)

    @asynccontextmanager
    async def typing(self, place: Place, message_id: str | None = None) -> AsyncIterator[None]:
        async with AsyncExitStack() as stack:
            with suppress(Undelivered), as_undelivered():
                await stack.enter_async_context((await self._destination(place)).typing())
            yield

    async def history(self, place: Place, since: datetime) -> AsyncIterator[MessagePosted | MessageEdited]:
        with trying_to("read that channel's history", _GRANT.format("Read Message History")):
            async for event in history.read(self.client, place, since):
                yield event

    async def space_name(self, space: str) -> str:
        with trying_to("look at the server"):
            return (await Server.find(self.client, space)).guild.name

    async def people_by_email(self, space: str) -> Mapping[str, Person]:
        return {}

    async def channels(self, space: str) -> Sequence[Channel]:
        with trying_to("list the channels"):
            return await channels.visible(await Server.find(self.client, space))

    def channel_name(self, title: str) -> str:
        return channels.name_for(title)

    async def create_channel(self, space: str, name: str) -> Channel:
        # One at a time, or two could each open the next category.
        async with self._creating:
            with trying_to(f"create #{self.channel_name(name)}", _GRANT.format("Manage Channels and Manage Roles")):
                return await channels.create(await Server.find(self.client, space), name)

    async def set_access(self, place: Place, user: str, *, allowed: bool) -> None:
        with trying_to("change who can read a channel", _GRANT.format("Manage Roles")):
            server = await Server.find(self.client, place.space)
            await (access.let_in if allowed else access.take_out)(server, await server.channel(place), int(user))

    async def readers(self, place: Place) -> Readers:
        with trying_to("see who can read that channel"):
            server = await Server.find(self.client, place.space)
            return await access.readers(server, await server.channel(place))

    async def diagnose(self, space: str) -> Sequence[Finding]:
        return await first_run.diagnose(self.client, space)

    async def _destination(self, place: Place) -> discord.PartialMessageable:
        if place.thread and not self.client.get_channel(int(place.thread)):
            try:
                await self.client.fetch_channel(int(place.thread))
            except discord.NotFound:
                await self._open_thread(place.channel, place.thread)
        return self.client.get_partial_messageable(int(place.thread or place.channel))

    async def _open_thread(self, channel: str, message_id: str) -> None:
        try:
            await self.client.http.start_thread_with_message(
                channel, message_id, name="Pairing with Deskmate", auto_archive_duration=1440
            )
        except discord.HTTPException as error:
            if error.code != _THREAD_EXISTS_CODE:  # a student opened it meanwhile, or an attempt whose answer was lost
                raise
