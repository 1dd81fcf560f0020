import os
import shutil
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from playwright.async_api import async_playwright

from adapters.events import Person
from bot.clock import ManualClock
from bot.offline import OfflineCourse
from bot.reports.chart import chart
from bot.reports.digest import digest
from bot.reports.figures import CourseFigures, Flag, FlagKind, MemberCount, TeamFigures
from bot.reports.flags import Week, flags_for
from bot.reports.gathering import gather
from bot.reports.page import write_report
from bot.reports.schedule import order_report
from storage.tables import Course, Report
from tests.support.lines import NEUTRAL, OTHERING
from tests.support.rows import rows

START = datetime(2027, 3, 1, tzinfo=UTC)
ADMIN = Person("admin", "Admin")
HOSTILE = "<script>alert(1)</script> $\\x{$ 王 " + "W" * 80


def week(*messages, everyone=True, **counts):
    return Week([MemberCount(f"S{index}", number) for index, number in enumerate(messages)], everyone, **counts)


@pytest.mark.parametrize(
    ("counts", "kinds"),
    [
        (week(20, 14, 9, 5, messages_before=60, questions=10, unanswered=2, exclusive_messages=2), []),
        (week(3, 1, 0), []),
        (week(0, 0, 0), []),
        (week(), []),
        (week(15, 14, 12, 0), ["silent_member"]),
        (week(60, 5, 4, 3), ["lopsided"]),
        (week(60, 5, 4, everyone=False), []),
        (week(1, 1, 0, messages_before=50), ["gone_quiet"]),
        (week(1, 1, everyone=False, messages_before=50), []),
        (week(9, 9, 9, questions=6, unanswered=5), ["unanswered"]),
        (week(9, 9, 9, exclusive_messages=5), ["exclusive_language"]),
    ],
)
def test_flags_need_more_than_chance(counts, kinds):
    assert [flag.kind for flag in flags_for(counts)] == kinds


@pytest.fixture
def clock():
    return ManualClock(START)


@pytest.fixture
def course(store, clock, tools):
    return OfflineCourse("Intro", store, clock, tools, lambda place, card: None)


async def schedule(course, zone, day, hour):
    fields = {"zone": zone, "day": day, "hour": hour}
    await course.ask(ADMIN, course.channel("staff"), "save-reports", is_admin=True, fields=fields)


@pytest.mark.parametrize("zone", ["America/New_York", "Europe/London", "Australia/Lord_Howe", "Asia/Kolkata"])
@pytest.mark.parametrize(("day", "hour"), [("Sunday", "01:00"), ("Sunday", "02:00"), ("Monday", "00:00")])
async def test_one_report_every_week_through_both_clock_changes(course, store, clock, zone, day, hour):
    await schedule(course, zone, day, hour)
    for _ in range(40):
        clock.now = (await rows(store, Course))[0].next_report_at
        await order_report(course.bot.services, 1)
    reports = await rows(store, Report)
    ends = [report.ends_at.astimezone(ZoneInfo(zone)) for report in reports]
    assert [end.date() for end in ends] == [ends[0].date() + timedelta(weeks=count) for count in range(40)]
    assert {end.strftime("%A") for end in ends} == {day}
    assert sum(end.strftime("%H:%M") != hour for end in ends) <= 1


async def test_a_long_outage_gives_one_report_on_the_latest_week(course, store, clock):
    await schedule(course, "UTC", "Monday", "09:00")
    clock.now += timedelta(days=22)
    await course.bot.runner.drain()
    [report] = await rows(store, Report)
    assert (report.built, report.starts_at.day, report.ends_at.day) == (True, 15, 22)


async def test_labels_never_point_at_fewer_than_three_students(course, store, clock):
    async def figures_after(team, names, text):
        await course.ask(ADMIN, course.channel(team), "add-team", is_admin=True)
        for person in (Person(name, name) for name in names):
            await course.ask(person, course.channel(team), "take-part", argument="without_tips")
            for _ in range(4):
                await course.say(person, course.channel(team), text)
        async with store.read() as session:
            return await gather(session, await session.get(Course, 1), START, START + timedelta(days=7))

    await figures_after("trio", "abc", NEUTRAL)
    figures = await figures_after("pair", "de", OTHERING)
    assert [team.labels for team in figures.teams] == [{"inclusive": 0, "neutral": 12, "exclusive": 0}, None]
    assert figures.labels["exclusive"] == 0
    assert figures.flagged == []
    assert (await figures_after("other pair", "fg", NEUTRAL)).labels["exclusive"] == 8


def large_course(teams):
    members = [MemberCount(HOSTILE, 30), MemberCount("Bo", 0)]
    labels = {"inclusive": 5, "neutral": 20, "exclusive": 1}
    figures = [
        TeamFigures(f"{number} {HOSTILE}", members, labels, [Flag(FlagKind.LOPSIDED, HOSTILE, number)] * 3)
        for number in range(teams)
    ]
    return CourseFigures(HOSTILE, START, START + timedelta(days=7), figures, labels, 0)


def test_the_digest_and_chart_of_a_large_course_fit():
    figures = large_course(200)
    assert [team.name.split()[0] for team in figures.attention] == ["199", "198", "197", "196", "195"]
    assert "195 more teams" in digest(figures).plain_text
    assert digest(figures).plain_text.endswith("Not for grading.")
    assert len(chart(figures)) < 2**20


@pytest.mark.parametrize("width", [1280, 360])
async def test_the_page_opens_in_a_browser_and_needs_nothing_else(tmp_path, width):
    if not (chromium := shutil.which("chromium") or os.environ.get("CHROMIUM")):
        pytest.skip("needs chromium on PATH, or its path in CHROMIUM")
    write_report(large_course(8), tmp_path)
    troubles, requests = [], []
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=chromium)
        page = await browser.new_page(viewport={"width": width, "height": 800})
        page.on("console", lambda message: troubles.append(message.text))
        page.on("request", lambda request: requests.append(request.url))
        await page.goto((tmp_path / "report.html").as_uri())
        assert await page.locator("h1").inner_text() == f"Team report: {HOSTILE}"
        assert await page.locator("script").count() == 0
        assert await page.evaluate("document.documentElement.scrollWidth") <= width
        await page.locator(".visits a").first.click()
        assert (await page.locator(":target h3").inner_text()).startswith("7 ")
    assert troubles == []
    assert requests == [(tmp_path / "report.html").as_uri()]
