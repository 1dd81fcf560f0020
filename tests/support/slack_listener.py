"""The Slack adapter with a listener that only takes notes, for tests that need no bot behind it."""

from contextlib import AsyncExitStack

import pytest

from adapters.cards import card
from adapters.slack.messages import place_of
from tests.support.slack_campus import SlackCampus
from tests.support.slack_directory import TEAM


class Notes:
    def __init__(self):
        self.events, self.invocations, self.replies = [], [], {}
        self.gate = None
        """If set, an event that everything waits for."""

    def attach(self, platform):
        self.platform = platform

    async def on_event(self, event):
        if self.gate:
            await self.gate.wait()
        self.events.append(event)

    async def on_invocation(self, invocation):
        self.invocations.append(invocation)
        if self.gate:
            await self.gate.wait()
        return self.replies.get(invocation.action, card("Done."))


class BareSlack(SlackCampus):
    def __init__(self):
        super().__init__(None, None, None)
        self.bot, self.runs_jobs = Notes(), False

    async def _new_bot(self, _clock):
        self._process = AsyncExitStack()

    @property
    def platform(self):
        return self.bot.platform

    def place(self, channel, thread=None):
        return place_of(TEAM, self.channels[channel].id, thread and thread.handle[1]["ts"])


@pytest.fixture
async def bare(caplog):
    async with BareSlack().open() as opened:
        yield opened
    assert [record.getMessage() for record in caplog.get_records("call") if record.levelname == "ERROR"] == []
