"""What only Discord does, and then what every adapter must do as Discord's does."""

import asyncio
from dataclasses import replace

import discord
import pytest
from aiohttp import web
from rich.console import Console

from adapters import downloads
from adapters.cards import MAX_BUTTON_ID, MAX_BUTTONS, MAX_CARD_LENGTH, Button, Card, Part, card
from adapters.discord import answering
from adapters.discord.render import message_arguments
from adapters.events import Attachment
from adapters.platform import AdapterError
from adapters.terminal import Terminal, draw
from storage.tables import Course, Message
from tests.support.campus import ADMIN
from tests.support.lines import COMMANDS, OTHERING
from tests.support.loopback import Loopback

CODE = b"def mean(xs):\n    return 0\n"
DIFF = "-    return 0\n+    return a < b"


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


@pytest.mark.parametrize("style", ["code", "diff"])
def test_code_cannot_close_its_own_fence(style):
    assert message_arguments(card(Part(style, "````\n# out")))["content"].count("```") == 2


def test_a_diff_is_marked_for_colouring():
    assert message_arguments(card(Part("diff", DIFF)))["content"] == f"```diff\n{DIFF}\n```"


def test_a_long_card_fits_in_an_embed():
    arguments = message_arguments(card("x" * 9000))
    assert "content" not in arguments
    assert len(arguments["embed"].description) == MAX_CARD_LENGTH


async def test_a_slow_command_is_deferred_and_still_private(discord_campus, monkeypatch):
    answer = discord_campus.bot.on_invocation

    async def slowly(invocation):
        await asyncio.sleep(0.2)
        return await answer(invocation)

    monkeypatch.setattr(answering, "_DEFER_AFTER_SECONDS", 0.01)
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
    campus.env.backend.delete_channel(parent.handle.id)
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


async def test_no_token_goes_to_discords_file_host(discord_campus):
    [attachment] = (await hear(discord_campus, files={"mean.py": CODE})).attachments
    await platform_of(discord_campus).download(attachment, 100)
    [request] = discord_campus.host.downloads
    assert "Authorization" not in request.headers


async def test_typing_survives_a_refusal(discord_campus):
    message = await hear(discord_campus)
    discord_campus.env.inject_error("POST", "/channels/*/typing", status=403, code=50013)
    async with platform_of(discord_campus).typing(message.place, message.id):
        await platform_of(discord_campus).send(message.place, card("still here"), "key")
    assert [post.text for post in await discord_campus.posts("otters")] == ["still here"]


def platform_of(campus):
    [platform] = campus.bot.services.platforms.values()
    return platform


def overhear(campus):
    """From now on events go to the list returned, and not to the bot."""
    heard = []

    async def keep(event):
        heard.append(event)

    campus.bot.on_event, campus.runs_jobs = keep, False
    return heard


async def hear(campus, channel="otters", text="here it is", **details):
    heard = overhear(campus)
    await campus.say("Bo", channel, text, **details)
    [message] = heard
    return message


@pytest.mark.parametrize("where", ["channel", "thread", "inbox"])
async def test_attachments_are_listed_and_fetched_only_on_request(campus, where):
    files = {"mean.py": CODE, "my notes é.html": b"<!DOCTYPE html>\xff", "empty.txt": b""}
    overhear(campus)
    thread = await campus.say("Cleo", "otters", "parent") if where == "thread" else None
    message = await hear(campus, None if where == "inbox" else "otters", "", thread=thread, files=files)
    assert [(each.name, each.size) for each in message.attachments] == [(n, len(c)) for n, c in files.items()]
    assert "http" not in repr(message)
    assert campus.downloads == 0
    assert {each.name: await platform_of(campus).download(each, len(CODE)) for each in message.attachments} == files


async def test_a_file_can_be_fetched_while_its_message_is_handled(campus):
    fetched = []

    async def fetch(message):
        fetched.append(await platform_of(campus).download(message.attachments[0], 100))

    campus.bot.on_event, campus.runs_jobs = fetch, False
    await campus.say("Bo", "otters", "", files={"mean.py": CODE})
    assert fetched == [CODE]


