import pytest

from tests.support.term import Term


@pytest.fixture
async def term(store, tools, monkeypatch):
    """With weekly reports on Mondays at 09:00, starting on one. The chart, which is slow, has tests of its own."""
    monkeypatch.setattr("bot.reports.chart.chart", lambda figures: b"")
    made = Term(store, tools)
    await made.schedule()
    return made
