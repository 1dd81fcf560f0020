"""Connects to Discord and sends to it."""

import asyncio
import hashlib
import logging
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, suppress

import aiohttp
import discord
import yarl

from adapters import downloads
from adapters.cards import Card
from adapters.discord import incoming, render
from adapters.discord.client import Client
from adapters.events import Attachment, Place
from adapters.platform import AdapterError, Failure, Listener, Names, Undelivered
from adapters.quiet import quiet

_INBOX_CLOSED_CODES = (50007, 50278)
_OPENED_TOO_FAST_CODE = 40003
_PERMISSIONS = {
    "view_channel": "View Channel",
    "send_messages": "Send Messages",
    "embed_links": "Embed Links",
    "attach_files": "Attach Files",
    "read_message_history": "Read Message History",
    "create_public_threads": "Create Public Threads",
    "send_messages_in_threads": "Send Messages in Threads",
}


class DiscordConnection:
    name = incoming.PLATFORM

    def __init__(
        self, listener: Listener, token: str, api_url: str | None = None, gateway_url: str | None = None
    ) -> None:
        # discord.py takes its addresses from class attributes only.
        if api_url:
            discord.http.Route.BASE = api_url.rstrip("/")
        if gateway_url:
            discord.gateway.DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(gateway_url)
        self.client = Client(listener)
        self._token = token
        self._gateway: asyncio.Task[None] | None = None

    async def connect(self) -> None:
        with _as_adapter_error(), quiet(logging.getLogger("discord.client")):
            await self.client.login(self._token)
            self._gateway = asyncio.create_task(self.client.connect())
            ready = asyncio.create_task(self.client.wait_until_ready())
            await asyncio.wait([self._gateway, ready], return_when=asyncio.FIRST_COMPLETED)
            ready.cancel()
            if self._gateway.done() and self.client.ws is None:  # discord.py trips over this case itself
                raise AdapterError(
                    "Cannot open Discord's gateway. Check the network and DESKMATE_DISCORD_GATEWAY_URL."
                ) from self._gateway.exception()
            if self._gateway.done():
                self._gateway.result()

    async def stay_connected(self) -> None:
        if self._gateway:
            with _as_adapter_error():
                await asyncio.shield(self._gateway)

    async def close(self) -> None:
        await self.client.close()
        if self._gateway:
            self._gateway.cancel()

    async def send(self, place: Place, card: Card, key: str) -> str:
        # Discord drops a repeat of the same nonce within a few minutes.
        nonce = hashlib.sha256(key.encode()).hexdigest()[:25]
        with _as_undelivered():
            destination = await self._destination(place)
            return str((await destination.send(nonce=nonce, **render.message_arguments(card))).id)

    async def open_inbox(self, space: str, user: str) -> Place:
        with _as_undelivered():
            inbox = await self.client.create_dm(discord.Object(int(user)))
        return Place(self.name, None, str(inbox.id), direct=True)

    async def check_channel(self, place: Place) -> Names:
        channel = self.client.get_channel(int(place.channel))
        if not isinstance(channel, discord.TextChannel):
            raise AdapterError("I can only work in a text channel that I can see. Run this in one.")
        held = channel.permissions_for(channel.guild.me)
        if missing := [name for flag, name in _PERMISSIONS.items() if not getattr(held, flag)]:
            raise AdapterError(
                f"I lack these permissions in #{channel.name}: {', '.join(missing)}. "
                "Grant them under Edit Channel, Permissions, then run this again."
            )
        return Names(channel.guild.name, channel.name)

    async def download(self, attachment: Attachment, limit: int) -> bytes:
        # Not discord.py's own reader, which has no limit on size. The address is signed, and needs no token.
        return await downloads.fetch(attachment, limit)

    @asynccontextmanager
    async def typing(self, place: Place, message_id: str | None = None) -> AsyncIterator[None]:
        async with AsyncExitStack() as stack:
            with suppress(Undelivered), _as_undelivered():
                await stack.enter_async_context((await self._destination(place)).typing())
            yield

    async def _destination(self, place: Place) -> discord.PartialMessageable:
        if place.thread and not self.client.get_channel(int(place.thread)):
            try:
                await self.client.fetch_channel(int(place.thread))
            except discord.NotFound:
                await self.client.http.start_thread_with_message(
                    place.channel, place.thread, name="Pairing with Deskmate", auto_archive_duration=1440
                )
        return self.client.get_partial_messageable(int(place.thread or place.channel))


@contextmanager
def _as_undelivered() -> Iterator[None]:
    try:
        yield
    except discord.HTTPException as error:
        if error.code in _INBOX_CLOSED_CODES:
            failure = Failure.INBOX_CLOSED
        elif error.status == 429 or error.code == _OPENED_TOO_FAST_CODE:
            failure = Failure.BUSY
        else:
            failure = Failure.IN_DOUBT if error.status >= 500 else Failure.REFUSED
        raise Undelivered(failure, f"Discord error {error.code}, HTTP {error.status}") from error
    except (aiohttp.ClientError, OSError) as error:
        failure = Failure.BUSY if isinstance(error, aiohttp.ClientConnectorError) else Failure.IN_DOUBT
        raise Undelivered(failure, type(error).__name__) from error


@contextmanager
def _as_adapter_error() -> Iterator[None]:
    try:
        yield
    except discord.LoginFailure as error:
        raise AdapterError(
            "Discord refused the token. Reset it in the developer portal, under Bot, "
            "and put the new one in DESKMATE_DISCORD_TOKEN."
        ) from error
    except discord.PrivilegedIntentsRequired as error:
        raise AdapterError(
            "Discord will not let the bot read messages. "
            "Switch on Message Content Intent in the developer portal, under Bot."
        ) from error
    except (discord.DiscordException, aiohttp.ClientError, OSError) as error:
        raise AdapterError(
            f"Cannot connect to Discord ({error}). Check the network, the token and DESKMATE_DISCORD_API_URL."
        ) from error
