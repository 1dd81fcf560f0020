"""What is said while the bot is away."""

import asyncio
from datetime import timedelta
from unittest.mock import patch

import pytest
from sqlalchemy import update

from adapters.events import Connected
from bot.catching_up import backlog, replay
from storage import reading
from storage.tables import Context, Course, Gap, Message, Nudge, Team, Turn
from storage.tables.reading import Absence, Backlog
from tests.support.campus import ADMIN
from tests.support.lines import OTHERING

on_one_platform = pytest.mark.parametrize("campus", ["slack-postgresql"], indirect=True)


@pytest.fixture
async def course(campus):
    await campus.set_up_course()
    await campus.wait(minutes=10)
    return campus


async def texts(campus):
    return [message.text for message in await campus.rows(Message)]


async def owes(campus):
    async with campus.store.read() as session:
        return await reading.owes(session, 1)


async def say_in_turn(campus, *lines, thread=None):
    said = []
    for user, text in lines:
        await campus.wait(seconds=5)
        said.append(await campus.say(user, "otters", text, thread=thread))
    return said


async def lose_the_space(campus):
    """As if the token were for another server or workspace."""
    async with campus.store.write() as session:
        await session.execute(update(Course).values(space="404"))
    await campus.restart()
    await campus.settle()


@pytest.mark.parametrize("away", ["offline", "disconnected"])
async def test_missed_talk_is_stored_in_order_for_those_who_take_part(course, away):
    [parent] = await say_in_turn(course, ("Bo", "the parser is done"))
    await course.wait(days=5)
    await course.wait(minutes=5)
    async with getattr(course, away)():
        await say_in_turn(course, ("Cleo", "who has the test data?"), ("Dan", "I have it"))
        await say_in_turn(course, ("Ana Ruiz", "nice work on it"), thread=parent)
        await say_in_turn(course, ("Bo", OTHERING))
        await course.say("Bo", "general", "not a team's channel")
    await course.wait(minutes=5)

    assert await texts(course) == ["the parser is done", "who has the test data?", "nice work on it", OTHERING]
    _, question, reply, _ = await course.rows(Message)
    assert question.answered_at and reply.thread
    assert await course.rows(Nudge) == await course.rows(Gap) == await course.inbox("Bo") == []
    assert not await owes(course)


async def test_nothing_is_read_from_before_a_team_was_registered(course):
    await course.say("Bo", "herons", "said before")
    await course.wait(seconds=20)
    await course.command(ADMIN, "herons", "add-team")
    async with course.offline():
        await course.wait(seconds=20)
        await course.say("Bo", "herons", "said after")
    assert await texts(course) == ["said after"]


async def test_a_live_answer_neither_hides_the_gap_nor_misses_its_question(course):
    with course.failing("history"):
        async with course.offline():
            await say_in_turn(course, ("Cleo", "who has the test data?"))
        await say_in_turn(course, ("Bo", "it is in the repo"))
        [gap] = await course.rows(Gap)
        assert gap.ends_at is None and await owes(course)
    await course.wait(minutes=1)

    answer, question = await course.rows(Message)
    assert (question.answered_at, answer.context) == (answer.sent_at, Context.ANSWER)
    assert await course.rows(Gap) == []


@on_one_platform
async def test_a_connection_that_died_unnoticed_hides_nothing(course):
    async with course.disconnected():
        await say_in_turn(course, ("Bo", "while the laptop slept"))
        await course._advance(timedelta(hours=8))
        [platform] = course.bot.services.platforms.values()
        with patch.object(type(platform), "is_listening", True):
            await course.settle()
    assert await texts(course) == ["while the laptop slept"]


@on_one_platform
async def test_a_long_break_is_a_gap_while_it_lasts(course):
    async with course.disconnected():
        await course.wait(minutes=3)
        assert [gap.ends_at for gap in await course.rows(Gap)] == [None]
        assert await owes(course)
    assert await course.rows(Gap) == []


