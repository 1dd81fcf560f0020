import json
from unittest.mock import patch

import pytest

from adapters.platform import Busy
from tests.support.campus import ADMIN, STUDENTS, TA
from tests.support.lines import NEUTRAL

ANA, BO, CLEO, DAN = STUDENTS
QUESTION = "how does the parser work?"


def teams(attached):
    return {team["name"]: team for team in json.loads(attached.files["report.json"])["teams"]}


async def report(campus):
    await campus.wait(minutes=1)
    await campus.command(TA, "staff", "report")
    return (await campus.posts("staff"))[-2:]


async def talk(campus, *lines):
    campus.runs_jobs = False
    for student, text in lines:
        await campus.say(student, "otters", text)
    campus.runs_jobs = True


async def test_down_at_nine_and_up_at_twenty_past_a_ta_gets_one_report_and_follows_it_up(campus):
    await campus.set_up_course(taking_part=STUDENTS)
    await campus.command(ADMIN, "herons", "add-team")
    added = await campus.command(ADMIN, "staff", "add-staff", person=TA)
    await campus.submit(ADMIN, await campus.press(ADMIN, added, "Choose their teams"), {"teams": "otters"})
    await campus.schedule_reports("UTC", "Monday", "09:00")
    await campus.wait_until(0, 8)
    preview = await campus.submit(BO, await campus.command(BO, "otters", "ask-ta"), {"text": "the wombat is unfair"})
    await campus.press(BO, preview, "Send without my name")
    async with campus.offline():
        await campus.wait(minutes=30)
        await campus.say(ANA, "otters", NEUTRAL)
        await campus.wait(minutes=50)
    await campus.restart()
    await campus.wait(minutes=15)

    digest, attached = await campus.posts("staff")
    assert "1 message in 2 teams" in digest.text and "offline" not in digest.text
    assert "1. otters: help requested" in digest.text and "The team must not learn of it" in digest.text
    assert not any(words in digest.text for words in (BO, "wombat", "Ask the team"))
    assert set(attached.files) == {"chart.png", "report.html", "report.json", "report.csv"}
    _request, own_digest, own_files = await campus.inbox(TA)
    assert (list(teams(attached)), list(teams(own_files))) == (["otters", "herons"], ["otters"])
    assert len(await campus.posts("otters")) == 1

    await campus.restart()
    form = await campus.press(TA, digest, "Note: otters")
    assert "Saved" in (await campus.submit(TA, form, {"note": "@everyone <!channel> **met** on Friday"})).text
    assert "snoozed" in (await campus.press(TA, digest, "Snooze: otters")).text
    seen = await campus.press(TA, own_digest, "Seen: otters")
    await campus.restart()
    assert "seen or snoozed, and no worse: 1 team" in (await report(campus))[0].text
    await campus.press(TA, seen, "Undo")
    digest, _ = await report(campus)
    assert "@everyone <!channel> **met** on Friday" in digest.text.replace("\u200b", "")
    assert not digest.pings


async def test_half_of_a_class_takes_part_and_nothing_is_distorted_or_shown_to_students(campus):
    await campus.press(DAN, await campus.set_up_course(taking_part=(ANA, BO)), "Stay out")
    await campus.wait(days=3)
    await talk(campus, *[(ANA, QUESTION)] * 3, (DAN, NEUTRAL), *[(ANA, QUESTION)] * 3, (CLEO, NEUTRAL))
    await talk(campus, *[(ANA, NEUTRAL)] * 14, (BO, NEUTRAL), (BO, NEUTRAL))
    await campus.wait(hours=25)
    digest, attached = await report(campus)
    [otters] = teams(attached).values()
    assert (otters["messages"], otters["flags"], otters["weeks"][-1]["answered"]) == (22, [], 6)
    assert "Not everyone takes part: 1 team. Yet to answer the notice: 1 student" in digest.text
    assert not any(name.encode() in attached.files["report.html"] for name in (ANA, CLEO, DAN))

    await campus.wait(days=7)
    assert teams((await report(campus))[1])["otters"]["flags"] == []

    await campus.command(ADMIN, "staff", "remove-staff", person=TA)
    await campus.wait(minutes=1)
    await campus.command(ADMIN, "staff", "report")
    assert "I have held back a report" in (await campus.posts("staff"))[-1].text
    assert "hold reports back" in (await campus.schedule_reports("UTC", "Friday", "09:00")).text


async def test_a_report_outlasts_a_busy_platform_and_a_student_can_export_its_flag(campus):
    await campus.set_up_course(taking_part=STUDENTS)
    await campus.wait(days=3, hours=1)
    await talk(campus, *[(student, NEUTRAL) for student in (ANA, BO, CLEO)] * 7)
    with patch.object(campus.platform, "readers", side_effect=Busy("Try again.")), pytest.raises(Busy):
        await report(campus)
    await campus.settle()
    digest, _ = (await campus.posts("staff"))[-2:]
    assert "Dan wrote nothing" in digest.text
    assert not any("held back" in post.text for post in await campus.posts("staff"))
    export = await campus.press(DAN, await campus.command(DAN, "otters", "me"), "Export my data")
    held = json.loads((export.files or (await campus.latest(DAN)).files)["my-deskmate-data.json"])
    assert {(each["team"], each["kind"]) for each in held["flags_in_reports"]} == {("otters", "silent_member")}
