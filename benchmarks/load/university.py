"""One course beside 500, in this process and with no platform: what the number of students alone costs."""

import asyncio
import random
import time
from collections.abc import Awaitable
from contextlib import AsyncExitStack
from itertools import count
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from sqlalchemy import delete, func, insert, select

from adapters.events import MessagePosted, Person, Place
from adapters.terminal import Terminal
from benchmarks.load import chat, seeding
from benchmarks.load.sites import TEAM_SIZE
from bot import app
from bot.cli.tables import print_rows
from bot.clock import system_clock
from bot.partner.tools import tools_for
from bot.services import Services
from bot.settings import Settings
from storage.store import Store, open_store
from storage.tables import Account, Choice, Consent, Course, Membership, Message, Student, Team
from storage.tables.reading import Backlog

_TEAMS_IN_COURSE = 50
_IDLE_SECONDS = 10
_MESSAGES, _ROUNDS = 500, 3
_message_ids = count()


async def compare(courses: int) -> None:
    rows = []
    for size in (1, courses):
        async with AsyncExitStack() as stack:
            home = Path(stack.enter_context(TemporaryDirectory(prefix="deskmate-load-")))
            store = await stack.enter_async_context(open_store(home))
            students = await _enrol(store, size)
            tools = tools_for(Settings(_env_file=None, home=home, llm_url=None))
            stack.push_async_callback(tools.close)
            bot = app.Deskmate(Services(store, system_clock, tools.classifier), tools)
            bot.attach(Terminal(lambda _place, _card: None))
            talking = median([await _seconds(_talk(bot, students, seed)) for seed in range(_ROUNDS)])
            noting = await _seconds(bot.expect_backlog(Terminal.name))
            async with store.write() as session:
                await session.execute(delete(Backlog))
                assert await session.scalar(select(func.count()).where(Message.scored)) == _MESSAGES * _ROUNDS
            rows.append(
                {
                    "students": students,
                    "messages a second": round(_MESSAGES / talking),
                    "noting a break, ms": round(1000 * noting),
                    "idle, share of a core": f"{await _idle_share(bot):.0%}",
                }
            )
    print_rows(rows)


async def _enrol(store: Store, courses: int) -> int:
    since, teams = system_clock() - seeding.WEEK, courses * _TEAMS_IN_COURSE
    everyone = [{"student_id": number} for number in range(teams * TEAM_SIZE)]
    tables = {
        Course: [
            {"id": each, "platform": Terminal.name, "space": str(each), "name": "Load"} for each in range(courses)
        ],
        Team: [
            {"id": each, "course_id": each // _TEAMS_IN_COURSE, "channel": str(each)}
            | {"name": f"team-{each}", "registered_at": since}
            for each in range(teams)
        ],
        Student: [{"id": each, "course_id": _course_of(each), "name": "Student"} for each in range(len(everyone))],
        Account: [row | {"course_id": _course_of(each), "user": str(each)} for each, row in enumerate(everyone)],
        Consent: [row | {"choice": Choice.WITH_TIPS, "since": since} for row in everyone],
        Membership: [row | {"team_id": each // TEAM_SIZE, "started_at": since} for each, row in enumerate(everyone)],
    }
    async with store.write() as session:
        for table, rows in tables.items():
            await (await session.connection()).execute(insert(table), rows)
    return len(everyone)


def _course_of(student: int) -> int:
    return student // TEAM_SIZE // _TEAMS_IN_COURSE


async def _talk(bot: app.Deskmate, students: int, seed: int) -> None:
    chance, talk = random.Random(seed), []
    for text in chat.texts(_MESSAGES, chance):
        student = chance.randrange(students)
        place = Place(Terminal.name, str(_course_of(student)), str(student // TEAM_SIZE))
        talk.append(
            MessagePosted(place, str(next(_message_ids)), Person(str(student), "Student"), text, system_clock())
        )
    await asyncio.gather(*map(bot.on_event, talk))
    await bot.runner.drain()


async def _seconds(work: Awaitable[None]) -> float:
    began = time.perf_counter()
    await work
    return time.perf_counter() - began


async def _idle_share(bot: app.Deskmate) -> float:
    running = asyncio.create_task(bot.runner.run_forever())
    await asyncio.sleep(2)
    used = time.process_time()
    await asyncio.sleep(_IDLE_SECONDS)
    running.cancel()
    return (time.process_time() - used) / _IDLE_SECONDS
