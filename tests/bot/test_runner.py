import asyncio
import logging
from functools import partial

from bot.runner import Job, Runner


async def test_between_polls_only_the_woken_jobs_are_asked(monkeypatch):
    monkeypatch.setattr("bot.runner._SPREAD_SECONDS", 3600)
    asked = asyncio.Queue()

    def job(name):
        async def due():
            asked.put_nowait(name)
            return []

        return Job(name, due, None, every=3600)

    runner = Runner([job("rare"), job("urgent")])
    running = asyncio.create_task(runner.run_forever())
    assert await asked.get() == "rare"
    for _ in range(3):
        runner.wake("urgent")
        assert await asked.get() == "urgent"
    runner.wake("urgent", "rare")
    assert {await asked.get(), await asked.get()} == {"rare", "urgent"}
    running.cancel()


async def test_an_outage_is_logged_once_and_so_is_its_end(monkeypatch, caplog):
    monkeypatch.setattr("bot.runner._SPREAD_SECONDS", 0)
    caplog.set_level(logging.INFO)
    failures, ran, done = [ConnectionError()] * 9, asyncio.Queue(), set()

    async def due():
        if failures:
            raise failures.pop()
        return [1]

    async def run(name, _key):
        ran.put_nowait(name)

    running = asyncio.create_task(Runner([Job(name, due, partial(run, name), every=0) for name in "abc"]).run_forever())
    while len(done) < 3:
        done.add(await ran.get())
    running.cancel()
    assert [record.getMessage() for record in caplog.records] == [
        "Could not find the work due for a, and will keep trying",
        "The work that is due can be found again.",
    ]
