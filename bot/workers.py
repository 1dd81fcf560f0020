"""On PostgreSQL, Procrastinate hands shared work to whichever process is free."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from importlib.metadata import version
from typing import Any

import psycopg
from procrastinate import App, PsycopgConnector
from procrastinate.exceptions import ConnectorException, NoResult
from procrastinate.jobs import Job, Status
from procrastinate.manager import JobManager
from procrastinate.schema import SchemaManager

from bot.crew import Arguments, Work
from storage.databases import Database
from storage.postgresql import Postgres

# The queue holds nothing that our own tables do not say is owed. So each version gets a new one, and no migration.
_SCHEMA = "jobs_" + version("procrastinate").replace(".", "_")
_BEAT_SECONDS = 2
DEAD_AFTER_SECONDS = 15
_GRACE_SECONDS = 5
_RETRY_SECONDS = 2
_log = logging.getLogger(__name__)


class WorkFailed(Exception):
    """The cause is in the log of the process that tried."""


class Workers:
    scale = 4

    def __init__(self, app: App) -> None:
        self._app = app
        self._at_once: dict[str, int] = {}

    def share(self, name: str, work: Work[Arguments], at_once: int = 1) -> Work[Arguments]:
        self._at_once[name] = at_once

        @self._app.task(name=name, queue=name)
        async def task(values: Sequence[Any]) -> None:
            await work(*values)  # type: ignore[call-arg]

        async def have_done(*values: Any) -> None:
            # The lock keeps a key's work in order, even with work that an earlier bot left behind.
            await self._done(await task.configure(lock=f"{name} {values[0]}").defer_async(values=list(values)))

        return have_done  # type: ignore[return-value]

    async def work(self) -> None:
        """When cancelled, gives running work a moment to finish."""
        async with asyncio.TaskGroup() as group:
            for name, at_once in self._at_once.items():
                group.create_task(self._serve(name, at_once))

    async def look_after(self) -> None:
        """Procrastinate leaves a dead worker's jobs, and failed ones, where they are."""
        jobs = self._app.job_manager
        while True:
            with suppress(ConnectorException):
                for job in await jobs.get_stalled_jobs(seconds_since_heartbeat=DEAD_AFTER_SECONDS):
                    _log.warning("Job %s lost its worker, and goes to another.", job.lock)
                    await jobs.retry_job(job)
                await jobs.delete_old_jobs(nb_hours=1, include_failed=True, include_aborted=True)
            await asyncio.sleep(_BEAT_SECONDS)

    async def _done(self, job_id: int) -> None:
        began, status = time.monotonic(), Status.TODO
        while status in (Status.TODO, Status.DOING):
            # Looking less often as time passes adds at most a tenth to any wait, and keeps long ones cheap.
            await asyncio.sleep(min(max((time.monotonic() - began) / 10, 0.02), 1))
            try:
                status = await self._app.job_manager.get_job_status_async(job_id)
            except NoResult:  # deleted, as it is once it succeeds
                return
        raise WorkFailed

    async def _serve(self, queue: str, at_once: int) -> None:
        """A Procrastinate worker ends when its connection does."""
        this = asyncio.current_task()
        while this and not this.cancelling():
            with suppress(ConnectorException):
                await self._app.run_worker_async(
                    queues=[queue],
                    concurrency=at_once,
                    delete_jobs="successful",
                    install_signal_handlers=False,
                    fetch_job_polling_interval=1,
                    update_heartbeat_interval=_BEAT_SECONDS,
                    stalled_worker_timeout=DEAD_AFTER_SECONDS,
                    shutdown_graceful_timeout=_GRACE_SECONDS,
                )
            await asyncio.sleep(0 if this.cancelling() else _RETRY_SECONDS)


class _Persistent(JobManager):
    async def finish_job(self, job: Job, status: Status, delete_job: bool) -> None:
        """A job whose end is not recorded would hold its lock for as long as its worker lives."""
        for _ in range(2):
            try:
                return await super().finish_job(job, status, delete_job)
            except ConnectorException as error:
                if not isinstance(error.__cause__, psycopg.OperationalError):
                    return None  # it was taken for dead, and another has finished it
        return await super().finish_job(job, status, delete_job)


@asynccontextmanager
async def workers_on(database: Database) -> AsyncIterator[Workers]:
    assert isinstance(database, Postgres)

    async def configure(connection: psycopg.AsyncConnection) -> None:
        await connection.execute(f"SET search_path = {_SCHEMA}")
        await connection.commit()

    await database.create_schema_once(_SCHEMA, SchemaManager.get_schema())
    connector = PsycopgConnector(conninfo=database.address, configure=configure, min_size=1, max_size=3, timeout=5)
    app = App(connector=connector)
    app.job_manager = _Persistent(connector)
    async with app.open_async():
        yield Workers(app)
