"""The four measures. Each prints its figures, and returns whether they meet their targets."""

import asyncio
import os
import shutil
import time
from collections.abc import AsyncIterator, Coroutine
from contextlib import AsyncExitStack, asynccontextmanager
from datetime import datetime, timedelta
from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory

import numpy as np
from sqlalchemy import delete, func, select

from benchmarks.load import chat, processes, seeding, traffic
from benchmarks.load.rig import TEAMS, Rig, running
from benchmarks.load.sites import Site, open_site
from benchmarks.load.traffic import Talk
from bot import scoring
from bot.cli.tables import print_rows
from bot.clock import system_clock
from bot.reports import schedule
from classifier.model import Classifier
from storage import courses
from storage.store import open_store
from storage.tables import Message, Nudge, Report, Turn
from storage.tables.reports import Rating

RATE = 50
_COMMANDS_A_SECOND = 2
_ROUNDS = 3
_PER_WEEK = 12_500


async def throughput(platform: str, count: int, database_url: str | None = None, workers: int = 0) -> bool:
    classifier, rounds = Classifier(), []
    async with running([platform], database_url=database_url, workers=workers) as rig:
        talk = Talk(rig)
        await talk.greet()
        for _ in range(_ROUNDS):
            texts, began = chat.texts(count, talk.chance), time.perf_counter()
            for start in range(0, count, scoring.BATCH_SIZE):
                await asyncio.to_thread(classifier.score_messages, texts[start : start + scoring.BATCH_SIZE])
            bare = count / (time.perf_counter() - began)
            used, own = processes.processor_seconds(rig.pid), time.process_time()
            rate = await talk.flood(texts)
            costs = processes.processor_seconds(rig.pid) - used, time.process_time() - own
            rounds.append((rate / bare, rate, bare, *(1000 * cost / count for cost in costs)))
        nudges = await rig.value(select(func.count(Nudge.id)))
    names = ("share", "a second", "bare classifier", "bot's ms each", "generator's ms each")
    print_rows([{name: f"{value:.2f}" for name, value in zip(names, each, strict=True)} for each in rounds])
    share = median(each[0] for each in rounds)
    print(f"{platform}: {share:.0%} of the bare classifier's rate, in the median round. {nudges} nudges.")
    return share >= 0.25


async def latency(platform: str, seconds: int) -> bool:
    async with running([platform], embedded=True) as rig:
        [site], talk, cores = rig.sites, Talk(rig), []
        await talk.greet()
        model = processes.child_running(rig.pid, "bot.partner.models.server")

        async def watch_model() -> None:
            while True:
                used, began = processes.processor_seconds(model), time.perf_counter()
                await asyncio.sleep(1)
                cores.append((processes.processor_seconds(model) - used) / (time.perf_counter() - began))

        async with _meanwhile(*_pairings(site, at_once=4, pause=0)):
            await asyncio.sleep(5)
            async with _meanwhile(watch_model()):
                scored, commands = await asyncio.gather(
                    talk.steadily(RATE, seconds, watch_every=0.03), traffic.commands(site, _COMMANDS_A_SECOND, seconds)
                )
            worded = await rig.value(select(func.count()).where(Turn.worded_by == "model"))
            memory = processes.megabytes(rig.pid)
    acknowledged, answered = zip(*commands, strict=True)
    waits = {"message scored": scored, "command acknowledged": acknowledged, "command answered": answered}
    print_rows(
        [
            {platform: name, "count": len(times)}
            | {f"{share}%, ms": round(1000 * np.percentile(times, share)) for share in (50, 99, 100)}
            for name, times in waits.items()
        ]
    )
    print(f"The model used {mean(cores):.2f} cores, and {min(cores):.2f} in its idlest second.")
    print(f"It worded {worded} replies. All processes held {memory:.0f} MB.")
    return np.percentile(scored, 99) <= 1 and np.percentile(acknowledged, 99) <= 0.3 and min(cores) >= 0.2