@on_one_platform
async def test_a_crash_in_the_middle_loses_nothing(course):
    course.runs_jobs = False
    async with course.offline():
        await say_in_turn(course, ("Bo", "one"), ("Cleo", "two"), ("Bo", "three"))

    async def route_one_then_die(event):
        await course.bot.on_event(event)
        raise asyncio.CancelledError

    with pytest.raises(asyncio.CancelledError), patch.object(replay, "_AT_ONCE", 1):
        await backlog.read(course.bot.services, route_one_then_die, 1)
    assert await texts(course) == ["one"]
    for _ in range(3):
        await course.wait(hours=1)
        await course.restart()
    course.runs_jobs = True
    await course.settle()
    assert await texts(course) == ["one", "two", "three"]


@on_one_platform
async def test_a_break_during_a_reading_is_read_too(course):
    course.runs_jobs = False
    async with course.offline():
        await say_in_turn(course, ("Bo", "one"))
    [known] = await course.rows(Course)

    async def route_and_reconnect(event):
        await course.bot.on_event(event)
        await course.bot.on_event(Connected(known.platform, frozenset({known.space})))

    await backlog.read(course.bot.services, route_and_reconnect, 1)
    assert await owes(course)


async def test_edits_and_deletions_are_found_in_the_window(course):
    [old] = await say_in_turn(course, ("Bo", "old"))
    await course.wait(days=backlog.REREAD.days, hours=1)
    edited, deleted, _ = await say_in_turn(course, ("Bo", "a draft"), ("Cleo", "a mistake"), ("Bo", "kept"))
    await course.wait(hours=1)
    await course.wait(hours=1)
    async with course.offline():
        await course.edit("Bo", edited, OTHERING)
        await course.delete("Cleo", deleted)
        await course.delete("Bo", old)
    await course.wait(minutes=5)
    assert await texts(course) == ["old", OTHERING, "kept"]
    assert await course.rows(Nudge) == []


async def test_a_partial_reading_deletes_nothing_and_leaves_a_gap_that_heals(course):
    parent, deleted = await say_in_turn(course, ("Bo", "the plan"), ("Cleo", "a mistake"))
    await say_in_turn(course, ("Cleo", "in the thread"), thread=parent)
    with course.failing("history", after=1, lasting=True):
        async with course.offline():
            await course.delete("Cleo", deleted)
            await say_in_turn(course, ("Bo", "missed"))
        assert await texts(course) == ["the plan", "a mistake", "in the thread", "missed"]
        [gap] = await course.rows(Gap)
        assert (gap.team_id, gap.ends_at) == (1, course.now())
        assert not await owes(course)
        await course.command(ADMIN, "staff", "report")
        assert "The bot was offline" in (await course.posts("staff"))[0].text
    await course.wait(hours=1)
    assert await texts(course) == ["the plan", "in the thread", "missed"]
    assert await course.rows(Gap) == []


@on_one_platform
async def test_an_outage_is_retried_ever_more_slowly_and_then_holds_no_report_back(course):
    waits = []
    with course.failing("history"):
        await course.restart()
        await course.settle()
        while await owes(course):
            waits.append(round(((await course.rows(Backlog))[0].not_before - course.now()).total_seconds()))
            await course.wait(seconds=waits[-1] + 1)
        assert waits == [2, 4, 8, 16, 32, 64, 128, 256, 512]
        assert (await course.rows(Gap))[0].ends_at


@on_one_platform
async def test_what_is_older_than_the_retention_stays_a_gap(course):
    async with course.store.write() as session:
        await session.execute(update(Course).values(retention_days=2))
    async with course.offline():
        await say_in_turn(course, ("Bo", "too old"))
        await course.wait(days=3)
        await say_in_turn(course, ("Bo", "recent"))
    assert await texts(course) == ["recent"]
    [gap] = await course.rows(Gap)
    assert abs(gap.ends_at - (course.now() - timedelta(days=2))) < timedelta(seconds=5)
    assert await course.rows(Backlog) == []


