"""What a model server is sent, how often, and what happens when it fails."""

import asyncio
import re
from datetime import timedelta

import pytest

from bot.partner import script
from storage.tables import ModelUse, Turn
from tests.support.campus import TA
from tests.support.code import fenced
from tests.support.lines import OTHERING


@pytest.fixture(autouse=True)
async def course(campus):
    await campus.set_up_course()


async def test_no_name_reaches_it_by_any_route(campus):
    server = campus.model_server
    await campus.say("Bo", None, "ana and @Dan say Ruiz (ana@example.edu) is right\n```\n# by Cleo\ndef f(): pass\n```")
    assert "NAME and NAME say NAME (NAME) is right" in server.last_prompt
    assert "# by NAME" in server.last_prompt

    await campus.say("Ana Ruiz", "otters", "Cleo and @Dan wrote the parser")
    await campus.say("Bo", "otters", "@Deskmate we have to test what Cleo wrote")
    assert "wrote the parser" in server.last_prompt

    greeting = await campus.pair_with_deskmate("Cleo", "word-count")
    await campus.say("Cleo", None, fenced("def count_words(text):\n    n = 1\n    return {'Ana Ruiz': n}"))
    assert "Ana Ruiz" in (await campus.latest("Cleo")).text
    await campus.press("Cleo", greeting, "Hint")
    await campus.press("Cleo", greeting, "Swap roles")
    await campus.say("Cleo", None, "add a line that prints hello to Bo")
    assert "prints hello to NAME" in server.last_prompt
    assert re.findall(r"(?i)\b(?:ana|ruiz|bo|cleo|dan)\b", server.all_prompts) == []


async def test_quick_messages_get_one_reply(campus):
    campus.settings = {"reply_delay": timedelta(seconds=30)}
    await campus.restart()
    for words in ("we have to sort a list", "of dates", "newest first"):
        await campus.say("Bo", None, words)
        await campus.wait(seconds=20)
    assert await campus.inbox("Bo") == []
    await campus.wait(seconds=20)
    assert len(await campus.inbox("Bo")) == len(campus.model_server.requests) == 1
    assert "of dates\nnewest first" in campus.model_server.last_prompt


async def test_a_student_and_a_course_each_have_a_budget_for_the_day(campus):
    async def worded_by(student):
        await campus.say(student, None, "maybe we sort the list of dates first")
        return (await campus.rows(Turn))[-1].worded_by

    campus.settings = {"daily_requests": (2, 3)}
    await campus.restart()
    assert [await worded_by("Bo") for _ in range(3)] == ["model", "model", "script"]
    assert script.OVER_BUDGET in (await campus.latest("Bo")).text
    await campus.restart()
    await campus.command("Bo", "otters", "leave")
    assert [(each.student_id, each.requests) for each in await campus.rows(ModelUse)] == [(None, 2)]
    assert [await worded_by("Cleo") for _ in range(2)] == ["model", "script"]
    assert len(campus.model_server.requests) == 3
    await campus.wait(days=1)
    assert await worded_by("Cleo") == "model"


async def test_its_settings_reach_it_and_a_failure_gets_a_plain_message(campus, caplog):
    server = campus.model_server

    async def options_sent(words):
        await campus.say("Bo", None, words)
        return {key: value for key, value in server.requests[-1].items() if key not in ("messages", "model")}

    assert await options_sent("we have to sort a list") == {"max_tokens": 300}
    server.status = 400
    await campus.say("Bo", None, "we could sort a list by hand")
    assert script.MODEL_DOWN in (await campus.latest("Bo")).text
    assert ("HTTP 400" in caplog.text, "sort a list" in caplog.text) == (True, False)

    campus.model_settings = {"llm_token_field": "max_completion_tokens", "llm_temperature": 0, "llm_timeout": 1.5}
    await campus.restart()
    server.requests.clear()
    server.released.clear()
    try:
        assert await options_sent("or by date") == {"max_completion_tokens": 300, "temperature": 0}
    finally:
        server.released.set()
    assert script.MODEL_DOWN in (await campus.latest("Bo")).text
    assert (len(server.requests), "DESKMATE_LLM_TIMEOUT" in caplog.text) == (2, True)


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
