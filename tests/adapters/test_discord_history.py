"""Breaks in Discord's events, and reading what was missed."""

from datetime import timedelta

import pytest
from simcord.backend import serializers
from simcord.enums import ChannelType

from adapters.events import BotRemoved, Connected, MessageEdited, MessagePosted
from adapters.platform import AdapterError, Busy
from tests.adapters.test_discord import overhear


@pytest.fixture
def campus(discord_campus):
    overhear(discord_campus)
    return discord_campus


def write(campus, channel, *texts):
    """Unheard, and far quicker than `say`."""
    with campus.unheard():
        for text in texts:
            campus.env.backend.create_message(channel.id, campus.users["Bo"].id, text)


def thread(campus, *texts, archived=False, channel="otters", **details):
    backend = campus.env.backend
    made = backend.create_thread(campus.channels[channel].id, "A thread", campus.users["Bo"].id, **details)
    write(campus, made, *texts)
    backend.advance_clock(1)
    if archived:
        backend.edit_channel(made.id, {}, thread_metadata={"archived": True, "archive_timestamp": backend.now_iso()})
    return made


async def read(campus, since):
    return [event async for event in campus.platform.history(campus.place("otters"), since)]


async def test_history_has_every_page_of_a_channel_and_of_its_threads(campus):
    write(campus, campus.channels["otters"], *["too old"] * 120)
    stale, revived = thread(campus, "too old", archived=True), thread(campus, "too old")
    await campus.wait(hours=1)
    since = campus.now()
    expected = {f"channel {number}": None for number in range(200)}
    write(campus, campus.channels["otters"], *expected)
    for number in range(103):
        expected[f"archived {number}"] = str(thread(campus, f"archived {number}", archived=True).id)
    long = [f"active {number}" for number in range(101)]
    write(campus, revived, *long)
    expected |= dict.fromkeys(long, str(revived.id))
    private = thread(campus, "private", archived=True, type=ChannelType.PRIVATE_THREAD)
    campus.env.backend.add_thread_member(private.id, campus.env.bot.user.id)
    expected["private"] = str(private.id)
    thread(campus, "closed to the bot", type=ChannelType.PRIVATE_THREAD)
    thread(campus, "another team's", channel="herons")
    events = await read(campus, since)
    assert sorted((each.text, each.place.thread) for each in events) == sorted(expected.items())
    assert {(each.backfilled, each.place.channel) for each in events} == {(True, campus.place("otters").channel)}
    assert not any(str(stale.id) in each.path for each in campus.env.http_requests)


async def test_history_reads_as_the_events_did(campus):
    campus.env.backend.get_member(campus.guild.id, campus.users["Bo"].id).nick = "Bo (otters)"
    since, heard = campus.now(), overhear(campus)
    await campus.say("Bo", "otters", "@Deskmate look", files={"a.py": b"1"})
    await campus.edit("Cleo", await campus.say("Cleo", "otters", "first"), "second")
    await campus.make_noise("otters", "Dan", "beep")
    edit, post = await read(campus, since)
    assert vars(post) == vars(heard[0]) | {"backfilled": True}
    assert (type(post), post.author.name) == (MessagePosted, "Bo (otters)")
    assert (type(edit), edit.message.text, edit.message.backfilled) == (MessageEdited, "second", True)


async def test_an_inbox_has_a_history_too(campus):
    since, heard = campus.now(), overhear(campus)
    await campus.say("Bo", None, "are you there?")
    [read] = [each async for each in campus.platform.history(heard[0].place, since)]
    assert vars(read) == vars(heard[0]) | {"backfilled": True}


async def test_history_that_discord_would_give_as_empty_is_an_error(campus):
    await campus.say("Bo", "otters", "hello")
    with campus.lacking("Read Message History"), pytest.raises(AdapterError, match="Read Message History"):
        await read(campus, campus.now() - timedelta(days=1))


@pytest.mark.parametrize("lasting", [False, True])
async def test_history_gives_what_it_could_read_before_it_fails(campus, lasting):
    since, texts = campus.now(), []
    write(campus, campus.channels["otters"], "in the channel")
    thread(campus, "in a thread")
    with campus.failing("history", after=1, lasting=lasting), pytest.raises(AdapterError) as failure:
        async for event in campus.platform.history(campus.place("otters"), since):
            texts.append(event.text)
    assert (texts, isinstance(failure.value, Busy)) == (["in the channel"], not lasting)


async def test_a_thread_deleted_while_history_is_read_is_no_gap(campus):
    since, texts = campus.now(), []
    threads = {text: thread(campus, text) for text in ("one", "two")}
    async for event in campus.platform.history(campus.place("otters"), since):
        texts.append(event.text)
        campus.env.backend.delete_channel(threads["two"].id)
    assert texts == ["one"]


async def test_a_break_is_told_before_the_bot_counts_as_listening(campus):
    heard = []

    async def keep(event):
        heard.append((event, campus.platform.is_listening))

    campus.bot.on_event = keep
    assert campus.platform.is_listening
    async with campus.disconnected():
        await campus.say("Bo", "otters", "missed")
        assert not campus.platform.is_listening
    assert heard == [(Connected("discord", frozenset([campus.space])), False)]
    assert campus.platform.is_listening


async def test_an_outage_of_a_server_is_no_removal(campus):
    backend, heard = campus.env.backend, overhear(campus)
    outage = {"id": campus.space, "unavailable": True}
    back = serializers.guild_create_payload(backend, backend.get_guild(campus.guild.id)) | {"unavailable": False}
    ready = {"user": serializers.user_payload(backend.bot_user), "guilds": [outage], "shard": [0, 1]}
    connected = Connected("discord", frozenset([campus.space]))
    for name, payload, told in (
        ("GUILD_DELETE", outage, []),
        ("GUILD_CREATE", back, [connected]),
        ("READY", ready, [connected]),
        ("GUILD_CREATE", back, [connected]),
        ("RESUMED", {"__shard_id__": 0}, [connected]),
        ("GUILD_DELETE", {"id": campus.space}, [BotRemoved("discord", campus.space)]),
    ):
        heard.clear()
        backend.emit(name, payload)
        await campus.settle()
        assert heard == told, name


async def test_a_removal_while_the_bot_is_down_shows_at_the_next_start(campus, monkeypatch):
    heard = []

    async def keep(_bot, event):
        heard.append(event)

    monkeypatch.setattr(type(campus.bot), "on_event", keep)
    async with campus.offline():
        await campus.remove_bot()
    assert heard == [Connected("discord", frozenset())]