@on_one_platform
async def test_a_channel_past_the_limit_is_a_gap(course):
    with patch.object(backlog, "MAX_MESSAGES", 2):
        async with course.offline():
            await say_in_turn(course, ("Bo", "one"), ("Cleo", "two"), ("Bo", "three"))
    assert (len(await texts(course)), len(await course.rows(Gap))) == (2, 1)


async def test_the_partner_answers_only_who_may_still_be_waiting(course):
    async with course.offline():
        [stale] = await say_in_turn(course, ("Bo", "@Deskmate how do we parse this?"))
        [pointless] = await say_in_turn(course, ("Dan", "@Deskmate are you there?"))
        await course.wait(hours=1)
        [fresh] = await say_in_turn(course, ("Cleo", "@Deskmate how do we test this?"))
    assert [len(await course.posts("otters", thread=each)) for each in (stale, pointless, fresh)] == [0, 0, 1]
    assert len(await course.posts("otters")) == 1
    assert {message.context for message in await course.rows(Message)} == {Context.TO_PARTNER}


async def test_what_a_pairing_wrote_just_now_is_answered_or_passed_on_once(course):
    async def write(user, text):
        await course.wait(seconds=5)
        await course.say(user, None, text)

    await course.pair_classmates("Cleo", "Ana Ruiz")
    await write("Bo", "we have to sort a list")
    async with course.offline():
        await write("Bo", "too long ago")
        await course.wait(minutes=20)
        await write("Bo", "are you there?")
        await write("Ana Ruiz", "shall I start?")
        await write("Dan", "I never agreed")
    paused = await course.command(ADMIN, "staff", "pause")
    await write("Cleo", "during a pause")
    await course.wait(seconds=5)
    await course.press(ADMIN, paused, "Resume")
    await course.restart()
    await course.settle()

    written = sorted(turn.text for turn in await course.rows(Turn) if not turn.move)
    assert written == ["are you there?", "shall I start?", "too long ago", "we have to sort a list"]
    assert len(await course.inbox("Bo")) == 2
    assert sum("shall I start?" in each.text for each in await course.inbox("Cleo")) == 1


async def test_a_channel_that_may_only_be_hidden_keeps_its_team_and_an_open_gap(slack):
    await slack.set_up_course()
    await say_in_turn(slack, ("Bo", "kept"))
    async with slack.offline():
        await slack.delete_channel("otters")
    assert await texts(slack) == ["kept"]
    assert [gap.ends_at for gap in await slack.rows(Gap)] == [None]
    assert not await owes(slack)


async def test_only_a_channel_that_is_surely_gone_takes_its_team_along(discord_campus):
    campus = discord_campus
    await campus.set_up_course()
    await say_in_turn(campus, ("Bo", "goes with the channel"))
    for status, code in ((404, 0), (403, 50001)):  # a proxy's answer, and a hidden channel
        campus.env.inject_error("GET", f"/channels/{campus.place('otters').channel}", status=status, code=code)
        await campus.restart()
        await campus.settle()
        assert await texts(campus) == ["goes with the channel"] and await campus.rows(Gap)
    async with campus.offline():
        await campus.delete_channel("otters")
    assert await campus.rows(Team) == await campus.rows(Message) == await campus.rows(Gap) == []


async def test_a_course_is_deleted_after_a_week_without_its_space(course, caplog):
    await lose_the_space(course)
    assert "Its course will be deleted at" in caplog.text
    await course.wait(days=6, hours=22)
    await course.restart()
    await course.settle()
    assert len(await course.rows(Course)) == 1
    await course.wait(hours=3)
    assert await course.rows(Course) == await course.rows(Team) == []


@on_one_platform
async def test_a_bot_that_is_invited_again_keeps_its_course(course):
    [known] = await course.rows(Course)
    await lose_the_space(course)
    async with course.store.write() as session:
        await session.execute(update(Course).values(space=known.space))
    await course.wait(days=8)
    assert len(await course.rows(Team)) == 1
    assert await course.rows(Absence) == await course.rows(Gap) == []
