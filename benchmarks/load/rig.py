"""The real `deskmate run` process, and a second connection to its database that watches what it stores."""

import asyncio
import os
import sys
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from sqlalchemy import Executable, func, select

from benchmarks.load import seeding
from benchmarks.load.sites import Site, open_site
from bot.clock import system_clock
from bot.settings import load_settings
from storage import courses
from storage.store import Store, open_store
from storage.tables.reading import Backlog
from tests.support.model_server import ModelServer

TEAMS = 250
_DESKMATE = Path(sys.executable).with_name("deskmate")
_PATIENCE_SECONDS = 600


@dataclass
class Rig:
    pid: int
    home: Path
    store: Store
    sites: Sequence[Site]

    async def value(self, query: Executable) -> Any:
        async with self.store.read() as session:
            return await session.scalar(query)

    async def until_none(self, query: Executable, every: float = 0.05) -> None:
        async with asyncio.timeout(_PATIENCE_SECONDS):
            while await self.value(query):  # noqa: ASYNC110
                await asyncio.sleep(every)


@asynccontextmanager
async def running(
    platforms: Sequence[str],
    *,
    home: Path | None = None,
    embedded: bool = False,
    database_url: str | None = None,
    workers: int = 0,
) -> AsyncIterator[Rig]:
    """With a course on each platform, once the bot is ready. Anything that it logs as an error fails the run."""
    async with AsyncExitStack() as stack:
        home = home or Path(stack.enter_context(TemporaryDirectory(prefix="deskmate-load-")))
        sites = [await stack.enter_async_context(open_site(platform, TEAMS)) for platform in platforms]
        store = await stack.enter_async_context(open_store(home, database_url))
        for site in sites:
            async with store.read() as session:
                is_known = await courses.find(session, site.name, site.space)
            if not is_known:
                await seeding.add_course(store, site, system_clock() - seeding.WEEK)

        settings = {name: value for site in sites for name, value in site.settings.items()}
        settings |= {"HOME": str(home), "DATABASE_URL": database_url or "", "LLM_DAILY_PER_STUDENT": "5000"}
        if not embedded:
            server = await stack.enter_async_context(ModelServer())
            settings["LLM_URL"] = f"{server.url}/v1"
        for made_once in ("models", "sandbox"):
            (kept := load_settings().home / made_once).mkdir(parents=True, exist_ok=True)
            (home / made_once).symlink_to(kept)
        pid = await stack.enter_async_context(_started("run", home, settings))
        for _ in range(workers):
            await stack.enter_async_context(_started("worker", home, settings))
        rig = Rig(pid, home, store, sites)
        await rig.until_none(select(func.count(Backlog.id)))
        yield rig


@asynccontextmanager
async def _started(command: str, home: Path, settings: dict[str, str]) -> AsyncIterator[int]:
    # In a folder with no .env, and with none of the caller's settings, so that no real token is used.
    environment = {name: value for name, value in os.environ.items() if not name.upper().startswith("DESKMATE_")}
    environment |= {f"DESKMATE_{name}": value for name, value in settings.items()} | {"XDG_STATE_HOME": str(home)}
    process = await asyncio.create_subprocess_exec(
        _DESKMATE, command, cwd=home, env=environment, stderr=asyncio.subprocess.PIPE
    )
    lines, ready = [], asyncio.Event()

    async def follow() -> None:
        async for line in process.stderr:
            lines.append(line.decode())
            if b"The partner is ready" in line:
                ready.set()
        ready.set()

    following = asyncio.create_task(follow())
    try:
        await ready.wait()
        if not following.done():
            yield process.pid
    finally:
        if has_lasted := not following.done():
            process.terminate()
        await asyncio.gather(following, process.wait())
        if not has_lasted or any(" ERROR " in line for line in lines):
            raise RuntimeError(f"deskmate {command} failed:\n{''.join(lines[-60:])}")
