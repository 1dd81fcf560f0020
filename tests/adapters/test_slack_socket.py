"""What the listener hears of Slack's socket, and when Slack is told that an event arrived."""

import asyncio

import pytest

from adapters.events import BotRemoved, Connected, PlaceDeleted
from adapters.slack import connection, work
from tests.support import slack_listener
from tests.support.slack_directory import TEAM
from tests.support.slack_replies import until

bare = slack_listener.bare
CONNECTED = Connected("slack", frozenset({TEAM}))


async def test_connected_comes_at_the_start_and_after_a_break(bare):
    assert (bare.bot.events, bare.platform.is_listening) == ([CONNECTED], True)
    async with bare.disconnected():
        await bare.say("Bo", "otters", "missed")
        assert not bare.platform.is_listening
    assert (bare.bot.events, bare.platform.is_listening) == ([CONNECTED] * 2, True)


@pytest.mark.parametrize(("allowed_seconds", "breaks"), [(60, 0), (0, 1)])
async def test_a_routine_change_of_socket_is_a_break_only_if_slow(bare, monkeypatch, allowed_seconds, breaks):
    monkeypatch.setattr(connection, "_REFRESH_SECONDS", allowed_seconds)
    await bare.server.ask_to_reconnect()
    await until(lambda: bare.server.sockets_opened == 2 and bare.platform.is_listening)
    assert bare.bot.events == [CONNECTED] * (1 + breaks)
    async with bare.disconnected():
        pass
    assert bare.bot.events == [CONNECTED] * (2 + breaks)


async def test_nothing_overtakes_the_news_of_a_break(bare):
    bare.bot.gate = asyncio.Event()
    await bare.server.drop_socket()
    await bare.server.connected.wait()
    saying = asyncio.create_task(bare.say("Bo", "otters", "hello"))
    await bare.platform.channels(TEAM)
    assert not bare.platform.is_listening
    assert "users.info" not in dict(bare.server.calls)
    bare.bot.gate.set()
    await saying
    assert [type(event).__name__ for event in bare.bot.events] == ["Connected", "Connected", "MessagePosted"]


async def test_only_an_uninstall_is_a_removal(bare):
    await bare.server.event({"type": "tokens_revoked", "tokens": {"bot": ["UBOT"]}})
    await bare.remove_bot()
    assert bare.bot.events[1:] == [BotRemoved("slack", TEAM)]


async def test_a_deleted_channel_is_heard_of_whether_public_or_private(bare):
    await bare.add_channel("ours", private=True)
    for name in ("ours", "otters"):
        await bare.delete_channel(name)
    assert bare.bot.events[1:] == [PlaceDeleted(bare.place("ours")), PlaceDeleted(bare.place("otters"))]


async def test_an_author_whom_slack_does_not_know_is_heard_and_not_logged(bare, caplog):
    caplog.set_level("INFO")
    bare.users["Ghost"] = "U404404"
    await bare.say("Ghost", "otters", "a private thought")
    [from_history] = [each async for each in bare.platform.history(bare.place("otters"), bare.now())]
    assert bare.bot.events[-1].author.id == from_history.author.id == "U404404"
    logged = " ".join(record.getMessage() for record in caplog.records if not record.name.startswith("aiohttp.access"))
    assert "would not describe" in logged
    assert "U404404" not in logged and "private thought" not in logged


def send(bare, channel="otters"):
    message = {"ts": bare.server.new_ts(), "user": bare.users["Bo"], "text": "a private thought"}
    return asyncio.create_task(bare.server.message_event(bare.channels[channel], **message))


async def test_an_event_is_acknowledged_once_it_is_stored(bare, monkeypatch):
    monkeypatch.setattr(work, "_PATIENCE_SECONDS", 60)
    bare.bot.gate = asyncio.Event()
    acknowledged = send(bare)
    await asyncio.wait([acknowledged], timeout=0.2)
    assert not acknowledged.done()
    bare.bot.gate.set()
    await acknowledged
    assert bare.bot.events[-1].text == "a private thought"


async def test_an_event_that_is_slow_to_store_is_acknowledged_and_not_lost(bare, monkeypatch):
    assert work._PATIENCE_SECONDS < 3
    monkeypatch.setattr(work, "_PATIENCE_SECONDS", 0.02)
    bare.bot.gate = asyncio.Event()
    await send(bare)
    assert bare.bot.events == [CONNECTED]
    bare.bot.gate.set()
    await bare.settle()
    assert bare.bot.events[-1].text == "a private thought"


async def test_an_event_that_was_not_stored_is_left_for_slack_to_resend(bare, caplog):
    async def fail(_event):
        raise OSError("disk full")

    bare.bot.on_event = fail
    acknowledged = send(bare)
    await until(lambda: "disk full" in caplog.text)
    await asyncio.wait([acknowledged], timeout=0.2)
    assert acknowledged.cancel()
    assert "private thought" not in caplog.text
    caplog.clear()
