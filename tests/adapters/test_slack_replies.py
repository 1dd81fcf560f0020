"""Long replies, files and forms on Slack, which shows them in three different places."""

import asyncio

import pytest

from adapters.cards import MAX_BUTTONS, Button, Field, FieldError, File, Form, Pages, card, pages
from adapters.slack import interactions, work
from tests.support import slack_listener
from tests.support.slack_blocks import text_of
from tests.support.slack_replies import until

bare = slack_listener.bare
FORM = Form(
    "Roster",
    "save",
    (
        Field("title", "Title", "Intro", hint="As students know it"),
        Field("notes", "Notes", kind="paragraph", required=False),
        Field("day", "Day", "Monday", choices=("Monday", "x" * 100)),
        Field("mode", "Mode", choices=("on", "off"), required=False),
        Field("sheet", "Sheet", kind="file", required=False),
    ),
    argument="7: a/b",
)
AGAIN = Button("Again", "open", "8")
LINES = "\n".join(f"line {number} <!channel> & more" for number in range(400))
REPORT = File("report.csv", b"a,b")


@pytest.fixture(autouse=True)
def _replies(bare):
    bare.bot.replies |= {"open": FORM, "menu": card("Menu", buttons=(AGAIN,))}


@pytest.fixture
def slow(bare, monkeypatch):
    """Returns a function that makes replies wait, and returns the event that they wait for."""

    def hold():
        monkeypatch.setattr(work, "_PATIENCE_SECONDS", 0.02)
        monkeypatch.setattr(interactions, "_SETTLING_SECONDS", 0.1)
        bare.bot.gate = asyncio.Event()
        return bare.bot.gate

    return hold


async def once_waiting(bare, action):
    acting = asyncio.create_task(action)
    await until(lambda: any(view.get("notify_on_close") for view in bare.server.views.values()))
    return acting


async def test_a_form_brings_back_its_argument_fields_and_file(bare):
    form = await bare.command("Bo", "otters", "open")
    assert form.form == {"title": "Intro", "notes": "", "day": "Monday", "mode": "", "sheet": ""}
    title, notes, *_ = form.handle["blocks"]
    assert (title["hint"]["text"], notes["element"]["multiline"]) == ("As students know it", True)
    await bare.submit("Bo", form, {"day": "x" * 100}, files={"sheet": ("class.csv", b"name,team")})
    sent = bare.bot.invocations[-1]
    assert (sent.action, sent.argument, sent.place) == ("save", "7: a/b", bare.place("otters"))
    assert sent.fields == {"title": "Intro", "notes": "", "day": "x" * 100, "mode": ""}
    assert await bare.platform.download(sent.files["sheet"], 100) == b"name,team"


@pytest.mark.parametrize("start", ["ephemeral", "inbox", "thread"])
async def test_buttons_and_forms_follow_each_other_and_keep_their_place(bare, start):
    parent = await bare.say("Bo", "otters", "parent")
    place = bare.place("otters", parent if start == "thread" else None)
    if start == "inbox":
        place = await bare.platform.open_inbox(place.space, bare.users["Bo"])
    if start == "ephemeral":
        seen = await bare.command("Bo", "otters", "menu")
    else:
        await bare.platform.send(place, card("Hello", buttons=(Button("Menu", "menu"),)), "key")
        [hello] = await bare.inbox("Bo") + await bare.posts("otters", parent)
        seen = await bare.press("Bo", hello, "Menu")
    bare.bot.replies["save"] = pages(LINES, buttons=(AGAIN,))
    block_ids = []
    for _ in range(2):
        form = await bare.press("Bo", seen, "Again")
        block_ids.append(form.handle["blocks"][0]["block_id"])
        await bare.restart()
        seen = await bare.submit("Bo", form, {})
        assert (seen.text, len(seen.pages)) == (LINES, 4)
    assert [each.argument for each in bare.bot.invocations] == ["", "8", "7: a/b", "8", "7: a/b"]
    assert {each.place for each in bare.bot.invocations} == {place}
    assert block_ids[0] != block_ids[1]


async def test_the_largest_reply_fits_a_conversation_and_a_modal(bare):
    buttons = tuple(Button("b" * 80, "act", str(number)) for number in range(MAX_BUTTONS))
    for count in (18, 19, 37, 38, 400):
        page = card(*map(str, range(count)), buttons=buttons)
        bare.bot.replies["save"] = Pages((page,) * 4)
        form = await bare.command("Bo", "otters", "open")
        for seen in (await bare.command("Bo", "otters", "save"), await bare.submit("Bo", form, {})):
            assert (seen.pages, len(seen.buttons)) == ([page.plain_text] * 4, 100)


