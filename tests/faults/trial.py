"""Keeps courses talking to `deskmate run`, while it is killed and all that it depends on misbehaves."""

import asyncio
import time
from collections import Counter
from contextlib import AsyncExitStack
from dataclasses import dataclass
from itertools import cycle, islice
from random import Random

from sqlalchemy import select

from bot.catching_up import HEARTBEAT
from storage.store import open_store
from storage.tables import Delivery, Message, Outgoing, Report, Turn
from storage.tables.reading import Backlog
from tests.faults.courses import found
from tests.faults.judge import Evidence, gather, judge
from tests.faults.mischief import Mischief
from tests.faults.process import Life
from tests.faults.sites import DiscordSite, SlackSite
from tests.faults.talk import Talk
from tests.support.model_server import ModelServer

KILLS = ("kills in mid-send", "kills while starting", "kills at random", "kills in mid-send", "kills at random")
STOPS = ("stops under load", "stops while starting")
# SQLite waits five seconds for a lock.
_LOCK_SECONDS = 6.5
_MODEL_TIMEOUT = 2
_STARTS = 5
# A nudge waits 30 seconds, so the last lives have none to wait for.
_LIVES_WITHOUT_SLIGHTS = 4
_SECONDS_TO_SETTLE = 600
# A bot that has missed an event looks idle until its next heartbeat.
_SECONDS_IDLE = HEARTBEAT.total_seconds() + 30
# On a slow machine no short life catches up, and talk would grow too old for any nudge or reply.
_SECONDS_BETWEEN_RECOVERIES = 360
_CATCHING_UP, _UNSCORED = select(Backlog.id), select(Message.id).filter_by(scored=False)
_OWED = (
    _CATCHING_UP,
    _UNSCORED,
    select(Turn.id).filter_by(awaits_reply=True),
    select(Report.id).filter_by(built=False),
    select(Outgoing.id).where(Outgoing.state.in_([Delivery.PENDING, Delivery.SENDING])),
)


@dataclass
class Outcome:
    evidence: Evidence
    done: Counter
    """The talk and the faults, by kind."""
    misbehaviour: list
    """Crashes, and stops that were not clean."""


async def run_trial(folder, database, *, messages, kills, seed):
    """The seed fixes the order of kills and the draws. What each kill interrupts also depends on the machine."""
    async with AsyncExitStack() as stack:
        trial = _Trial(folder, database, Random(seed))
        await trial.prepare(stack)
        return await trial.run(messages, kills)


