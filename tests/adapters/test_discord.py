"""What only Discord does."""

import asyncio

import discord
import pytest

from adapters.cards import MAX_CARD_LENGTH, Part, card
from adapters.discord import client
from adapters.discord.render import message_arguments
from storage.tables import Course, Message
from tests.support.campus import ADMIN
from tests.support.lines import COMMANDS, OTHERING


@pytest.mark.parametrize(
    ("text", "sent"),
    [
        ("*a* __init__ `b` ||c||", r"\*a\* \_\_init\_\_ \`b\` \|\|c\|\|"),
        ("[click](https://a.example/x_y)", r"\[click](https://a.example/x_y)"),
        ("# big\n  > quote\n-# small", "\\# big\n\\> quote\n\\-# small"),
        ("<@1> <#2> @everyone", "\\<@1> \\<#2> @\u200beveryone"),
    ],
)
def test_text_is_not_read_as_markdown(text, sent):
    assert message_arguments(card(text))["content"] == sent


def test_code_cannot_close_its_own_fence():
    assert message_arguments(card(Part("code", "````\n# out")))["content"].count("```") == 2


def test_a_long_card_fits_in_an_embed():
    arguments = message_arguments(card("x" * 9000))
    assert "content" not in arguments
    assert len(arguments["embed"].description) == MAX_CARD_LENGTH


async def test_a_slow_command_is_deferred_and_still_private(discord_campus, monkeypatch):
    answer = discord_campus.bot.on_invocation

    async def slowly(invocation):
        await asyncio.sleep(0.2)
        return await answer(invocation)

    monkeypatch.setattr(client, "_DEFER_AFTER_SECONDS", 0.01)
    monkeypatch.setattr(discord_campus.bot, "on_invocation", slowly)
    result = await discord_campus.users["Bo"].slash(discord_campus.channels["general"], "deskmate help")
    [first_response] = [each for each in discord_campus.env.http_requests if each.path.endswith("/callback")]
    assert first_response.json["type"] == discord.InteractionResponseType.deferred_channel_message.value
    assert result.response.ephemeral
    assert "/deskmate pair" in result.response.content


async def test_a_reply_to_an_old_question_is_an_answer(discord_campus):
    campus = discord_campus
    await campus.set_up_course()
    question = await campus.say("Cleo", "otters", "what is left to do?")
    await campus.wait(days=3)
    for command in COMMANDS:
        await campus.users["Bo"].send(campus.channels["otters"], command, reply_to=question.handle)
    await campus.settle()
    await campus.wait(minutes=1)
    assert await campus.inbox("Bo") == []


async def test_a_deleted_thread_takes_its_messages_along(discord_campus):
    campus = discord_campus
    await campus.set_up_course()
    parent = await campus.say("Bo", "otters", "parent")
    await campus.say("Bo", "otters", "inside", thread=parent)
    await campus.env.bot.http.delete_channel(parent.handle.id)
    await campus.settle()
    assert [message.text for message in await campus.rows(Message)] == ["parent"]


async def test_each_server_is_a_course_with_its_own_consent(discord_campus):
    campus = discord_campus
    await campus.set_up_course()
    other = campus.env.create_guild("Databases", owner=campus.users[ADMIN].user)
    channel = other.create_text_channel("otters")
    admin, bo = other.add_member(campus.users[ADMIN].user), other.add_member(campus.users["Bo"].user)
    await admin.slash(channel, "deskmate add-team")
    await bo.send(channel, "said in the other course")
    await campus.settle()
    assert [course.name for course in await campus.rows(Course)] == ["Intro to Programming", "Databases"]
    assert await campus.rows(Message) == []
    assert "can't tell which course" in (await campus.command("Bo", None, "leave")).text


async def test_a_reply_to_the_bot_is_talk_with_the_partner(discord_campus):
    campus = discord_campus
    notice = await campus.set_up_course()
    await campus.users["Bo"].send(campus.channels["otters"], OTHERING, reply_to=notice.handle)
    await campus.settle()
    await campus.wait(minutes=1)
    assert await campus.inbox("Bo") == []
    assert len(campus.channels["otters"].threads) == 1