async def test_a_file_too_large_or_gone_is_refused(campus):
    [attachment] = (await hear(campus, files={"big.py": b"#" * 1001})).attachments
    download = platform_of(campus).download
    with pytest.raises(AdapterError, match=r"“big.py”: it is larger than my limit of 1,000 bytes"):
        await download(attachment, 1000)
    assert campus.downloads == 0
    with pytest.raises(AdapterError, match="larger than my limit"):
        await download(replace(attachment, size=1), 1000)
    campus.lose_files()
    with pytest.raises(AdapterError, match="deleted"):
        await download(attachment, 2000)


@pytest.mark.parametrize(
    ("fault", "cause"),
    [("endless", "larger than"), ("stalls", "took too long"), ("drops", "connection failed"), ("fails", "HTTP 503")],
)
async def test_a_faulty_download_ends_in_one_line(fault, cause, monkeypatch):
    async def serve(request):
        response = web.StreamResponse(status=503 if fault == "fails" else 200)
        await response.prepare(request)
        await response.write(b"#")
        while fault == "endless":
            await response.write(b"#" * 1000)
            await asyncio.sleep(0)
        if fault == "stalls":
            await asyncio.Event().wait()
        request.transport.close()
        return response

    if fault == "stalls":
        monkeypatch.setattr(downloads, "_SECONDS", 0.1)
    host = Loopback()
    host.app.router.add_get("/file", serve)
    async with host:
        with pytest.raises(AdapterError, match=cause) as refusal:
            await downloads.fetch(Attachment("two\nlines.py", 1, f"{host.url}/file"), 5000)
    assert "\n" not in str(refusal.value)
    assert "127.0.0.1" not in str(refusal.value)


async def test_typing_is_shown_before_the_reply(campus):
    message = await hear(campus)
    assert campus.typing_shown == 0
    async with platform_of(campus).typing(message.place, message.id):
        assert campus.typing_shown == 1


async def test_a_full_card_of_buttons_comes_back_as_sent(campus):
    arguments = ["", "a:b::c", "#1", "<b> & é 🙂", "x" * (MAX_BUTTON_ID - len("pick:")), "same", "same", "same"]
    arguments += map(str, range(MAX_BUTTONS - len(arguments)))
    buttons = tuple(Button(f"{n} {'long ' * 20 * (n == 9)}".strip(), "pick", each) for n, each in enumerate(arguments))
    pressed = []

    async def answer(invocation):
        pressed.append((invocation.action, invocation.argument))
        return card("Picked")

    place = (await hear(campus)).place
    campus.bot.on_invocation = answer
    stored = card(Part("diff", DIFF), buttons=buttons).to_json()
    await platform_of(campus).send(place, Card.from_json(stored), "key")
    [post] = await campus.posts("otters")
    assert DIFF in post.text
    for label in post.buttons:
        await campus.press("Bo", post, label)
    assert pressed == [("pick", argument) for argument in arguments]


def test_buttons_that_no_platform_would_take_are_refused_at_once():
    with pytest.raises(ValueError, match="at most 25"):
        card("Pick", buttons=tuple(Button("One", "pick", str(n)) for n in range(MAX_BUTTONS + 1)))
    with pytest.raises(ValueError, match="99 characters"):
        card("Pick", buttons=(Button("One", "pick", "x" * 96),))


async def test_the_terminal_draws_a_diff_and_takes_no_files():
    console = Console(width=40)
    with console.capture() as drawn:
        console.print(draw(card(Part("diff", DIFF))))
    assert [line.strip() for line in drawn.get().splitlines()] == DIFF.splitlines()
    with pytest.raises(AdapterError, match="Paste its text"):
        await Terminal(print).download(Attachment("mean.py", 1, ""), 100)
