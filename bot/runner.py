"""Runs jobs in this process. It holds no logic: the database says what is owed."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass

from adapters.platform import Busy

_SPREAD_SECONDS = 1.0
# The least time from one look at the database to the next, so that a stream of events shares its looks.
_GATHER_SECONDS = 0.1
_RETRY_SECONDS = 10.0
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Job:
    name: str
    due: Callable[[], Awaitable[Sequence[int]]]
    run: Callable[[int], Awaitable[None]]
    """Idempotent, and never run twice at once for one key."""
    at_once: int = 1
    every: float = 1.0
    """Seconds from one asking to the next."""


class Runner:
    def __init__(self, jobs: Sequence[Job], after_any: Collection[str] = ()) -> None:
        """A job is asked what is due at intervals and when its own work ends, and those named when any work does."""
        self._jobs, self._after_any = jobs, after_any
        self._woken = {job.name: asyncio.Event() for job in jobs}
        self._running: dict[str, dict[int, asyncio.Task[None]]] = {job.name: {} for job in jobs}
        self._resting_until: dict[tuple[str, int], float] = {}
        self._failing: dict[str, type[Exception]] = {}

    def wake(self, *names: str) -> None:
        """For work that should not wait for its next asking."""
        for name in names:
            self._woken[name].set()

    async def drain(self) -> None:
        """Does all that is due now, one key at a time, and lets errors through."""
        worked = True
        while worked:
            worked = False
            for job in self._jobs:
                for key in await job.due():
                    await job.run(key)
                    worked = True

    async def run_forever(self) -> None:
        """When cancelled, gives running jobs a moment to finish."""
        try:
            async with asyncio.TaskGroup() as watching:
                for place, job in enumerate(self._jobs):
                    # Spread out, so that no event or command waits behind all of them.
                    watching.create_task(self._watch(job, first_after=_SPREAD_SECONDS * place / len(self._jobs)))
        finally:
            if tasks := [task for running in self._running.values() for task in running.values()]:
                for unfinished in (await asyncio.wait(tasks, timeout=5))[1]:
                    unfinished.cancel()
                await asyncio.wait(tasks)

    async def _watch(self, job: Job, first_after: float) -> None:
        time_now, woken = asyncio.get_running_loop().time, self._woken[job.name]
        next_poll = time_now() + first_after
        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout_at(next_poll):
                    await woken.wait()
            woken.clear()
            began = time_now()
            next_poll = began + job.every
            if len(self._running[job.name]) < job.at_once:  # or it is asked when one ends
                await self._start_due(job)
                await asyncio.sleep(began + _GATHER_SECONDS - time_now())

    async def _start_due(self, job: Job) -> None:
        running = self._running[job.name]
        try:
            keys = await job.due()
        except Exception as error:
            # While the database is away, every job fails in the same way each second.
            if type(error) not in self._failing.values():
                _log.exception("Could not find the work due for %s, and will keep trying", job.name)
            self._failing[job.name] = type(error)
            return
        if self._failing.pop(job.name, None) and not self._failing:
            _log.info("The work that is due can be found again.")
        now = time.monotonic()
        self._resting_until = {work: until for work, until in self._resting_until.items() if until > now}
        for key in keys:
            if len(running) < job.at_once and key not in running and (job.name, key) not in self._resting_until:
                running[key] = asyncio.create_task(self._run(job, key))

    async def _run(self, job: Job, key: int) -> None:
        try:
            await job.run(key)
        except Exception as error:
            if isinstance(error, Busy):
                _log.warning("Job %s waits on key %d: %s", job.name, key, error)
            else:
                _log.exception("Job %s failed on key %d, and will be tried again", job.name, key)
            self._resting_until[job.name, key] = time.monotonic() + _RETRY_SECONDS
        finally:
            del self._running[job.name][key]
            self.wake(job.name, *self._after_any)
