"""`deskmate run`: the bot, on every platform that has tokens."""

import asyncio
import logging
import signal
from contextlib import AsyncExitStack, suppress
from dataclasses import replace
from datetime import timedelta

from pydantic import SecretStr

from bot import logs
from bot.app import Deskmate
from bot.clock import system_clock
from bot.connections import connections_for, missing_token
from bot.errors import Refusal
from bot.monitoring import Monitor
from bot.only_one import only_bot
from bot.partner.models import choice
from bot.partner.models.client import ModelUnavailable
from bot.partner.tools import Tools, tools_for
from bot.partner.turn import warm_up
from bot.services import Services
from bot.settings import Settings
from storage import reading
from storage.store import open_store

# People often send one thought as several quick messages.
_REPLY_DELAY = timedelta(seconds=1.5)
_log = logging.getLogger(__name__)


async def serve(settings: Settings) -> None:
    if fault := missing_token(settings):
        raise Refusal(fault)
    secrets = [each.get_secret_value() for _, each in settings if isinstance(each, SecretStr)]
    logs.configure(verbose=True, as_json=settings.log_format == "json", secrets=secrets)
    async with AsyncExitStack() as stack:
        stack.enter_context(only_bot(settings))
        tools = tools_for(settings)
        store = await stack.enter_async_context(open_store(settings.home, settings.database_url))
        stack.push_async_callback(tools.close)
        services = Services(
            store,
            system_clock,
            tools.classifier,
            uses_outside_model=not tools.model.embedded,
            daily_requests=(settings.llm_daily_per_student, settings.llm_daily_per_course),
            reply_delay=_REPLY_DELAY,
        )
        monitor = Monitor(services)
        if settings.health_port:
            await stack.enter_async_context(monitor.listening(settings.health_host, settings.health_port))
        bot = Deskmate(services, replace(tools, model=monitor.timed(tools.model)))
        connections = connections_for(settings, bot)
        for connection in connections:
            stack.push_async_callback(connection.close)
            bot.attach(connection)
            # A report that is overdue must find the backlog, even if jobs start before `Connected` comes.
            async with store.write() as session:
                await reading.fall_behind(session, connection.name, system_clock())
            await connection.connect()
        _log.info("Connected to %s.", " and ".join(connection.name.title() for connection in connections))

        stopping = asyncio.Event()
        with suppress(NotImplementedError):  # on Windows, Ctrl-C cancels this task instead
            for number in (signal.SIGINT, signal.SIGTERM):
                asyncio.get_running_loop().add_signal_handler(number, stopping.set)
        lifelines = [
            stopping.wait(),
            bot.runner.run_forever(),
            *(each.stay_connected() for each in connections),
        ]
        tasks = [asyncio.create_task(work) for work in lifelines]
        preparing = asyncio.create_task(_prepare(tools, settings))
        try:
            for ended in (await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED))[0]:
                ended.result()
            _log.info("Stopping.")
        finally:
            for task in (*tasks, preparing):
                task.cancel()
            await asyncio.wait([*tasks, preparing])


async def _prepare(tools: Tools, settings: Settings) -> None:
    _log.info("%s", choice.describe(settings))
    await tools.workbench.prepare()
    try:
        await warm_up(tools.model)
    except ModelUnavailable as error:
        _log.warning("%s Everything but the partner's own wording works without it.", error)
    else:
        _log.info("The partner is ready.")