async def test_a_replys_files_go_to_the_inbox_and_it_says_so(bare):
    bare.bot.replies["save"] = pages(LINES * 2, buttons=(AGAIN,))
    form = await bare.command("Bo", "otters", "open")
    for seen in (await bare.command("Bo", "otters", "save"), await bare.submit("Bo", form, {})):
        assert seen.files == {"all.txt": (LINES * 2).encode()}
        assert "I sent all.txt to you in a direct message." in seen.text
        assert (seen.buttons, seen.pings) == (["Again"], False)
    assert (len(await bare.inbox("Bo")), await bare.posts("otters")) == (2, [])


async def test_files_that_cannot_be_sent_are_owned_up_to(bare):
    bare.bot.replies["save"] = card("Your data.", files=(REPORT,))
    bare.close_inbox("Bo")
    seen = await bare.command("Bo", "otters", "save")
    assert "Your data.\nI could not send report.csv" in seen.text
    assert (seen.files, await bare.posts("otters")) == ({}, [])


async def test_a_slow_command_says_so_and_still_has_room_for_four_pages(bare, slow):
    bare.bot.replies["long"], gate = pages(LINES), slow()
    asking = asyncio.create_task(bare.command("Bo", "otters", "long"))
    [note] = await until(lambda: [each for answers in bare.server.answers.values() for each in answers])
    gate.set()
    assert (note["text"], (await asking).text) == ("Working on it…", LINES)


async def test_a_slow_answer_to_a_form_or_its_button_replaces_a_note_to_wait(bare, slow):
    bare.bot.replies["save"] = Pages((card("Data", files=(REPORT,)), card("Next", buttons=(AGAIN,))))
    form, gate = await bare.command("Bo", "otters", "open"), slow()
    submitting = await once_waiting(bare, bare.submit("Bo", form, {}))
    gate.set()
    seen = await submitting
    assert seen.files == {"report.csv": b"a,b"}
    gate.clear()
    pressing = await once_waiting(bare, bare.press("Bo", seen, "Again"))
    gate.set()
    assert (await pressing).form == form.form


async def test_a_late_error_loses_nothing_that_was_typed(bare, slow):
    bare.bot.replies["save"] = FieldError("title", "That title is taken.")
    form, typed = await bare.command("Bo", "otters", "open"), {"title": "Mine", "notes": "a\nb", "mode": "on"}
    at_once = await bare.submit("Bo", form, typed)
    assert (at_once.text, at_once.form) == ("That title is taken.", None)
    gate = slow()
    submitting = await once_waiting(bare, bare.submit("Bo", form, typed))
    gate.set()
    again = await submitting
    assert (again.text, again.form) == ("That title is taken.", form.form | typed)
    del bare.bot.replies["save"]
    assert (await bare.submit("Bo", again, {})).text == "Done."
    assert bare.bot.invocations[-1] == bare.bot.invocations[-2]


@pytest.mark.parametrize("slack_says_so", [True, False])
async def test_whoever_closes_the_note_to_wait_gets_the_answer_in_their_inbox(bare, slow, slack_says_so):
    bare.bot.replies["save"] = bare.bot.replies["menu"]
    form, gate = await bare.command("Bo", "otters", "open"), slow()
    submission = bare.submission("Bo", form, {})
    note = (await bare.server.envelope("interactive", submission))["view"]
    assert "direct message" in text_of(note["blocks"])
    if slack_says_so:
        await bare.server.envelope(
            "interactive", submission | {"type": "view_closed", "view": note | {"id": form.handle["id"]}}
        )
    else:
        bare.server.views.clear()
    gate.set()
    await bare.settle()
    assert (await bare.press("Bo", await bare.latest("Bo"), "Again")).form
    assert bare.bot.invocations[-1].place == bare.place("otters")


async def test_a_reply_whose_address_has_expired_goes_to_the_inbox(bare):
    command = {"command": "/deskmate", "text": "menu", "team_id": "T1", "user_id": bare.users["Bo"]}
    expired = {"channel_id": bare.channels["otters"].id, "trigger_id": "0", "response_url": f"{bare.server.url}/gone"}
    await bare.server.envelope("slash_commands", command | expired)
    await bare.settle()
    assert (await bare.latest("Bo")).text == "Menu"


async def test_a_form_that_slack_will_not_open_is_explained(bare):
    bare.server.faults["views.open"].append("expired_trigger_id")
    assert "try again" in (await bare.command("Bo", "otters", "open")).text
