"""Work that Slack waits for only briefly, and that goes on if it takes longer."""

import asyncio
from collections.abc import Coroutine
from typing import Any, TypeVar

TASK_NAME = "work for Slack"
# Half of the three seconds that Slack gives. The rest is for the way there and back.
_PATIENCE_SECONDS = 1.5
_Result = TypeVar("_Result")


class Work:
    def __init__(self) -> None:
        self._tasks: set[asyncio.Task[Any]] = set()

    def start(self, work: Coroutine[None, None, _Result]) -> asyncio.Task[_Result]:
        task = asyncio.create_task(work, name=TASK_NAME)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def is_quick(self, task: asyncio.Task[Any], leeway: float = 1) -> bool:
        await asyncio.wait([task], timeout=_PATIENCE_SECONDS * leeway)
        return task.done()

    async def close(self) -> None:
        """The store closes next, so nothing may be left running."""
        if self._tasks:
            _, unfinished = await asyncio.wait(self._tasks, timeout=_PATIENCE_SECONDS)
            for task in unfinished:
                task.cancel()
            await asyncio.gather(*unfinished, return_exceptions=True)
