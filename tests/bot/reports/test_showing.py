"""The digest, the chart, the page and the table."""

import csv
import io
import json
import os
import shutil
from dataclasses import replace
from datetime import timedelta

import pytest
from playwright.async_api import async_playwright

from bot.reports.chart import chart
from bot.reports.digest import digest
from bot.reports.figures import (
    Caveat,
    CourseFigures,
    Flag,
    FlagKind,
    MemberCount,
    Note,
    Period,
    TeamFigures,
    WeekFigures,
)
from bot.reports.files import report_files
from tests.support.term import MONDAY

HOSTILE = "<script>alert(1)</script> </title>\"' $\\x{$ 王 **@everyone** " + "W" * 80


def large_course(teams, weeks=14):
    members = [MemberCount(HOSTILE, 30_000, 90_000, 1), MemberCount("Bo", 0, 0, 2)]
    labels = {"inclusive": 5, "neutral": 20, "exclusive": None}
    week = WeekFigures(members, 1, 0, 4, 3, 1, 7000, 2, labels, 1, 0, list(Caveat)[:-1])
    periods = [Period(MONDAY + timedelta(weeks=n), MONDAY + timedelta(weeks=n + 1)) for n in range(weeks)]
    figures = []
    for number in range(teams):
        last = replace(week, flags=[Flag(kind, HOSTILE, number) for kind in list(FlagKind)[1:]])
        notes = [Note(HOSTILE, HOSTILE, MONDAY)]
        figures.append(
            TeamFigures(number, f"{number} {HOSTILE}", members, labels, [*[week] * (weeks - 1), last], notes=notes)
        )
    well = WeekFigures([MemberCount("Cy", 900), MemberCount("Di", 900)], gini=0, questions=100, answered=100)
    figures[:1] = [replace(team, weeks=[well] * weeks) for team in figures[:1]]
    return CourseFigures(
        HOSTILE, MONDAY, periods[-1].end, periods, figures, labels, yet_to_answer=9, warnings=[HOSTILE]
    )


def test_the_digest_of_a_large_course_names_five_teams_and_loses_nothing():
    shown = digest(large_course(200), 1)
    assert [button.label.split()[1] for button in shown.buttons] == ["199", "198", "197", "196", "195"] * 3
    assert shown.plain_text.count("Ask one to one") == 5
    assert "194 more teams" in shown.plain_text
    assert "Doing well: 0 " in shown.plain_text
    assert shown.plain_text.endswith("Not for grading.")


@pytest.mark.parametrize("teams", [0, 1, 200])
def test_the_chart_is_a_small_picture_for_any_course(teams):
    picture = chart(large_course(teams))
    assert picture.startswith(b"\x89PNG")
    assert len(picture) < 2**18


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\r=1", " =1"])
def test_a_name_is_never_a_formula(name):
    figures = large_course(1, weeks=1)
    table = report_files(replace(figures, teams=[replace(figures.teams[0], name=name)]))["report.csv"]
    [row] = csv.DictReader(io.StringIO(table.decode("utf-8-sig"), newline=""))
    assert row["team"] == f"'{name}"


def test_a_name_stays_whole_in_json_and_where_a_spreadsheet_splits_at_semicolons():
    figures = large_course(1, weeks=1)
    files = report_files(replace(figures, teams=[replace(figures.teams[0], name=f"a;=1+1 {HOSTILE}")]))
    assert json.loads(files["report.json"])["teams"][0]["name"] == f"a;=1+1 {HOSTILE}"
    _, cells = csv.reader(files["report.csv"].decode("utf-8-sig").splitlines(), delimiter=";")
    assert len(cells) == 1


async def test_the_page_opens_in_a_browser_and_needs_nothing_else(tmp_path):
    if not (chromium := shutil.which("chromium") or os.environ.get("CHROMIUM")):
        pytest.skip("needs chromium on PATH, or its path in CHROMIUM")
    file = tmp_path / "report.html"
    file.write_bytes(report_files(large_course(8))[file.name])
    troubles, requests = [], set()
    async with async_playwright() as playwright:
        page = await (await playwright.chromium.launch(executable_path=chromium)).new_page()
        page.on("console", lambda message: troubles.append(message.text))
        page.on("pageerror", troubles.append)
        page.on("request", lambda request: requests.add(request.url))
        for width, media in ((1280, "screen"), (360, "screen"), (718, "print")):
            await page.set_viewport_size({"width": width, "height": 800})
            await page.emulate_media(media=media)
            await page.goto(file.as_uri())
            assert await page.locator("h1").inner_text() == f"Team report: {HOSTILE}"
            assert await page.locator("script").count() == 0
            assert await page.evaluate("document.documentElement.scrollWidth") <= width
            for _ in range(await page.locator("nav a:visible").count() + 1):
                await page.keyboard.press("Tab")
            await page.keyboard.press("Enter")
            assert (await page.locator(":target h3").inner_text()).startswith("7 ")
    assert (troubles, requests) == ([], {file.as_uri()})
