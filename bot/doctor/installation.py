"""`deskmate doctor`: the machine, each platform and every course. It is safe beside a running bot."""

import os
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import AsyncExitStack
from typing import NoReturn

from adapters.cards import Command
from adapters.platform import Finding, Platform
from bot.catching_up import HEARTBEAT
from bot.clock import system_clock
from bot.connections import QuietConnection, address, connections_for, missing_token, secret
from bot.doctor import machine
from bot.doctor.course import NO_COURSE, CourseChecks
from bot.doctor.results import Result, Status, attempt, failure, of_finding
from bot.settings import ENV_FILE, Settings, examine_settings
from storage import courses, health, reading
from storage.databases import database_at
from storage.sqlite import SqliteFile
from storage.store import Store
from storage.tables import Course

Section = tuple[str, list[Result]]
_RUNNING = "Running bot"


class _Deaf:
    """A quiet connection hears nothing."""

    commands: Sequence[Command] = ()

    async def on_event(self, event: object) -> None:
        return None

    async def on_invocation(self, invocation: object) -> NoReturn:
        raise NotImplementedError


async def examine() -> AsyncIterator[Section]:
    settings, faults = examine_settings()
    results = [failure("Settings", fault.message) for fault in faults] or [Result("Settings")]
    if fault := missing_token(settings):
        results.append(failure("Tokens", fault))
    if ENV_FILE.is_file():
        results.append(machine.privacy("Privacy of .env", ENV_FILE))
    # With a default in place of a faulty address, a token or a request would go to the wrong server.
    faulty = {fault.setting.partition("_")[0] for fault in faults}

    async with AsyncExitStack() as stack:
        doctor = _Doctor(settings, stack)
        results += await attempt("Data folder", machine.folder("Data folder", settings.home))
        results += await attempt("Database and key", doctor.open_database())
        results += await attempt(machine.CLASSIFIER, machine.classifier_in(settings))
        results += await attempt(machine.SANDBOX, machine.sandbox_in(settings))
        if "llm" not in faulty:
            results += await attempt(machine.MODEL, machine.model_in(settings))
        yield "This machine", results

        for connection in connections_for(settings, _Deaf()):
            stack.push_async_callback(connection.close)
            if connection.name not in faulty:
                yield connection.name.title(), await attempt("Connection", doctor.log_in(connection))
        for platform, space in dict.fromkeys([*doctor.courses, *doctor.spaces]):
            yield await doctor.examine_space(platform, space)


class _Doctor:
    def __init__(self, settings: Settings, stack: AsyncExitStack) -> None:
        self._settings, self._stack = settings, stack
        self._store: Store | None = None
        self._knows_courses = False
        self._platforms: dict[str, Platform] = {}
        self._told: set[Finding] = set()
        self.courses: dict[tuple[str, str], Course] = {}
        self.spaces: dict[tuple[str, str], str] = {}

    async def open_database(self) -> list[Result]:
        home = self._settings.home
        found = database_at(home, self._settings.database_url)
        file = found.file if isinstance(found, SqliteFile) else None
        if not await found.exists():
            self._knows_courses = True
            if self._settings.database_url and file and not file.parent.is_dir():
                return [failure(machine.DATABASE, f"There is no folder {file.parent}. Correct DESKMATE_DATABASE_URL.")]
            remedy = "`deskmate run` makes it and its key. If it has run before, check DESKMATE_HOME."
            return [Result(machine.DATABASE, Status.WARNING, f"There is no {found.name} yet.", remedy)]
        store = self._store = await self._stack.enter_async_context(health.open_copy(home, found))
        database = await machine.database(store)
        if file and not os.access(file, os.W_OK):
            database = failure(machine.DATABASE, f"I cannot write to {file}. Give this user that file.")
        async with store.read() as session:
            self.courses = {(each.platform, each.space): each for each in await courses.all_courses(session)}
        self._knows_courses = True
        return [database, machine.privacy(machine.KEY, home / "key")]

    async def log_in(self, connection: QuietConnection) -> list[Result]:
        findings, spaces, invitation = await _inspect(self._settings, connection.name)
        self._told.update(findings)
        results = [of_finding(finding) for finding in findings]
        if invitation and not spaces:
            results.append(Result("Invitation", Status.FAILED, "The bot is in no server.", f"Invite it: {invitation}"))
        if spaces:
            results += await attempt("Connection", self._connect(connection, spaces))
        if self._store:
            results += await attempt(_RUNNING, _running(self._store, connection.name))
        return results

    async def _connect(self, connection: QuietConnection, spaces: Mapping[str, str]) -> list[Result]:
        await connection.connect_quietly()
        self._platforms[connection.name] = connection
        self.spaces |= {(connection.name, space): name for space, name in spaces.items()}
        return []

    async def examine_space(self, name: str, space: str) -> Section:
        course, results = self.courses.get((name, space)), []
        platform = self._platforms[name] if (name, space) in self.spaces else None
        if platform:
            results += await attempt("Permissions", self._diagnosis(platform, space))
        else:
            problem = f"No token that works reaches it on {name.title()}, so its channels were not checked."
            results.append(failure("Access", f"{problem} Run `deskmate setup`, and invite the bot again if need be."))
        if course and self._store:
            checks = CourseChecks(self._store, course, system_clock())
            results += (await checks.on_platform(platform) if platform else []) + await checks.in_database()
        elif self._knows_courses:
            results.append(NO_COURSE)
        return f"{course.name if course else self.spaces[name, space]} ({name.title()} {space})", results

    async def _diagnosis(self, platform: Platform, space: str) -> list[Result]:
        return [of_finding(finding) for finding in await platform.diagnose(space) if finding not in self._told]


async def _running(store: Store, platform: str) -> Result:
    async with store.read() as session:
        last = await reading.last_beat(session, platform)
    if last and system_clock() - last < 2 * HEARTBEAT:
        return Result(_RUNNING, detail=f"It last showed life at {last:%H:%M} UTC.")
    detail = f"It has not run since {last:%Y-%m-%d %H:%M} UTC." if last else "It has not run on this platform yet."
    return Result(_RUNNING, Status.WARNING, detail, "Start it with `deskmate run`, and leave it running.")


async def _inspect(settings: Settings, platform: str) -> tuple[Sequence[Finding], Mapping[str, str], str | None]:
    """The findings, the spaces' names by id, and the link that invites the bot, if there is one."""
    if platform == "discord":
        from adapters.discord import first_run as discord

        found = await discord.inspect(secret(settings.discord_token), address(settings.discord_api_url))
        return found.findings, found.spaces, found.application_id and discord.invite_url(found.application_id)
    from adapters.slack import first_run as slack

    tokens = secret(settings.slack_bot_token), secret(settings.slack_app_token)
    workspace = await slack.inspect(*tokens, address(settings.slack_api_url))
    return workspace.findings, workspace.spaces, None
