"""The Slack adapter with a listener that only takes notes, for tests that need no bot behind it."""

from contextlib import AsyncExitStack

import pytest

from adapters.cards import card
from tests.support.slack_campus import SlackCampus


class Notes:
    def __init__(self):
        self.events, self.invocations, self.replies = [], [], {}
        self.gate = None
        """If set, an event that everything waits for."""

    def attach(self, _platform):
        pass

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


@pytest.fixture
async def bare(caplog):
    async with BareSlack().open() as opened:
        yield opened
    assert [record.getMessage() for record in caplog.get_records("call") if record.levelname == "ERROR"] == []
