"""`deskmate run`, the bot on every platform that has tokens, and `deskmate worker`."""

import logging
from contextlib import AsyncExitStack
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import partial

from pydantic import SecretStr

from bot import app, footprint, logs
from bot.clock import system_clock
from bot.connections import connections_for, missing_token
from bot.crew import Alone, Crew
from bot.errors import Refusal
from bot.monitoring import Monitor
from bot.only_one import only_bot
from bot.partner.models import choice
from bot.partner.models.client import ModelUnavailable
from bot.partner.tools import Tools, tools_for
from bot.partner.turn import warm_up
from bot.services import Services
from bot.settings import Settings
from bot.stopping import Lifeline, until_one_ends, until_stopped
from storage.databases import Database, Use, database_at
from storage.sqlite import SqliteFile
from storage.store import make_home, open_database

# People often send one thought as several quick messages.
_REPLY_DELAY = timedelta(seconds=1.5)
# The embedded model would use every core. Commands and scoring need little, and cannot wait.
_MODELS_NICENESS = 15
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Process:
    services: Services
    tools: Tools
    crew: Crew
    lifelines: list[Lifeline]


async def serve(settings: Settings) -> None:
    if fault := missing_token(settings):
        raise Refusal(fault)
    database = database_at(settings.home, settings.database_url)
    async with until_stopped(), AsyncExitStack() as stack:
        process = await _start(settings, database, Use.BOT, stack)
        monitor = Monitor(process.services)
        if settings.health_port:
            await stack.enter_async_context(monitor.listening(settings.health_host, settings.health_port))
        tools = replace(process.tools, model=monitor.timed(process.tools.model))
        bot = app.Deskmate(process.services, tools, process.crew)
        connections = connections_for(settings, bot)
        for connection in connections:
            stack.push_async_callback(connection.close)
            bot.attach(connection)
            await bot.expect_backlog(connection.name)
            await connection.connect()
        _log.info("Connected to %s.", " and ".join(connection.name.title() for connection in connections))
        await until_one_ends(bot.runner.run_forever, *(each.stay_connected for each in connections), *process.lifelines)


async def serve_as_worker(settings: Settings) -> None:
    database = database_at(settings.home, settings.database_url)
    if isinstance(database, SqliteFile):
        raise Refusal("Workers need PostgreSQL in DESKMATE_DATABASE_URL. On SQLite, `deskmate run` does all the work.")
    async with until_stopped(), AsyncExitStack() as stack:
        process = await _start(settings, database, Use.WORKER, stack)
        app.jobs(process.services, process.tools, process.crew)  # tells the crew of the work that they share
        _log.info("Working on %s.", database.name)
        await until_one_ends(*process.lifelines)


async def _start(settings: Settings, database: Database, use: Use, stack: AsyncExitStack) -> _Process:
    secrets = [each.get_secret_value() for _, each in settings if isinstance(each, SecretStr)]
    logs.configure(verbose=True, as_json=settings.log_format == "json", secrets=secrets)
    footprint.share_one_heap()
    make_home(settings.home)
    keep_claim = await stack.enter_async_context(database.claim(use))
    if use is Use.BOT:
        stack.enter_context(only_bot(settings))
    tools = tools_for(settings, _MODELS_NICENESS)
    store = await stack.enter_async_context(open_database(settings.home, database))
    stack.push_async_callback(tools.close)
    services = Services(
        store,
        system_clock,
        tools.classifier,
        uses_outside_model=not tools.model.embedded,
        daily_requests=(settings.llm_daily_per_student, settings.llm_daily_per_course),
        reply_delay=_REPLY_DELAY,
    )
    lifelines: list[Lifeline] = [
        partial(keep_claim, store.cipher.check),
        partial(_prepare, tools, settings),
    ]
    if isinstance(database, SqliteFile):
        return _Process(services, tools, Alone(), lifelines)
    from bot.workers import workers_on  # needs the postgres extra

    workers = await stack.enter_async_context(workers_on(database))
    if use is Use.BOT:
        lifelines.append(workers.look_after)
    return _Process(services, tools, workers, [*lifelines, workers.work])


async def _prepare(tools: Tools, settings: Settings) -> None:
    _log.info("%s", choice.describe(settings))
    try:
        await tools.workbench.prepare()
        await warm_up(tools.model)
    except ModelUnavailable as error:
        _log.warning("%s Everything but the partner's own wording works without it.", error)
    except Exception:
        _log.exception("The partner could not be made ready")
    else:
        _log.info("The partner is ready.")
    await footprint.keep_small()
