"""`deskmate run`: the bot, on every platform that has tokens."""

import asyncio
import logging
import signal
from contextlib import AsyncExitStack, suppress
from datetime import timedelta

from adapters.platform import Connection
from bot.app import Deskmate
from bot.clock import system_clock
from bot.errors import Refusal
from bot.partner.models import choice
from bot.partner.models.client import ModelUnavailable
from bot.partner.tools import Tools, tools_for
from bot.partner.turn import warm_up
from bot.services import Services
from bot.settings import Settings
from storage.store import open_store

# People often send one thought as several quick messages.
_REPLY_DELAY = timedelta(seconds=1.5)
_log = logging.getLogger(__name__)


async def serve(settings: Settings) -> None:
    _require_tokens(settings)
    tools = tools_for(settings)
    async with AsyncExitStack() as stack:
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
        bot = Deskmate(services, tools)
        connections = connections_for(settings, bot)
        for connection in connections:
            stack.push_async_callback(connection.close)
            bot.attach(connection)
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


def connections_for(settings: Settings, bot: Deskmate) -> list[Connection]:
    connections: list[Connection] = []
    if settings.discord_token:
        from adapters.discord.connection import DiscordConnection

        token = settings.discord_token.get_secret_value()
        connections.append(
            DiscordConnection(bot, token, _text(settings.discord_api_url), _text(settings.discord_gateway_url))
        )
    if settings.slack_bot_token and settings.slack_app_token:
        from adapters.slack.connection import SlackConnection

        tokens = settings.slack_bot_token.get_secret_value(), settings.slack_app_token.get_secret_value()
        connections.append(SlackConnection(bot, *tokens, _text(settings.slack_api_url)))
    return connections


def _text(url: object) -> str | None:
    return str(url) if url else None


def _require_tokens(settings: Settings) -> None:
    if settings.slack_bot_token and not settings.slack_app_token:
        raise Refusal(
            "Slack needs DESKMATE_SLACK_APP_TOKEN too. "
            "Make one with connections:write under the app's Basic Information, and add it to .env."
        )
    if settings.slack_app_token and not settings.slack_bot_token:
        raise Refusal(
            "Slack needs DESKMATE_SLACK_BOT_TOKEN too. Copy it from the app's OAuth & Permissions page to .env."
        )
    if not (settings.discord_token or settings.slack_bot_token):
        raise Refusal(
            "No token is set. Put DESKMATE_DISCORD_TOKEN, or DESKMATE_SLACK_BOT_TOKEN and "
            "DESKMATE_SLACK_APP_TOKEN, in .env; `deskmate demo` needs none."
        )


async def _prepare(tools: Tools, settings: Settings) -> None:
    _log.info("%s", choice.describe(settings))
    await tools.workbench.prepare()
    try:
        await warm_up(tools.model)
    except ModelUnavailable as error:
        _log.warning("%s Everything but the partner's own wording works without it.", error)
    else:
        _log.info("The partner is ready.")
