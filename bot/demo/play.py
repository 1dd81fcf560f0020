"""`deskmate demo`."""

import shlex
import sys
from datetime import timedelta
from pathlib import Path

from rich.console import Console
from rich.panel import Panel
from rich.text import Text

from adapters.cards import Card
from adapters.events import Person, Place
from adapters.terminal import draw, printable
from bot.clock import ManualClock, system_clock
from bot.demo import sample
from bot.nudges.issuing import GRACE
from bot.offline import OfflineCourse, throwaway_store
from bot.partner import exercise, pastes
from bot.partner.models import choice
from bot.partner.models.client import ModelUnavailable
from bot.partner.tools import Tools, tools_for
from bot.settings import Settings
from bot.solo import solo_pairing
from storage.tables import Choice

_ADMIN = Person("admin", "The instructor")
_STAFF_CHANNEL = "staff"
_EXERCISE = "word-count"


async def play(settings: Settings, out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    console = Console(highlight=False, markup=False)
    tools = tools_for(settings)
    try:
        await _play_week(console, tools, out)
        console.rule("Pairing", align="left")
        console.print(choice.describe(settings))
        await _play_pairing(console, tools)
    finally:
        await tools.close()
    console.print("\nTo chat with the partner yourself:")
    console.print(f"  {shlex.quote(sys.argv[0])} pair {_EXERCISE}", style="bold", soft_wrap=True)


async def _play_week(console: Console, tools: Tools, out: Path) -> None:
    today = system_clock().replace(hour=0, minute=0, second=0, microsecond=0)
    monday = today - timedelta(days=today.weekday() + 7)
    teams, lines = sample.week_from(monday)
    clock = ManualClock(monday + timedelta(hours=9))

    def show(place: Place, card: Card) -> None:
        for file in card.files:
            (out / file.name).write_bytes(file.content)
            console.print(f"Attached: {out / file.name}", style="bold", soft_wrap=True)
        if not card.files and place.channel not in teams:
            title = f"Private message to {place.channel}" if place.direct else f"#{place.channel}"
            console.print(Panel(draw(card), title=title, title_align="left", width=min(console.width, 100)))

    async with throwaway_store() as store:
        course = OfflineCourse("Sample course (invented students)", store, clock, tools, show)
        await _set_up(course, teams)
        console.rule("A week in a sample course", align="left")
        console.print(
            f"{sum(map(len, teams.values()))} invented students in {len(teams)} teams opt in and write "
            f"{len(lines)} messages. Each is scored by the real classifier. These are the nudges it leads to."
        )
        for line in lines:
            clock.now = max(clock.now, line.at)
            student = Person(line.student, line.student)
            await course.say(student, course.channel(line.team), line.text)
            clock.now += GRACE
            await course.bot.runner.drain()
        console.rule("Next Monday, 09:00", align="left")
        clock.now = monday + timedelta(days=7, hours=9)
        await course.bot.runner.drain()


async def _set_up(course: OfflineCourse, teams: dict[str, list[str]]) -> None:
    schedule = {"zone": "UTC", "day": "Monday", "hour": "09:00"}
    await course.ask(_ADMIN, course.channel(_STAFF_CHANNEL), "save-reports", is_admin=True, fields=schedule)
    for team, names in teams.items():
        await course.ask(_ADMIN, course.channel(team), "add-team", is_admin=True)
        for name in names:
            await course.ask(Person(name, name), course.channel(team), "take-part", argument=Choice.WITH_TIPS)


async def _play_pairing(console: Console, tools: Tools) -> None:
    try:
        await tools.model.ready()
    except ModelUnavailable as error:
        console.print(f"The pairing is skipped. {error}", style="yellow")
        return
    task = exercise.load(_EXERCISE)
    console.print(f"\n{task.task}\n", style="italic")
    async with solo_pairing(tools, task) as solo:
        for message in sample.PAIRING:
            words, code = pastes.separate(message)
            console.print(Text.assemble(("student> ", "bold"), words, (f"\n{code}" if code else "", "cyan")))
            turn = await solo.turn(message)
            source = f"  ({'scripted' if turn['worded_by'] == 'script' else 'model'})"
            console.print(Text.assemble(("deskmate> ", "bold green"), printable(turn["text"]), (source, "dim")))
