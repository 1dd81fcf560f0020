"""A card arrived, and the bot never heard so."""

import pytest

from adapters.platform import Failure, Undelivered
from storage.tables import Outgoing
from tests.support.campus import TA


class Crash(BaseException):
    pass


def after_every_post(campus, error):
    [platform] = campus.bot.services.platforms.values()
    send = platform.send

    async def sending(*arguments):
        await send(*arguments)
        raise error

    platform.send = sending


async def test_each_card_is_found_and_not_sent_again(campus):
    await campus.set_up_course()
    after_every_post(campus, Undelivered(Failure.IN_DOUBT, "no answer"))
    mention = await campus.say("Bo", "otters", "@Deskmate we need a parser")
    await campus.command(TA, "staff", "report")
    for _ in range(3):
        await campus.wait(minutes=10)
    assert [bool(post.files) for post in await campus.posts("staff")] == [False, True]
    assert len(await campus.posts("otters", thread=mention)) == len(await campus.moves()) == 1
    assert {row.state for row in await campus.rows(Outgoing)} == {"sent"}


async def test_a_report_arrives_once_across_a_crash_and_an_hour_of_downtime(campus):
    await campus.set_up_course()
    after_every_post(campus, Crash())
    with pytest.raises(Crash):
        await campus.command(TA, "staff", "report")
    campus.runs_jobs = False
    await campus.wait(hours=1)
    campus.runs_jobs = True
    await campus.restart()
    await campus.settle()
    assert [bool(post.files) for post in await campus.posts("staff")] == [False, True]
