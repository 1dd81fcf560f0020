"""discord.py's own reconnecting, over a real socket."""

import asyncio

import discord
import pytest

from adapters.discord.connection import DiscordConnection
from adapters.events import Connected
from tests.support.discord_server import DiscordServer


class Listener:
    commands = ()

    def __init__(self):
        self.events = asyncio.Queue()
        self.on_event = self.events.put


@pytest.mark.parametrize("resumable", [True, False])
async def test_a_broken_socket_is_reopened_and_the_break_is_told(resumable, monkeypatch):
    # The connection sets both addresses for the whole process.
    monkeypatch.setattr(discord.http.Route, "BASE", None)
    monkeypatch.setattr(discord.gateway.DiscordWebSocket, "DEFAULT_GATEWAY", None)
    monkeypatch.setattr(discord.Client, "before_identify_hook", lambda *_, **__: asyncio.sleep(0))
    async with DiscordServer() as server, asyncio.timeout(30):
        listener = Listener()
        connection = DiscordConnection(listener, *server.settings.values())
        connection.client._connection.guild_ready_timeout = 0.01
        try:
            await connection.connect()
            assert (listener.events.get_nowait(), connection.is_listening) == (Connected("discord", frozenset()), True)
            await server.break_session(resumable)
            assert await listener.events.get() == Connected("discord", frozenset())
            await server.direct_message("still there?")
            assert ((await listener.events.get()).text, connection.is_listening) == ("still there?", True)
            assert server.sessions == (1 if resumable else 2)
        finally:
            await connection.close()
        assert not connection.is_listening
