"""Lets callers that come while a batch is being handled share the next one."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from typing import Generic, TypeVar

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
# A batch of one costs nearly as much as a batch of ten, so a steady stream would otherwise take all the processor.
_GATHER_SECONDS = 0.1


class Batches(Generic[_Item, _Result]):
    """Items are handled in the order of their calls, and one that comes when all is idle does not wait."""

    def __init__(self, handle: Callable[[Sequence[_Item]], Awaitable[Sequence[_Result]]], size: int) -> None:
        """`handle` gives a result for each item, or raises and has done nothing."""
        self._handle, self._size = handle, size
        self._waiting: deque[tuple[_Item, asyncio.Future[_Result]]] = deque()
        self._working: asyncio.Task[None] | None = None
        self._callers = 0

    async def add(self, item: _Item) -> _Result:
        outcome: asyncio.Future[_Result] = asyncio.get_running_loop().create_future()
        self._waiting.append((item, outcome))
        self._callers += 1
        if self._working is None or self._working.done():
            self._working = asyncio.create_task(self._work())
        try:
            return await outcome
        finally:
            self._callers -= 1
            if outcome.cancelled() and not self._callers:  # no work outlives the last caller, who may close the store
                abandoned, self._working = self._working, None
                abandoned.cancel()
                await asyncio.wait([abandoned])

    async def _work(self) -> None:
        while self._waiting:
            taken = [self._waiting.popleft() for _ in range(min(len(self._waiting), self._size))]
            await self._settle(taken)
            if 0 < len(self._waiting) < self._size:
                await asyncio.sleep(_GATHER_SECONDS)

    async def _settle(self, taken: Sequence[tuple[_Item, asyncio.Future[_Result]]]) -> None:
        if not (batch := [(item, outcome) for item, outcome in taken if not outcome.done()]):
            return
        try:
            results = await self._handle([item for item, _ in batch])
        except Exception as error:
            if len(batch) > 1:  # halving finds the item at fault, and lets the others through
                await self._settle(batch[: len(batch) // 2])
                await self._settle(batch[len(batch) // 2 :])
            elif not (outcome := batch[0][1]).done():
                outcome.set_exception(error)
            return
        for (_, outcome), result in zip(batch, results, strict=True):
            if not outcome.done():
                outcome.set_result(result)
