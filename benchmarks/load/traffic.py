"""What the made-up students do, and how long they wait."""

import asyncio
import random
import sqlite3
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import closing
from itertools import count, cycle

from sqlalchemy import func, select

from benchmarks.load import chat
from benchmarks.load.rig import Rig
from benchmarks.load.sites import Site, Waited
from storage.tables import Message

_IN_THREADS, _EDITED = 0.1, 0.02
# Enough to keep every stage busy.
_IN_FLIGHT = 1500
_GREETING_AT_ONCE = 25
_UNSCORED = select(Message.id).filter_by(scored=False).limit(1)
_LAST_ID = select(func.coalesce(func.max(Message.id), 0))
_LATER_MESSAGES = "SELECT id, external_id, scored FROM messages WHERE id > ? ORDER BY id"
_COMMANDS = ("help", "pair", "me")
_PAIRING = (
    "leap-year",
    "I think we should start with years that divide by four",
    "```python\ndef is_leap(year):\n    return year % 4 == {number}\n```",
    "why would 1900 be different from the others?",
    "maybe we need to look at centuries too, what do you think?",
    "```python\ndef is_leap(year):\n    return year % 4 == 0 and year % 100 != {number}\n```",
    "I am not sure where the rule about 400 goes",
    "can we go through what happens with 2000?",
)


class Talk:
    def __init__(self, rig: Rig) -> None:
        self._rig, self.chance = rig, random.Random(0)
        self._latest: dict[str, str] = {}

    def say(self, text: str) -> str:
        site = self.chance.choice(self._rig.sites)
        channel, users = self.chance.choice(site.groups)
        thread = self._latest.get(channel) if self.chance.random() < _IN_THREADS else None
        message_id = site.say(channel, self.chance.choice(users), text, thread)
        if not thread:
            self._latest[channel] = message_id
            if self.chance.random() < _EDITED:
                site.edit_last(channel, f"{text} (sorry, typo)")
        return message_id

    async def greet(self) -> None:
        """Everybody writes once, after which the bot knows their names, as it does for an hour."""
        last = await self._rig.value(_LAST_ID)
        for site in self._rig.sites:
            for first in range(0, len(site.groups), _GREETING_AT_ONCE):
                for channel, users in site.groups[first : first + _GREETING_AT_ONCE]:
                    last += len([site.say(channel, user, "hi all") for user in users])
                await self._rig.until_none(select(_LAST_ID.scalar_subquery() < last))
        await self._rig.until_none(_UNSCORED)

    async def flood(self, texts: Sequence[str]) -> float:
        """Messages a second, from the first one's sending to the last one's stored score."""
        before = await self._rig.value(_LAST_ID)
        counting = select(func.count(), func.count().filter(Message.scored)).where(Message.id > before)
        began, sent, scored = time.perf_counter(), 0, 0
        async with asyncio.timeout(600):
            while scored < len(texts):
                for text in texts[sent : scored + _IN_FLIGHT]:
                    self.say(text)
                    sent += 1
                await asyncio.sleep(0.1)
                async with self._rig.store.read() as session:
                    _, scored = (await session.execute(counting)).one()
        return len(texts) / (time.perf_counter() - began)

    async def steadily(self, rate: float, seconds: float, watch_every: float) -> list[float]:
        """Seconds from each message's sending until its score was seen in the database."""
        texts, sent_at, waits = chat.texts(int(rate * seconds), self.chance), {}, []

        async def send() -> None:
            async for number in arrivals(rate, len(texts)):
                sent_at[self.say(texts[number])] = time.perf_counter()

        done_up_to = await self._rig.value(_LAST_ID)
        # Looking this often through SQLAlchemy would take the bot's processor.
        with closing(sqlite3.connect(self._rig.home / "deskmate.db")) as database:
            async with asyncio.timeout(seconds + 600), asyncio.TaskGroup() as tasks:
                tasks.create_task(send())
                while len(waits) < len(texts):
                    await asyncio.sleep(watch_every)
                    rows, now = database.execute(_LATER_MESSAGES, [done_up_to]).fetchall(), time.perf_counter()
                    waits += [now - sent_at.pop(key) for _, key, scored in rows if scored and key in sent_at]
                    if rows:
                        done_up_to = next((number - 1 for number, _, scored in rows if not scored), rows[-1][0])
        return waits


async def arrivals(rate: float, total: int) -> AsyncIterator[int]:
    """At random moments that are set beforehand, so a slow bot does not thin them out."""
    chance, began = random.Random(total), time.perf_counter()
    for number, moment in enumerate(sorted(chance.uniform(0, total / rate) for _ in range(total))):
        await asyncio.sleep(began + moment - time.perf_counter())
        yield number


async def commands(site: Site, rate: float, seconds: float) -> list[Waited]:
    chance, asked = random.Random(1), []
    async for _ in arrivals(rate, int(rate * seconds)):
        channel, users = chance.choice(site.groups)
        asked.append(asyncio.create_task(site.command(channel, chance.choice(users), chance.choice(_COMMANDS))))
    return await asyncio.wait_for(asyncio.gather(*asked), 60)


async def pair_for_ever(site: Site, users: Sequence[str], pause: float) -> None:
    """One after another, students work through an exercise in their inboxes, each writing once they are answered."""
    numbers = count()
    for user in cycle(users):
        inbox = site.inbox(user)
        for line in _PAIRING:
            answered = site.posts(inbox)
            site.say(inbox, user, line.format(number=next(numbers)))
            while site.posts(inbox) == answered:  # noqa: ASYNC110
                await asyncio.sleep(0.1)
            await asyncio.sleep(pause)
