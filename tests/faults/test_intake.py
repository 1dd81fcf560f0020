"""Events that cannot be stored when they come."""

import asyncio
from contextlib import contextmanager
from unittest.mock import patch

import pytest
from sqlalchemy.exc import OperationalError

from adapters.events import MessagePosted, Missed, Person
from adapters.platform import Busy
from bot.catching_up import HEARTBEAT
from storage import messages, outages, reading
from storage.tables import Gap, Message, Turn
from storage.tables.reading import Backlog

LOCKED = OperationalError("BEGIN", None, Exception("database is locked"))
on_one_platform = pytest.mark.parametrize("campus", ["discord-sqlite"], indirect=True)


@pytest.fixture
async def course(campus, monkeypatch):
    monkeypatch.setattr(outages, "_RETRY_SECONDS", 0)
    await campus.set_up_course()
    await campus.wait(minutes=10)
    return campus


async def texts(campus, table=Message):
    return [row.text for row in await campus.rows(table) if row.external_id]


def failing_at_first(module, name, times):
    real, errors = getattr(module, name), [LOCKED] * times

    async def failing(*arguments):
        if errors:
            raise errors.pop()
        return await real(*arguments)

    return patch.object(module, name, failing)


@contextmanager
def refusing_to_store(text, error):
    add = messages.add

    async def adding(session, rows):
        if any(row["text"] == text for row in rows):
            raise error
        await add(session, rows)

    with patch.object(messages, "add", adding):
        yield


def posted(campus, text):
    return MessagePosted(campus.place("otters"), text, Person(str(campus.users["Bo"].id), "Bo"), text, campus.now())


async def write(campus, text):
    await campus.wait(seconds=5)
    return await campus.say("Bo", None, text)


@on_one_platform
async def test_messages_wait_in_order_for_a_locked_database(course):
    with failing_at_first(messages, "add", times=3):
        first = asyncio.create_task(course.bot.on_event(posted(course, "one")))
        await asyncio.sleep(0)
        await asyncio.gather(course.bot.on_event(posted(course, "two")), first)
    assert await texts(course) == ["one", "two"]


@on_one_platform
async def test_a_connection_waits_for_a_locked_database(course):
    with failing_at_first(reading, "fall_behind", times=2):
        async with course.disconnected():
            await course.say("Bo", "otters", "missed")
    assert await texts(course) == ["missed"]


@on_one_platform
async def test_what_a_long_outage_lost_is_read_at_the_next_heartbeat(course, monkeypatch):
    monkeypatch.setattr(outages, "_PATIENCE_SECONDS", 0)
    with course.unheard():
        await course.say("Bo", "otters", "lost at first")
    with refusing_to_store("lost at first", LOCKED), pytest.raises(OperationalError):
        await course.bot.on_event(posted(course, "lost at first"))
    await course.wait(seconds=HEARTBEAT.total_seconds())
    assert await texts(course) == ["lost at first"]


@on_one_platform
async def test_an_event_that_the_adapter_missed_is_read_at_the_next_heartbeat(course):
    with course.unheard():
        await course.say("Bo", "otters", "lost at first")
    await course.bot.on_event(Missed("discord"))
    await course.wait(seconds=HEARTBEAT.total_seconds())
    assert await texts(course) == ["lost at first"]


@on_one_platform
async def test_a_message_that_can_never_be_stored_keeps_no_other_unread(course, caplog):
    with refusing_to_store("bad", ValueError()):
        async with course.offline():
            for text in ("before", "bad", "after"):
                await course.say("Bo", "otters", text)
    assert await texts(course) == ["before", "after"]
    assert await course.rows(Backlog) == await course.rows(Gap) == []
    assert "is left out" in caplog.text
    caplog.clear()


@on_one_platform
async def test_an_outage_during_a_reading_leaves_nothing_out(course, monkeypatch):
    monkeypatch.setattr(outages, "_PATIENCE_SECONDS", 0)
    with refusing_to_store("missed", LOCKED), pytest.raises(OperationalError):
        async with course.offline():
            await course.say("Bo", "otters", "missed")
    await course.wait(seconds=5)
    assert await texts(course) == ["missed"]


async def test_a_live_direct_message_hides_no_missed_one_but_for_older_code(course):
    await write(course, "we have to sort a list")
    course.runs_jobs = False
    async with course.offline():
        await write(course, "missed")
        await write(course, "```\nx = 1\n```")
    await write(course, "```\nx = 2\n```")
    course.runs_jobs = True
    await course.settle()
    assert await texts(course, Turn) == ["we have to sort a list", "```\nx = 2\n```", "missed"]


async def test_a_direct_message_from_early_in_a_break_is_kept_and_not_answered(course):
    await write(course, "we have to sort a list")
    async with course.offline():
        await write(course, "an hour ago")
        await course.wait(hours=1)
    assert await texts(course, Turn) == ["we have to sort a list", "an hour ago"]
    assert len(await course.inbox("Bo")) == 1


async def test_edits_and_deletions_of_direct_messages_are_found(course):
    edited, deleted = await write(course, "a draft"), await write(course, "a mistake")
    async with course.offline():
        await course.edit("Bo", edited, "the plan")
        await course.delete("Bo", deleted)
    assert await texts(course, Turn) == ["the plan"]


async def test_an_inbox_is_read_again_after_an_outage(course):
    await write(course, "we have to sort a list")
    with course.failing("history"), pytest.raises(Busy):
        async with course.offline():
            await write(course, "missed")
    await course.wait(seconds=5)
    assert await texts(course, Turn) == ["we have to sort a list", "missed"]
