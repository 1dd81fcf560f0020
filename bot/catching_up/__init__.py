"""Reads what was missed while the bot was away."""

from collections.abc import Collection, Sequence
from datetime import datetime, timedelta
from functools import partial

from adapters.events import Connected
from bot.catching_up import absence, backlog, inboxes
from bot.catching_up.replay import Route, past_bad_events
from bot.runner import Job
from bot.services import Services
from storage import reading
from storage.outages import patiently

# Longer than either library takes to notice a dead connection.
HEARTBEAT = timedelta(minutes=2)


class CatchingUp:
    def __init__(self, services: Services, route: Route) -> None:
        self._services, self._route = services, past_bad_events(route)
        self.fall_behind = patiently(self._fall_behind)
        # Only platforms that have connected: until then, what the last process knew must stand.
        self._beaten_at: dict[str, datetime] = {}
        # These need no rows: after a crash, the platform connects again.
        self._inboxes_read: dict[str, set[str]] = {}
        """For each platform whose inboxes are being read, the channels that have been."""
        self._with_missed_events: set[str] = set()

    async def note_connected(self, event: Connected) -> None:
        # Set first, so that the next heartbeat makes up for a failure here.
        self._beaten_at.setdefault(event.platform, self._services.clock())
        await self.fall_behind(event.platform, event.spaces)
        self._beaten_at[event.platform] = self._services.clock()

    def note_missed(self, platform: str) -> None:
        """An event was not stored. The next heartbeat takes that as a break, however many there were."""
        self._with_missed_events.add(platform)

    async def _fall_behind(self, platform: str, spaces: Collection[str] | None = None) -> None:
        async with self._services.store.write() as session:
            now = self._services.clock()
            await reading.fall_behind(session, platform, now)
            if spaces is not None:
                await reading.note_spaces(session, platform, spaces, now)
        self._inboxes_read[platform] = set()

    def jobs(self) -> list[Job]:
        return [
            Job("heartbeat", self._heartbeat_due, self._beat),
            Job("absence", self._absences_due, partial(absence.check, self._services, self._route)),
            Job("inboxes", self._inboxes_due, self._read_inboxes, at_once=2),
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
            now = self._services.clock()
            if name in self._listening() and name not in self._with_missed_events:
                async with self._services.store.write() as session:
                    await reading.beat(session, name, now)
            else:
                await self._fall_behind(name)
                self._with_missed_events.discard(name)
            self._beaten_at[name] = now

    async def _inboxes_due(self) -> Sequence[int]:
        """A platform's key is its place among those that have connected."""
        unread = self._inboxes_read.keys() & self._listening()
        return [key for key, name in enumerate(self._beaten_at) if name in unread]

    async def _read_inboxes(self, key: int) -> None:
        name = list(self._beaten_at)[key]
        done = self._inboxes_read[name]
        await inboxes.read(self._services, self._route, name, done)
        if self._inboxes_read[name] is done:  # or another break came meanwhile
            del self._inboxes_read[name]

    async def _absences_due(self) -> Sequence[int]:
        async with self._services.store.read() as session:
            return await reading.absences_due(session, self._listening(), self._services.clock())

    async def _backlogs_due(self) -> Sequence[int]:
        async with self._services.store.read() as session:
            return await reading.due(session, self._listening(), self._services.clock())
