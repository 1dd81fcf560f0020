"""Cards that are damaged, in doubt, or cannot be sent."""

from unittest.mock import patch

import pytest
from sqlalchemy import text

from adapters.cards import File, card
from adapters.platform import Failure, Undelivered
from bot import outbox
from storage.outbox import ATTEMPTS_IN_LINE
from storage.tables import Outgoing
from tests.support.lines import OTHERING


@pytest.fixture
async def course(campus):
    await campus.set_up_course()
    return campus


async def queue(campus, **cards):
    async with campus.store.write() as session:
        for key, content in cards.items():
            await outbox.post(session, key, 1, content, campus.now(), channel=campus.place("general").channel)


async def shown(campus):
    return [post.text for post in await campus.posts("general")]


async def test_a_damaged_card_is_dropped_and_the_next_goes(course, caplog):
    await queue(course, damaged=card("First."), whole=card("Second."))
    async with course.store.write() as session:
        await session.execute(text("UPDATE outbox SET card = :noise WHERE key = 'damaged'"), {"noise": b"\x01noise"})
    await course.settle()
    assert await shown(course) == ["Second."]
    assert [row.failure for row in await course.rows(Outgoing) if row.state == "failed"] == ["damaged"]
    caplog.clear()


async def test_a_card_that_keeps_going_wrong_lets_the_next_pass_and_is_still_owed(course, caplog):
    send, bad = course.platform.send, card("First.")

    async def sending(place, content, key):
        if content == bad:
            raise ValueError
        return await send(place, content, key)

    await queue(course, bad=bad, good=card("Second."))
    with patch.object(course.platform, "send", sending):
        for _ in range(ATTEMPTS_IN_LINE):
            assert await shown(course) == []
            await course.wait(minutes=1)
        assert await shown(course) == ["Second."]
    await course.wait(minutes=1)
    assert await shown(course) == ["Second.", "First."]
    caplog.clear()


@pytest.mark.parametrize("files", [(), (File("report.html", b"<p>"),)], ids=["text", "upload"])
async def test_a_card_in_doubt_is_not_mistaken_for_its_earlier_twin(course, files):
    twin = card("The same.", files=files)
    await queue(course, first=twin)
    await course.settle()
    await queue(course, second=twin)
    with patch.object(course.platform, "send", side_effect=Undelivered(Failure.IN_DOUBT, "no answer")):
        await course.settle()
    await course.wait(minutes=1)
    assert await shown(course) == ["The same."] * 2


async def test_doubt_about_an_inbox_drops_no_nudge(course):
    await course.say("Bo", "otters", OTHERING)
    with patch.object(course.platform, "open_inbox", side_effect=Undelivered(Failure.IN_DOUBT, "no answer")):
        await course.wait(minutes=1)
    assert await course.inbox("Bo") == []
    await course.wait(minutes=1)
    assert len(await course.inbox("Bo")) == 1
