import asyncio
import logging

from bot.runner import Job, Runner


async def test_talk_wakes_only_the_urgent_jobs_and_a_command_wakes_all(monkeypatch):
    monkeypatch.setattr("bot.runner._POLL_SECONDS", 3600)
    asked = asyncio.Queue()

    def job(name):
        async def due():
            asked.put_nowait(name)
            return []

        return Job(name, due, None)

    runner = Runner([job("rare"), job("urgent")], urgent=["urgent"])
    running = asyncio.create_task(runner.run_forever())
    assert [await asked.get(), await asked.get()] == ["rare", "urgent"]
    runner.wake(urgent_only=True)
    assert await asked.get() == "urgent"
    runner.wake()
    assert [await asked.get(), await asked.get()] == ["rare", "urgent"]
    running.cancel()


async def test_an_outage_is_logged_once_and_so_is_its_end(monkeypatch, caplog):
    monkeypatch.setattr("bot.runner._POLL_SECONDS", 0.01)
    caplog.set_level(logging.INFO)
    failures, done = [ConnectionError()] * 9, asyncio.Event()

    async def due():
        if failures:
            raise failures.pop()
        return [1]

    async def run(_key):
        done.set()

    running = asyncio.create_task(Runner([Job(name, due, run) for name in "abc"]).run_forever())
    await done.wait()
    running.cancel()
    assert [record.getMessage() for record in caplog.records] == [
        "Could not find the work due for a, and will keep trying",
        "The work that is due can be found again.",
    ]
