"""A library may swallow a cancellation, and the process must stop all the same."""

import asyncio
from contextlib import suppress

import pytest

from bot import stopping


async def miss_a_cancellation():
    with suppress(asyncio.CancelledError):
        await asyncio.Future()


async def stops(work):
    task = asyncio.create_task(work)
    for _ in range(3):
        await asyncio.sleep(0)
    task.cancel()
    await asyncio.wait([task], timeout=30)
    return task.cancelled()


@pytest.mark.parametrize("missed", [1, 2])
async def test_a_lifeline_that_misses_the_stop_does_not_keep_the_process(monkeypatch, caplog, missed):
    monkeypatch.setattr(stopping, "_SECONDS_TO_END", 0.01)
    monkeypatch.setattr(stopping, "_SECONDS_TO_END_AGAIN", 0.01 if missed == 2 else 10)

    async def lifeline():
        for _ in range(missed):
            await miss_a_cancellation()
        await asyncio.Future()

    assert await stops(stopping.until_one_ends(lifeline))
    assert ("did not end in time" in caplog.text) == (missed == 2)


async def test_a_stop_that_was_missed_while_starting_still_counts():
    async def serve():
        await miss_a_cancellation()
        await stopping.until_one_ends(asyncio.Event().wait)

    assert await stops(serve())
