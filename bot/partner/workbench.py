"""The sandbox as the partner uses it: where code cannot be run, there is simply no result."""

import hashlib
import logging
from collections.abc import Awaitable, Callable

from bot.partner.exercise import Exercise
from bot.partner.sandbox.results import Run, SandboxUnavailable
from bot.partner.sandbox.runner import Sandbox
from bot.settings import Settings

_STOPPED_RUNS_KEPT = 64
_log = logging.getLogger(__name__)


class Workbench:
    def __init__(self, sandbox: Sandbox | None) -> None:
        self._sandbox = sandbox
        # Otherwise an endless loop would hold up every later reply of its pairing for the whole time limit.
        self._stopped: dict[bytes, Run] = {}

    @property
    def is_on(self) -> bool:
        return self._sandbox is not None

    async def prepare(self) -> None:
        try:
            if self._sandbox:
                await self._sandbox.ready()
        except SandboxUnavailable as error:
            _log.warning("%s", error)

    async def test(self, code: str, exercise: Exercise, *, afresh: bool = False) -> Run | None:
        if not exercise.tests:
            return None
        key = hashlib.sha256(repr((code, dict(exercise.tests))).encode()).digest()
        if afresh:
            self._stopped.pop(key, None)
        run = self._stopped.get(key) or await self._in_sandbox(lambda sandbox: sandbox.test(code, exercise.tests))
        if run and run.error:
            self._stopped = dict([*self._stopped.items(), (key, run)][-_STOPPED_RUNS_KEPT:])
        return run

    async def run(self, code: str, stdin: str = "") -> Run | None:
        return await self._in_sandbox(lambda sandbox: sandbox.run(code, stdin))

    async def close(self) -> None:
        if self._sandbox:
            await self._sandbox.close()

    async def _in_sandbox(self, work: Callable[[Sandbox], Awaitable[Run]]) -> Run | None:
        try:
            return await work(self._sandbox) if self._sandbox else None
        except SandboxUnavailable as error:
            _log.warning("%s", error)
            return None


def workbench_for(settings: Settings) -> Workbench:
    return Workbench(Sandbox(settings.home / "sandbox") if settings.sandbox else None)
