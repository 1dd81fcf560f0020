"""The one place where the features, their actions and their jobs are wired together."""

from collections.abc import Sequence
from functools import partial

from adapters.cards import Command, Reply
from adapters.events import Connected, Event, Invocation, Missed, platform_of
from adapters.platform import Platform
from bot import expiry, outbox, scoring
from bot.catching_up import CatchingUp
from bot.course import wiring as course
from bot.crew import Alone, Crew
from bot.dispatch import Dispatcher
from bot.doctor import chat as doctor
from bot.nudges import buttons
from bot.partner import commands as partner_commands
from bot.partner import matching, parting, replying
from bot.partner.tools import Tools
from bot.rate_limits import RateLimits
from bot.reports import wiring as reports
from bot.routing import Router
from bot.runner import Job, Runner
from bot.services import Services


def jobs(services: Services, tools: Tools, crew: Crew) -> list[Job]:
    return [
        Job("score", partial(scoring.due, services), crew.share("score", partial(scoring.score_batch, services))),
        replying.job(services, tools, crew),
        Job("offer", partial(matching.due, services), partial(matching.give_up, services)),
        Job("part", partial(parting.due, services), partial(parting.end_unreachable, services)),
        *course.jobs(services),
        *reports.jobs(services, crew),
        Job("deliver", partial(outbox.due, services), partial(outbox.deliver, services), at_once=8),
        Job("expire", partial(expiry.due, services), partial(expiry.sweep, services), every=expiry.LOOK_EVERY.seconds),
    ]


class Deskmate:
    """What an adapter talks to."""

    def __init__(self, services: Services, tools: Tools, crew: Crew | None = None) -> None:
        self.services = services
        self._limits = RateLimits(services)
        self._router = Router(services, tools.workbench)
        self._catching_up = CatchingUp(services, self._router.route)
        self.runner = Runner([*self._catching_up.jobs(), *jobs(services, tools, crew or Alone())], ["deliver"])
        actions = [
            *partner_commands.ACTIONS,
            *course.actions(parting.before_leaving, reports.term_files),
            *buttons.ACTIONS,
            *reports.ACTIONS,
            *doctor.actions(tools),
        ]
        self._dispatcher = Dispatcher(services, actions)
        self.actions = self._dispatcher.actions

    def attach(self, platform: Platform) -> None:
        self.services.platforms[platform.name] = platform

    async def expect_backlog(self, platform: str) -> None:
        """A report that is overdue must find the backlog, even if jobs start before `Connected` comes."""
        await self._catching_up.fall_behind(platform)

    @property
    def commands(self) -> Sequence[Command]:
        return self._dispatcher.commands

    async def on_event(self, event: Event) -> None:
        try:
            if isinstance(event, Connected):
                await self._catching_up.note_connected(event)
            elif isinstance(event, Missed):
                self._catching_up.note_missed(event.platform)
            elif admitted := await self._limits.admit(event):
                await self._router.route(admitted)
        except Exception:
            self._catching_up.note_missed(platform_of(event))
            raise
        self.runner.wake("score", "deliver")

    async def on_invocation(self, invocation: Invocation) -> Reply:
        reply = self._limits.refusal(invocation) or await self._dispatcher.dispatch(invocation)
        self.runner.wake("reply", "deliver")
        return reply
