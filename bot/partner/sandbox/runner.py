"""The sandbox as the bot uses it: a warm worker process, more while runs are slow, and a fresh Python for every run."""

import asyncio
import json
import logging
import os
import sys
from asyncio.subprocess import DEVNULL, PIPE, Process
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from bot.partner.sandbox import cache
from bot.partner.sandbox.events import Progress
from bot.partner.sandbox.limits import MAX_MEMORY_BYTES, MAX_OUTPUT, MAX_SECONDS
from bot.partner.sandbox.results import Run, SandboxUnavailable

RUNS_AT_ONCE = 4
# Most runs end sooner than a further worker could start, and each worker holds over 50 MB.
_SHARING_SECONDS = 0.5
_GRACE_SECONDS = 0.5  # for the guest to stop a loop itself, and name its line
_TOO_SLOW = f"Stopped after {MAX_SECONDS} s, the time limit. Look for a loop that never ends."
_TOO_BIG = f"Ran out of memory: the limit is {MAX_MEMORY_BYTES >> 20} MiB. Look for something that keeps growing."
_log = logging.getLogger(__name__)


class Sandbox:
    """Belongs to one event loop. Any method but `close` can raise `SandboxUnavailable`."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._workers: set[Process] = set()
        self._idle: asyncio.Queue[Process] = asyncio.Queue()
        self._places = asyncio.Semaphore(RUNS_AT_ONCE)
        self._starting = asyncio.Lock()

    async def ready(self) -> None:
        """Builds the sandbox if need be, and starts a worker."""
        async with self._places:
            await self._release(await self._worker())

    async def test(self, code: str, tests: Mapping[str, str]) -> Run:
        return await self._ask(code=code, tests=dict(tests), stdin="")

    async def run(self, code: str, stdin: str = "") -> Run:
        return await self._ask(code=code, tests=None, stdin=stdin)

    async def close(self) -> None:
        self._idle = asyncio.Queue()
        workers, self._workers = self._workers, set()
        for worker in workers:
            _kill(worker)
        await asyncio.gather(*(worker.wait() for worker in workers))

    async def _ask(self, **request: object) -> Run:
        limits = {"seconds": MAX_SECONDS, "output": MAX_OUTPUT, "too_slow": _TOO_SLOW, "too_big": _TOO_BIG}
        progress = Progress()
        async with self._places:
            worker = await self._worker()
            is_reusable = False
            try:
                async with asyncio.timeout(MAX_SECONDS + _GRACE_SECONDS):
                    await _follow(worker, json.dumps(request | {"limits": limits}), progress)
                is_reusable = True
            except TimeoutError:
                progress.stop(_TOO_SLOW)
            except (ConnectionError, EOFError):
                progress.stop("The sandbox's process ended during the run. Try again.")
            finally:
                await (self._release if is_reusable else self._end)(worker)
        return progress.result()

    async def _worker(self) -> Process:
        with suppress(TimeoutError):
            async with asyncio.timeout(_SHARING_SECONDS):
                while self._workers:
                    if (worker := await self._idle.get()).returncode is None:
                        return worker
                    await self._end(worker)
        async with self._starting:
            file = await asyncio.to_thread(cache.file_in, self._folder)
            if os.path.isfile(file):  # noqa: PTH113 (false, not an error, where the folder is unreadable)
                with suppress(SandboxUnavailable):
                    return await self._start("serve", file)
                with suppress(OSError):
                    file.unlink()  # damaged, or compiled for another processor
            _log.warning("Building the sandbox. This happens once, and takes about a minute.")
            await self._end(await self._start("build", file))
            return await self._start("serve", file)

    async def _release(self, worker: Process) -> None:
        if self._idle.empty():
            self._idle.put_nowait(worker)
        else:
            await self._end(worker)

    async def _start(self, job: str, file: Path) -> Process:
        # -P: a file in the current folder, such as an exercise's random.py, must not be imported.
        command = [sys.executable, "-P", "-m", "bot.partner.sandbox.worker", job, str(file)]
        environment = {name: value for name, value in os.environ.items() if not name.upper().startswith("DESKMATE_")}
        try:
            worker = await asyncio.create_subprocess_exec(
                *command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, env=environment, limit=2**20
            )
        except OSError as error:
            raise self._unavailable(job, str(error)) from error
        self._workers.add(worker)
        assert worker.stdout
        try:
            answer = json.loads(await worker.stdout.readline() or "{}")
            if answer.get("kind") != "ready":
                raise self._unavailable(job, answer.get("cause", "its process ended"))
        except BaseException:
            await self._end(worker)
            raise
        return worker

    async def _end(self, worker: Process) -> None:
        _kill(worker)
        self._workers.discard(worker)
        await worker.communicate()  # a full pipe would keep `wait` from returning

    def _unavailable(self, job: str, cause: str) -> SandboxUnavailable:
        return SandboxUnavailable(
            f"Cannot {'build' if job == 'build' else 'start'} the sandbox in {self._folder} ({cause}). Check that the "
            "folder is writable, with 200 MB of disk and 1 GB of memory free, or set DESKMATE_SANDBOX=false."
        )


def _kill(worker: Process) -> None:
    if worker.returncode is None:
        with suppress(ProcessLookupError):
            worker.kill()


async def _follow(worker: Process, request: str, progress: Progress) -> None:
    assert worker.stdin and worker.stdout
    worker.stdin.write(f"{request}\n".encode())
    await worker.stdin.drain()
    while line := await worker.stdout.readline():
        if line.startswith(b">"):
            progress.add(line[1:])
        elif (event := json.loads(line))["kind"] == "stop":
            progress.stop(event["error"])
        elif event["kind"] == "end":
            return
        else:
            raise SandboxUnavailable(f"The sandbox cannot run code ({event['cause']}). Check the free memory.")
    raise EOFError