class _Trial:
    def __init__(self, folder, database, random):
        self._folder, self._database, self._random = folder, database, random
        self._mischief = Mischief(Random(random.random()))
        self._done, self._misbehaviour = self._mischief.done, []
        self._life, self._seconds_to_start = None, 0
        self._recovered_at, self._had_outage = time.monotonic(), False

    async def prepare(self, stack):
        self._sites = [DiscordSite(self._mischief), SlackSite(self._mischief)]
        self._model = await stack.enter_async_context(ModelServer())
        self._settings = {"HOME": self._folder / "home", "DATABASE_URL": self._database.url or "", "SANDBOX": False}
        self._settings |= {"LLM_URL": f"{self._model.url}/v1", "LLM_TIMEOUT": _MODEL_TIMEOUT}
        for site in self._sites:
            await stack.enter_async_context(site.server)
            self._settings |= site.settings
        stack.push_async_callback(self._mischief.close)
        stack.push_async_callback(lambda: self._life.kill() if self._life else asyncio.sleep(0))
        # Opened once, since opening takes a writer's turn, and the database may be locked later.
        self._store = await stack.enter_async_context(open_store(self._folder / "home", self._database.url))
        async with self._store.write() as session:
            self._courses = [
                await found(session, site, f"Course {number}") for site in self._sites for number in range(site.spaces)
            ]
        self._talk = Talk(self._courses, Random(self._random.random()))

    async def run(self, messages, kills):
        ends = [*islice(cycle(KILLS), kills), *islice(cycle(STOPS), max(kills // 8, 1))]
        self._random.shuffle(ends)
        # The first life is up anyway, to open the pairings.
        ends.insert(0, ends.pop(ends.index(STOPS[0])))
        await self._come_up()
        self._talk.open()
        await self._wait_for_direct_messages()
        for number, end in enumerate(ends):
            left = len(ends) + 1 - number
            self._talk.slights = left > _LIVES_WITHOUT_SLIGHTS
            await self._live(end, (messages - self._talk.done["messages"]) // left)
        await self._last_life(messages - self._talk.done["messages"])
        await self._settle()
        await self._stop()
        evidence = await gather(self._store, self._courses, self._talk)
        return Outcome(evidence, self._talk.done + self._done, self._misbehaviour)

    async def _wait_for_direct_messages(self):
        async with asyncio.timeout(_SECONDS_TO_SETTLE):
            while (await self._verdict()).tallies["messages to the partner"].lost:  # noqa: ASYNC110
                await asyncio.sleep(0.2)

    async def _come_up(self):
        """As a service manager would, starts it again if it refuses to start, which takes one line."""
        for _ in range(_STARTS):
            began = time.monotonic()
            self._life = await Life.begin(self._folder, self._settings)
            if await self._life.comes_up():
                self._seconds_to_start = time.monotonic() - began
                return
            await self._life.kill()
            self._done["starts refused amid a fault"] += 1
            if not "".join(self._life.log[-1:]).startswith("deskmate: "):
                self._misbehaviour.append(f"it crashed while starting: {''.join(self._life.log[-5:])}")
        raise AssertionError("".join(self._life.log))

    async def _live(self, end, messages):
        random = self._random
        if end.endswith("while starting"):
            self._life = await Life.begin(self._folder, self._settings)
            await self._talk.go_on(messages, random.uniform(0.2, 1) * self._seconds_to_start)
            await self._end(end)
            return
        early = [each for each in (self._storm, self._lock_database) if random.random() < 0.1]
        tasks = [asyncio.create_task(_after(random.uniform(0.5, 1) * self._seconds_to_start, each)) for each in early]
        unheard = await self._start_amid_talk(messages // 5)
        if time.monotonic() - self._recovered_at > _SECONDS_BETWEEN_RECOVERIES:
            await self._recover(_CATCHING_UP, _UNSCORED)
        troubles = [each for each in (self._storm, self._drop_sockets, self._stall_model) if random.random() < 0.4]
        troubles += [each for each in (self._lock_database, self._end_connections) if random.random() < 0.15]
        seconds = random.uniform(2, 5) + _LOCK_SECONDS / 2 * (self._lock_database in troubles)
        tasks += [asyncio.create_task(_after(random.uniform(0, 1.5), each)) for each in troubles]
        self._talk.ask_for_report()
        await self._talk.go_on(messages - unheard - 1, seconds)
        await self._end(end)
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def _start_amid_talk(self, messages):
        """Returns how many messages were written."""
        if not self._life.ended.done():
            return 0
        await asyncio.gather(self._come_up(), self._talk.go_on(messages, self._seconds_to_start * 0.8))
        return messages

    async def _end(self, end):
        life = self._life
        if life.ended.done():
            self._misbehaviour.append(f"it exited by itself: {''.join(life.log[-5:])}")
        elif end in STOPS:
            await self._stop()
        elif end == "kills in mid-send":
            self._mischief.on_post = life.kill
            self._talk.say("direct")
            await asyncio.wait([life.ended], timeout=8)
            end, self._mischief.on_post = "kills at random" if self._mischief.on_post else end, None
        await life.kill()
        self._done[end] += 1
        self._had_outage = False
        for site in self._sites:
            site.note_long_break()

    async def _stop(self):
        if wrong := await self._life.stop(amid_outage=self._had_outage):
            self._misbehaviour.append(wrong)

    async def _last_life(self, messages):
        """A break makes the bot read everything again, so none follows the last lock: it would hide what that lost."""
        messages -= await self._start_amid_talk(messages // 5)
        await asyncio.gather(
            self._talk.go_on(messages // 2, 2), self._storm(), self._drop_sockets(), self._stall_model()
        )
        await self._recover(_CATCHING_UP)
        talking = self._talk.go_on(messages - messages // 2, _LOCK_SECONDS + 1)
        await asyncio.gather(talking, _after(0.5, self._end_connections), _after(1, self._lock_database))

    async def _recover(self, *owed):
        async with asyncio.timeout(_SECONDS_TO_SETTLE):
            while not all(site.server.connected.is_set() for site in self._sites) or await _any(self._store, *owed):  # noqa: ASYNC110
                await asyncio.sleep(0.5)
        self._recovered_at = time.monotonic()

    async def _settle(self):
        """Until all is well, or the bot has thought itself done for a while."""
        began = idle_since = time.monotonic()
        while time.monotonic() < min(began + _SECONDS_TO_SETTLE, idle_since + _SECONDS_IDLE):
            await asyncio.sleep(0.5)
            if await _any(self._store, *_OWED):
                idle_since = time.monotonic()
            elif not (await self._verdict()).faults:
                return

    async def _verdict(self):
        return judge(await gather(self._store, self._courses, self._talk))

    async def _storm(self):
        self._had_outage = True
        with self._mischief.storm():
            await asyncio.sleep(2)

    async def _drop_sockets(self):
        self._had_outage = True
        for site in self._sites:
            self._done["dropped sockets"] += 1
            await site.drop_socket()

    async def _stall_model(self):
        self._done["stalls of the model"] += 1
        self._model.released.clear()
        try:
            await asyncio.sleep(_MODEL_TIMEOUT + 1)
        finally:
            self._model.released.set()

    async def _lock_database(self):
        async with self._database.locked():
            self._done["locks on the database"] += 1
            self._had_outage = True
            await asyncio.sleep(_LOCK_SECONDS)

    async def _end_connections(self):
        self._had_outage = True
        self._done["database connections ended"] += await self._database.end_connections()


async def _after(seconds, trouble):
    await asyncio.sleep(seconds)
    await trouble()


async def _any(store, *queries):
    async with store.read() as session:
        return any([await session.scalar(query.limit(1)) for query in queries])
