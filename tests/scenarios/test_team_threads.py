"""The partner in a thread of a team's channel."""

import pytest

from storage.tables import Pairing
from tests.support.campus import TA


@pytest.fixture(autouse=True)
async def course(campus):
    await campus.set_up_course()


async def chat(campus, thread, *speakers, messages):
    for number in range(messages):
        await campus.say(speakers[number % len(speakers)], "otters", f"thought {number}", thread=thread)


async def test_it_knows_the_teams_talk_and_among_several_waits_to_be_addressed(campus):
    await campus.say("Ana Ruiz", "otters", "the spec says ties go to the first word")
    await campus.say("Dan", "otters", "words from outside the pairing")
    thread = await campus.say("Bo", "otters", "@Deskmate we need the longest word")
    assert "ties go to the first word" in campus.model_server.last_prompt
    await campus.say("Bo", "otters", "I think we loop", thread=thread)
    await campus.say("Cleo", "otters", "or we sort by length", thread=thread)
    await campus.say("Dan", "otters", "words from outside the pairing", thread=thread)
    await campus.say("Bo", "otters", "could be", thread=thread)
    assert len(await campus.posts("otters", thread=thread)) == 2
    await campus.say("Cleo", "otters", "@Deskmate is sorting too slow?", thread=thread)
    greeting, *replies = await campus.posts("otters", thread=thread)
    assert len(replies) == 2
    assert "sort by length" in campus.model_server.last_prompt
    assert "outside the pairing" not in campus.model_server.all_prompts

    for outsider in ("Dan", TA):
        for label in ("Run tests", "Swap roles", "Hint", "Ask a TA"):
            assert "take part" in (await campus.press(outsider, greeting, label)).text
    for outsider in ("Dan", "Ana Ruiz"):
        assert "Only somebody who is in" in (await campus.press(outsider, greeting, "End")).text
    assert "no code" in (await campus.press("Dan", greeting, "Show code")).text
    assert len(await campus.posts("otters", thread=thread)) == 3

    await chat(campus, thread, "Bo", messages=2)
    await campus.restart()
    await chat(campus, thread, "Bo", messages=10)
    assert (await campus.moves())[3:] == ["invite"]
    await campus.press("Cleo", greeting, "End")
    await chat(campus, thread, "Bo", messages=1)
    assert len(await campus.posts("otters", thread=thread)) == 5
    assert [bool(each.ended_at) for each in await campus.rows(Pairing)] == [True]


async def test_a_thread_reads_the_same_whether_or_not_a_teammate_takes_part(campus):
    async def seen_with(teammate):
        thread = await campus.say("Bo", "otters", "@Deskmate we need the longest word")
        await campus.say(teammate, "otters", "sort them", thread=thread)
        await chat(campus, thread, "Bo", messages=9)
        return [each.text for each in (await campus.posts("otters", thread=thread))[1:]]

    [invitation] = await seen_with("Cleo")
    assert await seen_with("Dan") == [invitation]
    assert not any(name in invitation for name in ("Ana", "Cleo", "Dan"))


async def test_it_names_only_a_quiet_member_whom_the_team_has_seen_it_answer(campus):
    thread = await campus.say("Bo", "otters", "@Deskmate we need the longest word")
    [greeting] = await campus.posts("otters", thread=thread)
    await campus.press("Ana Ruiz", greeting, "Hint")
    await campus.say("Cleo", "otters", "Deskmate, is sorting too slow?", thread=thread)
    for _ in range(8):
        await campus.say("Bo", "otters", "@Deskmate what about a loop?", thread=thread)
    await chat(campus, thread, "Bo", messages=1)
    _, hint, *_, invitation = posts = await campus.posts("otters", thread=thread)
    assert "asked for a hint" in hint.text
    assert ((await campus.moves())[-1], "Cleo" in invitation.text) == ("invite", True)
    assert not any("Ana" in each.text or each.pings for each in posts)
