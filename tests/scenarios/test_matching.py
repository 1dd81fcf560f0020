"""`/deskmate pair`: who is offered, and what becomes of an offer."""

import asyncio

import pytest

from storage.tables import Guest, Offer, Pairing
from tests.support.slack_campus import SlackCampus

NOW, WAIT, JOIN, STOP = "Start with Deskmate now", "Wait for a classmate", "Pair with a classmate", "Stop waiting"


@pytest.fixture(autouse=True)
async def course(campus):
    await campus.set_up_course()


async def ask(campus, student, **task):
    return await campus.command(student, "otters", "pair", **task)


async def test_a_waiting_classmate_comes_first_but_not_twice_running(campus):
    first = await ask(campus, "Bo", task="word-count")
    assert first.buttons == (await ask(campus, "Cleo")).buttons == [WAIT, NOW], "asking is not yet waiting"
    waiting = await campus.press("Bo", first, WAIT)
    assert waiting.buttons == [NOW, STOP]
    await campus.restart()

    offer = await ask(campus, "Cleo")
    assert offer.buttons == [JOIN, NOW]
    assert ("word-count" in offer.text, "Bo" in offer.text) == (True, False)
    assert "Bo" in (await campus.press("Cleo", offer, JOIN)).text
    [to_bo], [to_cleo] = await campus.inbox("Bo"), await campus.inbox("Cleo")
    assert to_bo.text == to_cleo.text
    assert all(fact in to_bo.text for fact in ("Bo", "Cleo", "count_words"))
    assert "is over" in (await campus.press("Bo", waiting, NOW)).text
    await campus.wait(minutes=20)
    assert len(await campus.inbox("Bo")) == 1

    await campus.press("Bo", await ask(campus, "Bo"), WAIT)
    assert (await ask(campus, "Cleo")).buttons == [WAIT, NOW]
    assert (await ask(campus, "Ana Ruiz")).buttons == [JOIN, NOW]
    await campus.wait(days=15)
    await campus.press("Bo", await ask(campus, "Bo"), WAIT)
    assert (await ask(campus, "Cleo")).buttons == [JOIN, NOW]


async def test_waiting_always_has_an_outcome(campus):
    await campus.press("Bo", await ask(campus, "Bo", task="leap-year"), WAIT)
    await campus.wait(minutes=14)
    assert (await ask(campus, "Bo")).buttons == [NOW, STOP], "asking again does not end the wait"
    assert await campus.inbox("Bo") == []
    late = await ask(campus, "Cleo")
    await campus.restart()
    await campus.wait(minutes=2)
    [outcome] = await campus.inbox("Bo")
    assert outcome.buttons == [NOW, WAIT]
    assert (await campus.press("Cleo", late, JOIN)).buttons == [WAIT, NOW]

    await campus.press("Bo", await campus.press("Bo", outcome, WAIT), STOP)
    assert (await ask(campus, "Cleo")).buttons == [WAIT, NOW]
    await campus.wait(minutes=16)
    assert len(await campus.inbox("Bo")) == 1

    await campus.press("Bo", await ask(campus, "Bo", task="leap-year"), WAIT)
    await campus.wait(minutes=16)
    await campus.press("Bo", await campus.latest("Bo"), NOW)
    assert "is_leap" in (await campus.latest("Bo")).text

    await campus.press("Ana Ruiz", await ask(campus, "Ana Ruiz"), WAIT)
    offer = await ask(campus, "Cleo")
    await campus.command("Ana Ruiz", "otters", "leave")
    assert (await campus.press("Cleo", offer, JOIN)).buttons == [WAIT, NOW]
    await campus.wait(days=2)
    assert await campus.rows(Offer) == await campus.inbox("Cleo") == await campus.inbox("Ana Ruiz") == []


async def test_of_two_who_press_at_once_one_gets_the_classmate(campus):
    async def together(label, cards):
        campus.runs_jobs = False
        presses = [campus.press(student, seen, label) for student, seen in cards.items()]
        # simcord takes one press at a time. Both cards were still shown before either press.
        answers = (
            await asyncio.gather(*presses) if isinstance(campus, SlackCampus) else [await each for each in presses]
        )
        campus.runs_jobs = True
        await campus.settle()
        return dict(zip(cards, answers, strict=True))

    answers = await together(WAIT, {student: await ask(campus, student) for student in ("Bo", "Cleo")})
    assert sorted(answer.buttons for answer in answers.values()) == [[JOIN, NOW], [NOW, STOP]]
    joiners = {student: answer for student, answer in answers.items() if JOIN in answer.buttons}
    answers = await together(JOIN, joiners | {"Ana Ruiz": await ask(campus, "Ana Ruiz")})
    assert sorted(answer.buttons for answer in answers.values()) == [[], [WAIT, NOW]]
    assert len(await campus.rows(Pairing)) == len(await campus.rows(Guest)) == 1


async def test_consent_is_asked_inline_and_the_command_goes_on(campus):
    too_long = await ask(campus, "Dan", task="reverse a linked list " * 9)
    assert "ask for it again" in too_long.text
    notice = await ask(campus, "Dan", task="reverse a list: in place")
    assert await campus.rows(Offer) == []
    choices = await campus.press("Dan", notice, "Take part without tips")
    assert ("without tips" in choices.text, choices.buttons) == (True, [WAIT, NOW])
    await campus.press("Dan", choices, NOW)
    assert "reverse a list: in place" in (await campus.latest("Dan")).text