async def growth(folder: Path, count: int) -> bool:
    """A report reads eight weeks, for its trend, so the smaller database has that many."""
    sizes = {weeks: await _with_past(folder / f"{weeks}-weeks", weeks) for weeks in (8, 80)}
    intake, reporting = ({weeks: [] for weeks in sizes} for _ in range(2))
    async with AsyncExitStack() as stack:
        rigs = {}
        for weeks, original in sizes.items():
            home = Path(stack.enter_context(TemporaryDirectory(dir=folder)))
            shutil.copytree(original, home, dirs_exist_ok=True)
            rigs[weeks] = await stack.enter_async_context(running(["slack"], home=home))
        os.sync()
        ends = {weeks: await rig.value(select(func.max(Message.sent_at))) for weeks, rig in rigs.items()}
        talks = {weeks: Talk(rig) for weeks, rig in rigs.items()}
        await asyncio.gather(*(talk.greet() for talk in talks.values()))
        for _ in range(_ROUNDS):
            for weeks, talk in talks.items():
                intake[weeks].append(await talk.flood(chat.texts(count, talk.chance)))
                reporting[weeks].append(await _report(rigs[weeks], ends[weeks] + timedelta(seconds=1)))
    print_rows(
        [
            {
                "messages": weeks * _PER_WEEK,
                "MB": round((home / "deskmate.db").stat().st_size / 1e6),
                "intake, a second": ", ".join(f"{each:.0f}" for each in intake[weeks]),
                "report, s": ", ".join(f"{each:.2f}" for each in reporting[weeks]),
            }
            for weeks, home in sizes.items()
        ]
    )
    slower = median(intake[8]) / median(intake[80]), median(reporting[80]) / median(reporting[8])
    print("In the larger, intake takes {:.2f} times as long, and a report {:.2f} times.".format(*slower))
    return max(slower) <= 1.5


async def _with_past(home: Path, weeks: int) -> Path:
    if not home.exists():
        # Earlier than the bot reads back at its start, since the loopback Slack has none of these messages.
        end, unfinished = system_clock() - timedelta(days=4), home.with_suffix(".part")
        shutil.rmtree(unfinished, ignore_errors=True)
        async with open_site("slack", TEAMS) as site, open_store(unfinished, durable=False) as store:
            await seeding.add_course(store, site, end - weeks * seeding.WEEK)
            await seeding.add_weeks(store, end, weeks, _PER_WEEK)
        unfinished.rename(home)
    return home


async def _report(rig: Rig, end: datetime) -> float:
    """Seconds from the order of a weekly report until its digest and files are in the channel."""
    [site] = rig.sites
    posted = site.posts(site.staff_channel)
    async with rig.store.write() as session:
        await session.execute(delete(Rating))
        course = await courses.find(session, site.name, site.space)
        await schedule.order(session, course, f"{schedule.SCHEDULED}{posted}", end)
    began = time.perf_counter()
    await site.command(site.staff_channel, site.admin, "help")  # the bot then looks for work at once
    async with asyncio.timeout(600):
        while site.posts(site.staff_channel) < posted + 2:  # noqa: ASYNC110
            await asyncio.sleep(0.02)
    return time.perf_counter() - began


async def soak(minutes: int) -> bool:
    async with running(["slack", "discord"]) as rig:
        talk, samples = Talk(rig), []
        await talk.greet()

        async def watch_memory() -> None:
            while True:
                samples.append(processes.megabytes(rig.pid))
                await asyncio.sleep(0.25)

        async def ask_for_reports() -> None:
            while True:
                for site in rig.sites:
                    await site.command(site.staff_channel, site.admin, "report")
                    await asyncio.sleep(31)

        pairings = [work for site in rig.sites for work in _pairings(site, at_once=4, pause=3)]
        async with _meanwhile(watch_memory(), ask_for_reports(), *pairings):
            commands = (traffic.commands(site, 1, 60 * minutes) for site in rig.sites)
            scored, *_ = await asyncio.gather(talk.steadily(RATE, 60 * minutes, watch_every=0.25), *commands)
        counted = {
            "reports": Report.built,
            "replies": Turn.move.is_not(None),
            "of them worded by the model server": Turn.worded_by == "model",
            "with a test run": Turn.passed.is_not(None),
        }
        done = {name: await rig.value(select(func.count()).where(which)) for name, which in counted.items()}
    parts = np.array_split(samples, minutes)
    print_rows(
        [
            {"minute": number, "median MB": round(np.median(part)), "most MB": round(part.max())}
            for number, part in enumerate(parts, start=1)
        ]
    )
    _, middle, last = map(np.median, np.array_split(samples, 3))
    print(f"{len(scored):,} messages,", ", ".join(f"{number:,} {name}" for name, number in done.items()))
    print(f"At most {max(samples):.0f} MB. The last third's median is {last - middle:+.1f} MB on the middle third's.")
    return max(samples) <= 400 and last <= 1.02 * middle and all(done.values())


def _pairings(site: Site, at_once: int, pause: float) -> list[Coroutine[None, None, None]]:
    users = [group.users[0] for group in site.groups]
    return [traffic.pair_for_ever(site, users[first::at_once], pause) for first in range(at_once)]


@asynccontextmanager
async def _meanwhile(*endless: Coroutine[None, None, None]) -> AsyncIterator[None]:
    async with asyncio.TaskGroup() as group:
        tasks = [group.create_task(work) for work in endless]
        yield
        for task in tasks:
            task.cancel()
