"""One student and the partner, in a direct message."""

import pytest

from bot.partner.models.client import ServerModel
from storage.tables import Pairing, Turn
from tests.support.campus import TA
from tests.support.code import ALMOST, SOLVED, fenced

FIRST = fenced("def longest(words):\n    return words[0]\n\ndef shortest(words):\n    return min(words)")
SECOND = "def longest(words):\n    return max(words) if len(words) > 0 else None"
BUTTONS = ["Run tests", "Show code", "Swap roles", "Hint", "Ask a TA", "End"]


@pytest.fixture(autouse=True)
async def course(campus):
    await campus.set_up_course()


async def test_a_pairing_by_command_keeps_its_code_across_a_restart(campus):
    greeting = await campus.pair_with_deskmate("Bo", "find the longest word")
    assert "an AI" in greeting.text
    assert "find the longest word" in greeting.text

    await campus.say("Bo", None, FIRST)
    await campus.restart()
    second = await campus.say("Bo", None, f"better now\n{SECOND}")
    assert len(await campus.inbox("Bo")) == 3
    assert campus.model_server.last_prompt.count("find the longest word") == 1
    code = (await campus.press("Bo", greeting, "Show code")).text
    assert "len(words) > 0" in code
    assert "def shortest" in code
    assert "words[0]" not in code

    await campus.delete("Bo", second)
    assert "words[0]" in (await campus.press("Bo", greeting, "Show code")).text
    await campus.press("Bo", greeting, "End")
    await campus.say("Bo", None, "we have to sort a list of dates")
    assert "an AI" in (await campus.inbox("Bo"))[-1].text
    assert "longest" not in campus.model_server.last_prompt


async def test_a_reply_that_waited_long_for_the_embedded_model_is_scripted(campus, monkeypatch):
    monkeypatch.setattr(ServerModel, "embedded", True)
    await campus.pair_with_deskmate("Bo", "find the longest word")
    for waited, asks_the_model in ((31, False), (29, True)):
        campus.runs_jobs = False
        await campus.say("Bo", None, "what is a dict?")
        campus.runs_jobs = True
        await campus.wait(seconds=waited)
        assert bool(campus.model_server.requests) == asks_the_model
        assert ("busy with other pairs" in (await campus.latest("Bo")).text) != asks_the_model


async def test_every_button_works_after_a_restart(campus):
    greeting = await campus.pair_with_deskmate("Bo", "Word count")
    assert greeting.buttons == BUTTONS
    assert "def count_words" in greeting.text
    await campus.say("Bo", None, fenced(ALMOST))
    assert "The the" in (await campus.latest("Bo")).text
    assert campus.typing_shown
    await campus.restart()

    async def press(label):
        await campus.press("Bo", greeting, label)
        return (await campus.moves())[-1], (await campus.latest("Bo")).text

    move, text = await press("Run tests")
    assert (move, "5 of 6" in text) == ("report_run", True)
    assert ALMOST in (await campus.press("Bo", greeting, "Show code")).text
    assert (await press("Hint"))[0] == "hint"
    assert [(await press("Swap roles"))[0] for _ in range(2)] == ["take_keyboard", "hand_back"]
    move, text = await press("Ask a TA")
    assert (move, ALMOST in text, "The the" in text) == ("summarise_for_ta", True, True)

    campus.runs_jobs = False
    await campus.press("Bo", greeting, "Swap roles")
    campus.runs_jobs = True
    assert (await press("Swap roles"))[0] == "take_keyboard", "a double press is one swap"

    await campus.say("Bo", None, fenced(SOLVED))
    move, recap = await press("End")
    assert (move, "6 of 6" in recap, SOLVED in recap) == ("celebrate", True, True)
    count = len(await campus.inbox("Bo"))
    assert "is over" in (await campus.press("Bo", greeting, "Hint")).text
    await campus.press("Bo", greeting, "End")
    assert len(await campus.inbox("Bo")) == count


async def test_the_partner_types_a_described_line_and_shows_the_diff(campus):
    greeting = await campus.pair_with_deskmate("Bo", "word-count")
    begun = "def count_words(text):\n    counts = {}\n"
    await campus.say("Bo", None, fenced(f"{begun}    return counts"))
    await campus.press("Bo", greeting, "Swap roles")
    campus.model_server.replies.append(fenced(f"{begun}    words = text.split()\n    return counts"))
    await campus.say("Bo", None, "split the text into a variable called words")
    assert (await campus.moves())[-1] == "edit"
    assert "\n+    words = text.split()\n" in (await campus.latest("Bo")).text
    await campus.restart()
    assert "words = text.split()" in (await campus.press("Bo", greeting, "Show code")).text

    await campus.wait(days=4)
    await campus.say("Bo", None, "hello again")
    recap, afresh = (await campus.inbox("Bo"))[-2:]
    assert ("I typed 1" in recap.text, "an AI" in afresh.text) == (True, True)
    assert [bool(each.ended_at) for each in await campus.rows(Pairing)] == [True, False]


async def test_another_language_is_talked_through_and_distress_gets_the_contacts(campus):
    await campus.pair_with_deskmate("Bo", "sum the numbers in an array")
    await campus.say("Bo", None, "```java\npublic class Sum {\n    int total = 0;\n}\n```")
    assert "Java" in (await campus.latest("Bo")).text
    await campus.say("Bo", None, "run it")
    assert (await campus.moves())[-1] == "ask_to_run"
    assert {turn.passed for turn in await campus.rows(Turn)} == {None}

    contacts = "Dr Okafor, room 12, or Nightline on 555 0100"
    assert "for course staff" in (await campus.command("Bo", "otters", "contacts", contacts="me")).text
    await campus.command(TA, "staff", "contacts", contacts=contacts)
    await campus.say("Bo", None, "I can't take it anymore, I feel hopeless")
    assert contacts in (await campus.latest("Bo")).text
    await campus.say("Bo", None, "maybe we loop over the array")
    assert "loop over the array" in campus.model_server.last_prompt
    assert "Okafor" not in campus.model_server.all_prompts


async def test_whoever_it_cannot_pair_with_gets_an_answer_and_is_not_stored(campus):
    await campus.redeliver(await campus.say("Dan", "otters", "@Deskmate hello"))
    for _ in range(4):
        await campus.say("Dan", "otters", "@Deskmate hello again")
    await campus.say(TA, "otters", "@Deskmate hello")
    _notice, to_dan, _second, _third, to_staff = await campus.posts("otters")
    assert to_dan.text == to_staff.text
    assert "take part" not in to_dan.text
    await campus.say("Dan", None, "hello")
    assert "Take part" in (await campus.inbox("Dan"))[0].buttons
    assert "Take part" in (await campus.command("Dan", "otters", "pair")).buttons
    await campus.say("Bo", "general", "@Deskmate hello")
    assert "/deskmate pair" in (await campus.posts("general"))[0].text
    await campus.say(TA, None, "hello")
    assert "take part" in (await campus.inbox(TA))[0].text
    assert await campus.rows(Turn) == campus.model_server.requests == []
