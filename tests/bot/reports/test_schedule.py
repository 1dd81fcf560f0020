from datetime import timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

import pytest

from bot.reports.schedule import order_report
from bot.timetable import EVERY_DAY
from storage import reading
from storage.tables import Change, Course, Report
from tests.support.rows import rows


async def ordered(term, count):
    for _ in range(count):
        term.clock.now = (await rows(term.store, Course))[0].next_report_at
        await order_report(term.services, 1)
    return await rows(term.store, Report)


@pytest.mark.parametrize("zone", ["America/New_York", "Europe/London", "Australia/Lord_Howe", "Asia/Kolkata"])
@pytest.mark.parametrize(("day", "hour"), [("Sunday", "01:00"), ("Sunday", "02:00"), ("Monday", "00:00")])
async def test_one_report_every_week_through_both_clock_changes(term, zone, day, hour):
    await term.schedule(zone, day, hour)
    reports = await ordered(term, 40)
    ends = [report.ends_at.astimezone(ZoneInfo(zone)) for report in reports]
    assert [end.date() for end in ends] == [ends[0].date() + timedelta(weeks=count) for count in range(40)]
    assert {end.strftime("%A") for end in ends} == {day}
    assert sum(end.strftime("%H:%M") != hour for end in ends) <= 1
    # An hour that the clocks skip moves one report's end, and so the next one's start.
    assert sum(first.ends_at != second.starts_at for first, second in pairwise(reports)) <= 2


@pytest.mark.parametrize(("days_on", "hour"), [(10, "02:00"), (248, "01:00")], ids=["spring", "autumn"])
async def test_one_report_every_day_when_its_hour_is_skipped_or_repeated(term, days_on, hour):
    term.clock.now += timedelta(days=days_on)
    await term.schedule("America/New_York", EVERY_DAY, hour)
    ends = [report.ends_at.astimezone(ZoneInfo("America/New_York")) for report in await ordered(term, 6)]
    assert len({end.utcoffset() for end in ends}) == 2
    assert [end.date() for end in ends] == [ends[0].date() + timedelta(days=count) for count in range(6)]


async def test_a_long_outage_gives_one_report_on_the_latest_week(term):
    await term.wait(days=22)
    [report] = await rows(term.store, Report)
    assert (report.starts_at.day, report.ends_at.day, len(term.cards())) == (15, 22, 2)


async def test_a_paused_course_gets_no_report_then_or_afterwards(term):
    await term.configure(paused=True)
    await term.wait(days=8)
    assert "paused" in (await term.ask("report")).plain_text
    await term.configure(paused=False)
    await term.wait(days=1)
    assert term.cards() == []
    assert "8 Mar to 15 Mar" in (await term.next_report()).text


async def test_a_report_waits_for_missed_messages_until_they_cannot_be_read_and_then_says_so(term, monkeypatch):
    await term.add_team("otters", "AB")
    monkeypatch.setattr(reading, "due", lambda *_: reading.absences_due(*_))  # the history never comes
    term.clock.now += timedelta(days=7)
    async with term.store.write() as session:
        await reading.fall_behind(session, "terminal", term.clock())
    await term.wait(minutes=20)
    await term.wait(hours=3)
    assert term.cards() == []
    async with term.store.write() as session:
        (await reading.backlog(session, term.teams["otters"].id)).stalled = True
    await term.wait()
    assert "The bot was offline for some of the week: 1 team" in term.latest().text


async def test_a_change_of_schedule_is_logged(term):
    assert (
        "every day. The next is on 1 March at 17:00" in (await term.schedule("London", EVERY_DAY, "17:00")).plain_text
    )
    change = (await rows(term.store, Change))[-1]
    assert (change.made_by, change.what) == ("Admin", "Reports go to #staff every day at 17:00, Europe/London time")
