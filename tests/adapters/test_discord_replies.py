"""Forms, pages and files in answer to a command or a button."""

import asyncio

import discord
import pytest

from adapters.cards import MAX_BUTTON_ID, Button, Field, FieldError, File, Form, card, pages
from adapters.discord import answering
from adapters.discord.answering import CORRECT_FORM
from tests.support.discord_rules import MAX_FILE

FORM = Form(
    "Ask for help",
    "ask",
    (
        Field("topic", "Topic", "marks", hint="A word or two"),
        Field("story", "What happened", kind="paragraph", required=False),
        Field("named", "Named?", "no", choices=("yes", "no")),
        Field("urgency", "Urgency", choices=("today", "this week"), required=False),
        Field("log", "A log", kind="file", required=False),
    ),
    argument="a:b".ljust(MAX_BUTTON_ID - len("ask:"), "x"),
)
TYPED = {"topic": "*ours*", "story": "line one\nline two", "named": "yes", "urgency": ""}


@pytest.fixture
def campus(discord_campus):
    return discord_campus


def answer_with(campus, *replies):
    """Returns the list that the invocations go to."""
    invocations, replies = [], iter(replies)

    async def answer(invocation):
        invocations.append(invocation)
        return next(replies)

    campus.bot.on_invocation = answer
    return invocations


async def test_a_form_shows_and_returns_every_kind_of_field(campus):
    invocations = answer_with(campus, FORM, card("Sent"), card("Sent"))
    form = await campus.command("Bo", "otters", "help")
    topic, story, *_ = form.handle.modal["components"]
    assert (topic["description"], story["component"]["style"]) == ("A word or two", discord.TextStyle.paragraph.value)
    await campus.submit("Bo", form, {})
    await campus.submit("Bo", form, TYPED, files={"log": ("run.txt", b"oops")})
    _, untouched, filled = invocations
    assert (untouched.fields, untouched.files) == ({"topic": "marks", "story": "", "named": "no", "urgency": ""}, {})
    assert (filled.action, filled.argument, filled.fields) == ("ask", FORM.argument, TYPED)
    assert (filled.files["log"].name, await campus.platform.download(filled.files["log"], 4)) == ("run.txt", b"oops")


async def test_a_button_in_the_inbox_opens_a_form_and_one_form_leads_to_another(campus):
    second = Form("Last step", "finish", (Field("sure", "Sure?"),))
    invocations = answer_with(campus, FORM, second, card("Done"))
    inbox = await campus.platform.open_inbox(campus.space, str(campus.users["Bo"].id))
    await campus.platform.send(inbox, card("Need help?", buttons=(Button("Ask", "open"),)), "key")
    form = await campus.press("Bo", await campus.latest("Bo"), "Ask")
    assert (await campus.submit("Bo", await campus.submit("Bo", form, {}), {"sure": "yes"})).text == "Done"
    assert [(each.action, each.place) for each in invocations] == [("open", inbox), ("ask", inbox), ("finish", inbox)]


async def test_a_refused_form_opens_again_with_what_each_person_typed(campus):
    refusal = FieldError("topic", "No such topic.")
    answer_with(campus, FORM, FORM, refusal, refusal, card("Sent"))
    forms = {name: await campus.command(name, "otters", "help") for name in ("Bo", "Cleo")}
    refused = await campus.submit("Bo", forms["Bo"], TYPED)
    await campus.submit("Cleo", forms["Cleo"], {"story": "hers"})
    assert refused.text == "No such topic.\nNothing was saved."
    again = await campus.press("Bo", refused, CORRECT_FORM)
    assert again.form == TYPED | {"log": ""}
    await campus.submit("Bo", again, {"topic": "marks"})
    assert "no longer open" in (await campus.press("Bo", refused, CORRECT_FORM)).text


async def test_what_was_typed_is_forgotten_after_an_hour(campus):
    answer_with(campus, FORM, FieldError("topic", "No such topic."))
    refused = await campus.submit("Bo", await campus.command("Bo", "otters", "help"), TYPED)
    await campus.wait(minutes=59)
    assert (await campus.press("Bo", refused, CORRECT_FORM)).form["story"] == TYPED["story"]
    await campus.wait(minutes=61)
    assert "no longer open" in (await campus.press("Bo", refused, CORRECT_FORM)).text


async def test_a_form_refused_after_a_restart_gives_back_what_was_typed(campus):
    answer_with(campus, FORM)
    form = await campus.command("Bo", "otters", "help")
    await campus.restart()
    answer_with(campus, FieldError("topic", "No such topic."))
    assert TYPED["story"] in (await campus.submit("Bo", form, TYPED)).text


async def test_a_form_that_comes_too_late_is_one_press_away(campus, monkeypatch):
    async def slowly(_invocation):
        await asyncio.sleep(0.6)
        return FORM

    monkeypatch.setattr(answering, "_DEFER_AFTER_SECONDS", 0.3)
    campus.bot.on_invocation = slowly
    assert (await campus.command("Bo", "otters", "help")).form["topic"] == "marks"
    kinds = [each.json["type"] for each in campus.env.http_requests if each.path.endswith("/callback")]
    assert [discord.InteractionResponseType(each).name for each in kinds] == ["deferred_channel_message", "modal"]


async def test_pages_come_in_order_and_whole(campus):
    text = "\n".join(f"team_{number}: @everyone is here" for number in range(350))
    answer_with(campus, pages(text, buttons=(Button("Apply", "apply"),)), card("Applied"))
    reply = await campus.command("Bo", "otters", "help")
    assert (len(reply.pages), reply.text.replace("\u200b", ""), reply.pings) == (3, text, False)
    assert (await campus.press("Bo", reply, "Apply")).text == "Applied"


async def test_text_that_outgrows_a_message_once_escaped_also_comes_as_a_file(campus):
    answer_with(campus, card("_*" * 1700))
    assert (await campus.command("Bo", "otters", "help")).files == {"message.txt": b"_*" * 1700}


async def test_a_reply_has_its_files_or_says_that_they_are_too_large(campus):
    answer_with(campus, *(card("Yours", files=(File("data.json", b"0" * size),)) for size in (2, MAX_FILE + 1)))
    reply = await campus.command("Bo", "otters", "help")
    assert (reply.pages, reply.files) == (["Yours"], {"data.json": b"00"})
    reply = await campus.command("Bo", "otters", "help")
    assert reply.text.startswith("Yours\nDiscord refused data.json as too large")
