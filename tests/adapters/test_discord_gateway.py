"""discord.py's own sharding and reconnecting, over real sockets."""

import asyncio
import time

import discord
import pytest

from adapters.cards import card
from adapters.discord import shards
from adapters.discord.connection import DiscordConnection
from adapters.events import Connected, Missed, Place
from bot.clock import system_clock
from tests.support.discord_server import DiscordServer
from tests.support.slack_replies import until


class Listener:
    commands = ()

    def __init__(self):
        self.events = asyncio.Queue()
        self.on_event = self.events.put


class TwoShards:
    def __init__(self, server):
        self.server, self.world, self.listener = server, server.world, Listener()
        self.user = self.world.add_user("ana")
        self.guilds = [self.world.add_guild(name, self.user) for name in ("First", "Second")]
        self.channels = [self.world.add_channel(guild, "otters") for guild in self.guilds]
        self.connection = DiscordConnection(self.listener, *server.settings.values())
        self.connection.client._connection.guild_ready_timeout = 0.5

    async def heard(self):
        return await asyncio.wait_for(self.listener.events.get(), 30)


@pytest.fixture
async def two(monkeypatch):
    # The connection sets both addresses for the whole process.
    monkeypatch.setattr(discord.http.Route, "BASE", None)
    monkeypatch.setattr(discord.gateway.DiscordWebSocket, "DEFAULT_GATEWAY", None)
    monkeypatch.setattr(shards, "_SECONDS_BETWEEN_SESSIONS", 0.2)
    async with DiscordServer(shards=2) as server:
        two = TwoShards(server)
        try:
            await asyncio.wait_for(two.connection.connect(), 30)
            assert two.listener.events.get_nowait() == Connected("discord", frozenset(two.guilds))
            yield two
        finally:
            await two.connection.close()
        assert not two.connection.is_listening


@pytest.mark.parametrize("resumable", [True, False])
async def test_a_break_on_one_shard_is_told_and_the_other_goes_on(two, resumable):
    server = two.server
    assert [server.shard_of(guild) for guild in two.guilds] == [0, 1]
    assert two.connection.is_listening
    server.admitting.clear()
    await server.break_session(resumable, shard=1)
    await until(lambda: not two.connection.is_listening)
    two.world.post(two.channels[0], two.user, "on the first")
    assert ((await two.heard()).text, two.connection.is_listening) == ("on the first", False)

    server.admitting.set()
    assert await two.heard() == Connected("discord", frozenset(two.guilds))
    two.world.post(two.channels[1], two.user, "on the second")
    assert ((await two.heard()).text, two.connection.is_listening) == ("on the second", True)
    assert server.sessions == (2 if resumable else 3)


async def test_a_server_that_is_lost_during_its_shards_break_is_forgotten(two):
    del two.world.guilds[two.guilds[1]]
    two.server.cut(shard=1, resumable=False)
    assert await two.heard() == Connected("discord", frozenset(two.guilds[:1]))


async def test_closing_waits_for_an_event_that_is_being_stored(two):
    stored = []

    async def store_slowly(event):
        await two.listener.events.put(event)
        await until(lambda: not two.server.connected.is_set())
        await asyncio.sleep(0.1)
        stored.append(event.text)

    two.listener.on_event = store_slowly
    two.world.post(two.channels[0], two.user, "just in time")
    await two.heard()
    await two.connection.close()
    assert stored == ["just in time"]


async def test_closing_leaves_no_event_at_work(two, monkeypatch):
    monkeypatch.setattr(shards, "_SECONDS_TO_DRAIN", 0.01)

    async def hang(_event):
        await two.listener.events.put(asyncio.current_task())
        await asyncio.Future()

    two.listener.on_event = hang
    two.world.post(two.channels[0], two.user, "never stored")
    storing = await two.heard()
    await two.connection.close()
    assert storing.done()


async def test_an_event_whose_channel_cannot_be_looked_up_is_told_as_missed(two):
    message = two.world.message("404", two.user, "in an archived thread")
    two.server.emit("MESSAGE_CREATE", message | {"guild_id": two.guilds[0]})
    assert await two.heard() == Missed("discord")


async def test_a_card_is_not_found_in_a_thread_that_is_yet_to_be_opened(two):
    parent = two.world.post(two.channels[0], two.user, "a mention")["id"]
    place = Place("discord", two.guilds[0], two.channels[0], parent)
    assert await two.connection.find_sent(place, card("Hello."), "key", system_clock(), ()) is None


async def test_a_card_goes_to_a_thread_that_was_opened_meanwhile(two, monkeypatch):
    parent, http = two.world.post(two.channels[0], two.user, "a mention")["id"], two.connection.client.http
    open_thread = http.start_thread_with_message

    async def too_late(*arguments, **named):
        two.world.add_thread(two.channels[0], parent)
        await open_thread(*arguments, **named)

    monkeypatch.setattr(http, "start_thread_with_message", too_late)
    sent = await two.connection.send(Place("discord", two.guilds[0], two.channels[0], parent), card("Hello."), "key")
    assert list(two.world.messages[parent]) == [sent]


async def test_sessions_that_share_an_allowance_wait_their_turn(two):
    began = time.monotonic()
    for shard in (5, 5 + 16):
        await two.connection.client.before_identify_hook(shard)
    assert time.monotonic() - began >= 0.19
