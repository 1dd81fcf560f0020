import pytest

from bot.course.facilitation.praise import NOTES
from tests.support.lines import NEUTRAL

QUESTION = "does anyone know why the build fails on <@everyone> @here?"


@pytest.fixture(autouse=True)
async def course(campus):
    await campus.set_up_course()
    await campus.configure("Times", time_zone="UTC")
    await campus.wait_until(0, 10)


async def prompts(campus):
    return [post.text for post in (await campus.posts("otters"))[1:]]


async def test_an_unanswered_question_is_raised_once_and_names_nobody(campus):
    await campus.say("Bo", "otters", QUESTION)
    await campus.wait(hours=3)
    assert await prompts(campus) == []
    await campus.wait(hours=2)
    await campus.restart()
    for _ in range(2):
        await campus.wait(hours=13)
    [_, raised] = await campus.posts("otters")
    assert "why the build fails" in raised.text and "Bo" not in raised.text and not raised.pings


async def test_a_question_that_is_answered_solved_or_rude_is_left_alone(campus):
    for lines in (
        [("Bo", QUESTION), ("Dan", "it needs java 21")],
        [("Dan", QUESTION)],
        [("Bo", QUESTION), ("Bo", "nvm, fixed it")],
        [("Bo", "did you even read the spec?")],
    ):
        for user, text in lines:
            await campus.say(user, "otters", text)
        await campus.wait(hours=5)
    assert await prompts(campus) == []


async def test_prompts_wait_out_quiet_hours_share_one_limit_and_have_switches(campus):
    await campus.configure("Times", quiet_hours="12:00 to 20:00")
    await campus.configure("Team prompts", prompts_per_week="2")
    await campus.say("Bo", "otters", QUESTION)
    await campus.wait(hours=5)
    assert await prompts(campus) == []
    await campus.wait(hours=6)
    assert len(await prompts(campus)) == 1
    for user in ("Cleo", "Bo") * 5:
        await campus.say(user, "otters", NEUTRAL)
    await campus.wait(hours=18)
    await campus.say("Bo", "otters", QUESTION)
    await campus.wait(hours=6)
    assert len(await prompts(campus)) == 1

    await campus.configure("Team prompts", weekly_note="off", raises_questions="off")
    await campus.wait_until(4, 21)
    assert len(await prompts(campus)) == 1
    await campus.configure("Team prompts", weekly_note="on", prompts_per_week="7")
    for _ in range(2):
        await campus.wait(hours=13)
    [_, note] = await prompts(campus)
    assert NOTES["turns"] in note and not any(map(str.isdigit, note))
