"""Reads what was missed while the bot was away."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import partial

from adapters.events import Connected
from bot.catching_up import absence, backlog, inboxes
from bot.catching_up.replay import Route
from bot.runner import Job
from bot.services import Services
from storage import reading

# Longer than either library takes to notice a dead connection.
HEARTBEAT = timedelta(minutes=2)


class CatchingUp:
    def __init__(self, services: Services, route: Route) -> None:
        self._services, self._route = services, route
        # Only platforms that have connected: until then, what the last process knew must stand.
        self._beaten_at: dict[str, datetime] = {}
        # Needs no row: after a crash, the platform connects again.
        self._with_unread_inboxes: set[str] = set()

    async def note_connected(self, event: Connected) -> None:
        async with self._services.store.write() as session:
            now = self._services.clock()
            await reading.fall_behind(session, event.platform, now)
            await reading.note_spaces(session, event.platform, event.spaces, now)
        self._beaten_at[event.platform] = now
        self._with_unread_inboxes.add(event.platform)

    def jobs(self) -> list[Job]:
        return [
            Job("heartbeat", self._heartbeat_due, self._beat),
            Job("absence", self._absences_due, partial(absence.check, self._services, self._route)),
            Job("inboxes", self._inboxes_due, self._read_inboxes),
            Job("catch up", self._backlogs_due, partial(backlog.read, self._services, self._route), at_once=2),
        ]

    def _listening(self) -> list[str]:
        platforms = self._services.platforms
        return [name for name in self._beaten_at if name in platforms and platforms[name].is_listening]

    def _owed_a_beat(self) -> list[str]:
        now = self._services.clock()
        return [name for name, beaten_at in self._beaten_at.items() if abs(now - beaten_at) >= HEARTBEAT]

    async def _heartbeat_due(self) -> Sequence[int]:
        return [0] if self._owed_a_beat() else []

    async def _beat(self, _key: int) -> None:
        for name in self._owed_a_beat():
            async with self._services.store.write() as session:
                now = self._services.clock()
                await (reading.beat if name in self._listening() else reading.fall_behind)(session, name, now)
            self._beaten_at[name] = now

    async def _inboxes_due(self) -> Sequence[int]:
        return [0] if self._with_unread_inboxes.intersection(self._listening()) else []

    async def _read_inboxes(self, _key: int) -> None:
        for name in self._with_unread_inboxes.intersection(self._listening()):
            self._with_unread_inboxes.remove(name)
            await inboxes.read(self._services, self._route, name)

    async def _absences_due(self) -> Sequence[int]:
        async with self._services.store.read() as session:
            return await reading.absences_due(session, self._listening(), self._services.clock())

    async def _backlogs_due(self) -> Sequence[int]:
        async with self._services.store.read() as session:
            return await reading.due(session, self._listening(), self._services.clock())
