"""Ends a long-running command cleanly, whenever the signal comes."""

import asyncio
import logging
import signal
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import asynccontextmanager, suppress
from typing import Any

Lifeline = Callable[[], Coroutine[Any, Any, None]]
"""Runs for as long as the process should."""
# Longer than the five seconds that running jobs get.
_SECONDS_TO_END, _SECONDS_TO_END_AGAIN = 8, 2
_log = logging.getLogger(__name__)


@asynccontextmanager
async def until_stopped() -> AsyncIterator[None]:
    """The first stop signal cancels what is inside. Later ones leave its cleaning up alone."""
    this = asyncio.current_task()
    assert this

    def stop() -> None:
        if not this.cancelling():
            _log.info("Stopping.")
            this.cancel()

    with suppress(NotImplementedError):  # on Windows, Ctrl-C cancels this task by itself
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, stop)
    with suppress(asyncio.CancelledError):
        yield


async def until_one_ends(*lifelines: Lifeline) -> None:
    """Python 3.11's `wait_for`, which psycopg uses, swallows a cancellation that comes just as its result does."""
    if (this := asyncio.current_task()) and this.cancelling():
        raise asyncio.CancelledError
    tasks = [asyncio.create_task(lifeline()) for lifeline in lifelines]
    try:
        for ended in (await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED))[0]:
            ended.result()
    finally:
        for seconds in (_SECONDS_TO_END, _SECONDS_TO_END_AGAIN):
            for task in tasks:
                task.cancel()
            _, unfinished = await asyncio.wait(tasks, timeout=seconds)
        if unfinished:
            _log.warning("Some work did not end in time. It resumes at the next start.")
