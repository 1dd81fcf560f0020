"""Two students who pair with each other, each in their own direct message."""

import re

import pytest

from storage.tables import Guest, Offer, Outgoing, Pairing, Turn
from tests.support.code import ALMOST, SOLVED, fenced

TRACEBACK = 'Traceback (most recent call last):\n  File "a.py", line 2, in f\n    return 1 / n\nZeroDivisionError: oops'


@pytest.fixture(autouse=True)
async def course(campus):
    await campus.set_up_course()


async def both(campus):
    to_bo, to_cleo = await campus.latest("Bo"), await campus.latest("Cleo")
    assert to_bo.text == to_cleo.text
    return to_bo.text


async def test_they_share_code_tests_swaps_and_the_recap(campus):
    bo, cleo = await campus.pair_classmates("Bo", "Cleo")
    await campus.say("Cleo", None, "let's do word count")
    assert "count_words" in await both(campus)
    assert "let's do word count" in (await campus.inbox("Bo"))[-2].text

    await campus.say("Bo", None, fenced(ALMOST))
    assert "5 of 6" in await both(campus)
    assert ALMOST in (await campus.press("Cleo", cleo, "Show code")).text
    assert campus.model_server.requests == []
    await campus.restart()

    await campus.press("Cleo", cleo, "Hint")
    assert (await both(campus)).startswith("Cleo asked for a hint.")
    await campus.press("Bo", bo, "Swap roles")
    assert re.match(r"Bo asked for a swap.*Cleo (is )?driv", await both(campus), re.DOTALL)
    typing = campus.typing_shown
    await campus.say("Cleo", None, "Deskmate, what is a dict?")
    assert ((await campus.moves())[-1], campus.typing_shown > typing) == ("explain", True)

    said = len(await campus.moves())
    for number in range(12):
        await campus.say(("Bo", "Cleo")[number % 2], None, f"thought {number}")
    assert (await campus.moves())[said:] == ["remind_to_swap"]

    await campus.say("Cleo", None, "", files={"words.py": SOLVED.encode()})
    assert SOLVED in (await campus.inbox("Bo"))[-2].text
    await campus.press("Cleo", cleo, "End")
    recap = await both(campus)
    assert ("6 of 6" in recap, SOLVED in recap) == (True, True)
    assert "classmate has ended" in (await campus.inbox("Bo"))[-2].text
    assert not re.search(r"\b(Bo|Cleo)\b", campus.model_server.all_prompts)


async def test_the_relay_loses_nothing(campus):
    await campus.pair_classmates("Bo", "Cleo", "a task of our own")

    async def relayed(text, **files):
        known = len(await campus.inbox("Cleo"))
        said = await campus.say("Bo", None, text, **files)
        cards = (await campus.inbox("Cleo"))[known:]
        assert all(each.text.startswith("Bo") and not each.pings for each in cards)
        return said, cards

    said, [seen] = await relayed(f"first\nsecond\n```\n{TRACEBACK}\n```\nthen\n```x = 1```\nlast @everyone")
    assert re.search(rf"first\n(> )?second\n.*{re.escape(TRACEBACK)}.*then.*x = 1.*last", seen.text, re.DOTALL)
    await campus.add_link_preview(said)
    await campus.redeliver(said)
    assert (await campus.latest("Cleo")).text == seen.text
    await campus.edit("Bo", said, "never mind")
    assert re.match(r"Bo \(edited\).*never mind", (await campus.latest("Cleo")).text, re.DOTALL)
    assert TRACEBACK in (await relayed(TRACEBACK))[1][0].text

    _, cards = await relayed("*_\n" * 600 + "the end")
    assert (sum(each.text.count("*_") for each in cards), cards[-1].text.endswith("the end")) == (600, True)
    program = "\n".join(f"x{number} = {number}" for number in range(900)).encode()
    _, (words, file) = await relayed("all of it", files={"big.py": program})
    assert ("all of it" in words.text, list(file.files.values())) == (True, [program])

    _, [seen] = await relayed("see the picture", files={"shot.png": b"\x89PNG"})
    assert "see the picture" in seen.text
    assert "pass on pictures" in (await campus.latest("Bo")).text


@pytest.mark.parametrize(("leaves", "stays"), [("Bo", "Cleo"), ("Cleo", "Bo")])
async def test_when_one_leaves_the_course_the_other_is_told_and_nothing_is_kept(campus, leaves, stays):
    await campus.pair_classmates("Bo", "Cleo", "word-count")
    await campus.say(stays, None, fenced(ALMOST))
    await campus.press(leaves, await campus.command(leaves, "otters", "pair"), "Wait for a classmate")
    heard = len(await campus.inbox(leaves))
    await campus.command(leaves, "otters", "leave")
    notice, recap = (await campus.inbox(stays))[-2:]
    assert ("classmate has ended" in notice.text, ALMOST in recap.text) == (True, True)
    assert [await campus.rows(table) for table in (Pairing, Guest, Turn, Offer)] == [[]] * 4
    assert {each.card for each in await campus.rows(Outgoing)} == {None}
    await campus.say(stays, None, "are you there?")
    assert "an AI" in (await campus.latest(stays)).text
    assert len(await campus.inbox(leaves)) == heard


async def test_nobody_is_left_talking_to_a_classmate_who_is_gone(campus):
    await campus.pair_classmates("Bo", "Cleo")
    await campus.pair_with_deskmate("Cleo")
    assert "classmate has ended" in (await campus.inbox("Bo"))[-2].text

    await campus.pair_classmates("Bo", "Ana Ruiz")
    campus.close_inbox("Ana Ruiz")
    await campus.say("Bo", None, "hello?")
    assert "not reaching" in (await campus.inbox("Bo"))[-2].text
    assert [bool(each.ended_at) for each in await campus.rows(Pairing)] == [True, False, True]

    await campus.wait(days=31)
    assert [await campus.rows(table) for table in (Pairing, Guest, Turn)] == [[]] * 3
