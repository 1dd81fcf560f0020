import asyncio

import pytest

from storage.tables import Turn
from tests.support.campus import TA
from tests.support.lines import OTHERING
from tests.support.model_server import LINES

FIRST = "```python\ndef longest(words):\n    return words[0]\n\ndef shortest(words):\n    return min(words)\n```"
SECOND = "```python\ndef longest(words):\n    return max(words) if len(words) > 0 else None\n```"


@pytest.fixture(autouse=True)
async def course(campus):
    await campus.set_up_course()


async def test_a_pairing_by_command_keeps_its_code_across_a_restart(campus):
    await campus.command("Bo", "otters", "pair", task="find the longest word")
    [greeting] = await campus.inbox("Bo")
    assert "an AI" in greeting.text
    assert "find the longest word" in greeting.text

    await campus.say("Bo", None, FIRST)
    await campus.restart()
    second = await campus.say("Bo", None, f"better now\n{SECOND}")
    assert [reply.text for reply in (await campus.inbox("Bo"))[1:]] == list(LINES[:2])
    assert campus.model_server.last_prompt.count("find the longest word") == 1
    code = (await campus.press("Bo", greeting, "Show code")).text
    assert "len(words) > 0" in code
    assert "def shortest" in code
    assert "words[0]" not in code

    await campus.delete("Bo", second)
    assert "words[0]" in (await campus.press("Bo", greeting, "Show code")).text
    await campus.press("Bo", greeting, "End")
    await campus.say("Bo", None, "new topic: sorting")
    assert "an AI" in (await campus.inbox("Bo"))[-1].text
    assert "longest" not in campus.model_server.last_prompt


async def test_in_a_thread_it_follows_one_student_and_waits_to_be_addressed_by_several(campus):
    thread = await campus.say("Bo", "otters", "@Deskmate we need the longest word")
    await campus.say("Bo", "otters", "I think we loop", thread=thread)
    await campus.say("Cleo", "otters", "or we sort by length", thread=thread)
    await campus.say("Dan", "otters", "words from outside the pairing", thread=thread)
    await campus.say("Bo", "otters", "could be", thread=thread)
    assert len(await campus.posts("otters", thread=thread)) == 2
    await campus.say("Cleo", "otters", "@Deskmate is sorting too slow?", thread=thread)
    greeting, *replies = await campus.posts("otters", thread=thread)
    assert len(replies) == 2
    assert "sort by length" in campus.model_server.last_prompt
    assert "outside the pairing" not in campus.model_server.last_prompt
    assert "Only somebody who is in" in (await campus.press("Ana Ruiz", greeting, "End")).text


async def test_an_outside_model_is_told_no_names(campus):
    await campus.say("Bo", None, "ana and @Dan say Ruiz (ana@example.edu) is right\n```\n# by Cleo\ndef f(): pass\n```")
    prompt = campus.model_server.last_prompt
    assert "NAME and NAME say NAME (NAME) is right" in prompt
    assert "# by NAME" in prompt


async def test_whoever_it_cannot_pair_with_gets_an_answer_and_is_not_stored(campus):
    await campus.say("Dan", "otters", "@Deskmate hello")
    await campus.say("Dan", "otters", "@Deskmate hello again")
    await campus.say(TA, "otters", "@Deskmate hello")
    _notice, to_dan, to_staff = await campus.posts("otters")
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


async def test_messages_that_pile_up_get_one_reply(campus):
    campus.runs_jobs = False
    await campus.say("Bo", None, "we have to sort a list")
    campus.runs_jobs = True
    await campus.say("Bo", None, "of dates")
    assert len(await campus.inbox("Bo")) == 1
    assert "of dates" in campus.model_server.last_prompt


async def test_a_dead_model_gets_a_plain_message_and_leaks_nothing_to_the_log(campus, caplog):
    campus.model_server.status = 400
    await campus.say("Bo", None, "we have to sort a list")
    assert "can't reach my language model" in (await campus.inbox("Bo"))[0].text
    assert "HTTP 400" in caplog.text
    assert "sort a list" not in caplog.text


async def test_a_slow_model_delays_nobody_else(campus):
    async def until(condition):
        async with asyncio.timeout(20):
            while not await condition():  # noqa: ASYNC110
                await asyncio.sleep(0.02)

    campus.runs_jobs = False
    campus.model_server.released.clear()
    runner = asyncio.create_task(campus.bot.runner.run_forever())
    try:
        await campus.say("Cleo", None, "we have to sort a list")
        await campus.say("Bo", "otters", OTHERING)
        await campus.command(TA, "staff", "report")
        await until(lambda: campus.posts("staff"))
        await campus.wait(minutes=1)
        await until(lambda: campus.inbox("Bo"))
        assert await campus.inbox("Cleo") == []
        campus.model_server.released.set()
        await until(lambda: campus.inbox("Cleo"))
    finally:
        runner.cancel()
        await asyncio.wait([runner])
