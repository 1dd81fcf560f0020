"""What scenarios see of a platform. Each platform's campus drives the real library."""

from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

from bot.app import Deskmate
from bot.clock import system_clock
from bot.partner.models.choice import model_for
from bot.partner.sandbox.runner import Sandbox
from bot.partner.tools import Tools
from bot.partner.workbench import Workbench
from bot.services import Services
from bot.settings import Settings
from storage.store import open_store
from storage.tables import Turn
from tests.support.rows import rows
from tests.support.sandbox import sandbox_folder

ADMIN, TA = "Prof Adler", "Tariq"
STUDENTS = ("Ana Ruiz", "Bo", "Cleo", "Dan")
CHANNELS = ("otters", "herons", "general")


@dataclass
class Seen:
    """A message or a private reply, as a person would see it."""

    text: str
    handle: Any = None
    buttons: list = field(default_factory=list)
    files: dict = field(default_factory=dict)
    pings: bool = False
    form: dict | None = None
    payload: Any = None


class Campus:
    """Every action returns once the bot has done all that follows from it, unless `runs_jobs` is off."""

    def __init__(self, home, classifier, model_server, database_url=None):
        self.home, self.model_server, self.database_url = home, model_server, database_url
        self._classifier = classifier
        self.runs_jobs = True
        # For `Services`, and for the model's `Settings`. Both are read at a restart.
        self.settings, self.model_settings = {}, {}

    async def _new_bot(self, clock):
        self._process = AsyncExitStack()
        self.store = await self._process.enter_async_context(open_store(self.home, self.database_url, durable=False))
        model = model_for(Settings(llm_url=f"{self.model_server.url}/v1", llm_model="test", **self.model_settings))
        tools = Tools(model, Workbench(Sandbox(sandbox_folder())), self._classifier)
        self._process.push_async_callback(tools.close)
        services = Services(self.store, clock, self._classifier, uses_outside_model=True, **self.settings)
        self.bot = Deskmate(services, tools)

    async def settle(self):
        await self._events_handled()
        if self.runs_jobs:
            await self.bot.runner.drain()

    async def wait(self, **duration):
        await self._advance(timedelta(**duration))
        await self.settle()

    async def rows(self, table):
        return await rows(self.store, table)

    async def with_staff_channel(self):
        if "staff" not in await self.channel_names():
            await self.add_channel("staff", private=True, members=[ADMIN, TA])
        return self

    async def set_up_course(self, taking_part=STUDENTS[:3]):
        await self.with_staff_channel()
        await self.command(ADMIN, "otters", "add-team")
        await self.command(ADMIN, "staff", "add-staff", person=TA)
        await self.schedule_reports("Europe/London", "Monday", "09:00")
        [notice] = await self.posts("otters")
        for student in taking_part:
            await self.press(student, notice, "Take part")
        return notice

    async def latest(self, user):
        return (await self.inbox(user))[-1]

    async def moves(self):
        return [turn.move for turn in await self.rows(Turn) if turn.move]

    async def pair_with_deskmate(self, user, task=""):
        """Returns the greeting, which has the pairing's buttons."""
        await self.press(user, await self._ask_to_pair(user, task), "Start with Deskmate now")
        return await self.latest(user)

    async def pair_classmates(self, first, second, task=""):
        """Returns the greeting that each of them got."""
        await self.press(first, await self._ask_to_pair(first, task), "Wait for a classmate")
        await self.press(second, await self._ask_to_pair(second, ""), "Pair with a classmate")
        return await self.latest(first), await self.latest(second)

    async def _ask_to_pair(self, user, task):
        return await self.command(user, "otters", "pair", **({"task": task} if task else {}))

    async def schedule_reports(self, zone, day, hour, channel="staff"):
        form = await self.command(ADMIN, channel, "reports")
        return await self.submit(ADMIN, form, {"zone": zone, "day": day, "hour": hour})

    async def schedule_distant_reports(self):
        """For tests on the real clock, which could otherwise run just as a report falls due."""
        return await self.schedule_reports("UTC", f"{system_clock() + timedelta(days=3):%A}", "09:00")

    async def configure(self, section, **values):
        form = await self.press(ADMIN, await self.command(ADMIN, "staff", "settings"), section)
        return await self.submit(ADMIN, form, values)

    async def wait_until(self, weekday, hour):
        """The next such hour, in UTC. Monday is 0."""
        now = self.bot.services.clock()
        then = now.replace(hour=hour, minute=0, second=0) + timedelta(days=(weekday - now.weekday()) % 7)
        await self.wait(seconds=((then - now) % timedelta(days=7)).total_seconds())
