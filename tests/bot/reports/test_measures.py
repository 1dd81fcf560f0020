import csv
import json
from datetime import timedelta

import pytest

from bot.reports.files import as_json, report_files
from bot.reports.gathering import gather
from bot.reports.wiring import term_files
from storage import courses, gaps, students
from storage.tables import GapReason, Guest, Pairing, Turn
from tests.support.lines import INCLUSIVE, NEUTRAL, OTHERING
from tests.support.term import MONDAY

QUESTION = "how does the parser work?"


async def exported(term, **options):
    await term.wait(seconds=1)
    async with term.store.read() as session:
        return await gather(session, await courses.get(session, 1), MONDAY, term.clock(), from_export=True, **options)


async def test_a_weeks_measures(term):
    await term.add_team("otters", "ABC")
    await term.say("otters", ("A", QUESTION), ("A", NEUTRAL), ("B", NEUTRAL), ("C", QUESTION), ("B", NEUTRAL))
    await term.wait(days=2)
    await term.say("otters", ("A", QUESTION))
    await term.wait(days=4, hours=22)
    await term.say("otters", ("A", QUESTION))
    report = await term.next_report()
    expected = {"messages": 7, "gini": 0.4286, "turn_taking": 0.6667, "active_days": 3}
    expected |= {"questions": 4, "answered": 2, "unanswered": 1, "median_reply_seconds": 90}
    assert {name: report.week("otters")[name] for name in expected} == expected
    assert report.week("otters")["members"][0] == {"name": "A", "messages": 4, "words": 19}
    [row] = csv.DictReader(report.files["report.csv"].decode("utf-8-sig").splitlines())
    assert {name: float(row[name]) for name in expected} == expected
    assert "Too little data: 1 team" in report.text


@pytest.mark.parametrize(("last", "answered", "unanswered"), [(NEUTRAL, 3, 0), (QUESTION, 0, 4)])
async def test_questions_that_meet_only_questions_are_unanswered(term, last, answered, unanswered):
    await term.add_team("otters", "ABC")
    await term.wait(days=6, hours=12)
    await term.say("otters", *zip("ABCA", [*[QUESTION] * 3, last], strict=True), apart=timedelta(hours=1))
    week = (await term.next_report()).week("otters")
    assert (week["answered"], week["unanswered"], bool(week["flags"])) == (answered, unanswered, bool(unanswered))


async def test_pairings_are_counted_for_teams_of_three_or_more(term):
    await term.add_team("otters", "ABC")
    await term.add_team("pair", "DE")
    async with term.store.write() as session:
        for number, name in enumerate("ABD", start=1):
            owner = {"student_id": term.students[name].student_id}
            session.add(Pairing(id=number, channel=name, last_turn_at=MONDAY, **owner))
            await session.flush()
            session.add(Turn(pairing_id=number, text="hi", said_at=MONDAY, **owner))
        session.add(Guest(pairing_id=3, student_id=term.students["C"].student_id, channel="C"))
    report = await term.next_report()
    counts = [[report.week(team)[key] for key in ("partner_sessions", "classmate_pairings")] for team in report.teams]
    assert counts == [[2, 1], [None, None]]


async def test_a_flag_has_its_counts_its_change_and_a_question_and_another_team_is_praised(term):
    await term.add_team("otters", "ABC")
    await term.add_team("herons", "DEF")
    changes = []
    for messages in (8, 0, 0):
        await term.chat("otters", A=12, B=10, C=messages)
        await term.chat("herons", D=7, E=6, F=6)
        report = await term.next_report()
        changes += [flag["change"] for flag in report.teams["otters"]["flags"]]
    assert changes == ["New: last week it was 8 of 30 messages.", "Also last week, with 0 of 22 messages."]
    assert (
        "1. otters: silent member\nC wrote nothing while the others wrote 22 messages. "
        "Nor did they write any of the 22 before those. Also last"
    ) in report.text
    assert "Ask one to one" in report.text
    assert "Doing well: herons. All 3 members shared the 19 messages evenly." in report.text


async def test_a_team_that_stays_away_is_still_quiet_weeks_later(term):
    await term.add_team("otters", "ABC")
    await term.chat("otters", A=12, B=10, C=9)
    assert [(await term.next_report()).flags for _ in range(4)] == [{}, *[{"otters": ["gone_quiet"]}] * 3]


@pytest.mark.parametrize(
    ("cause", "said"),
    [(None, "Worth a visit"), (GapReason.OFFLINE, "was offline"), (GapReason.PAUSED, "paused"), ("break", "a break")],
)
async def test_a_gap_or_a_break_makes_nobody_silent_quiet_or_unanswered(term, cause, said):
    await term.add_team("otters", "ABC")
    await term.add_team("herons", "DE")
    await term.chat("herons", D=15, E=15)
    await term.next_report()
    await term.chat("otters", A=12, B=12)
    await term.chat("otters", QUESTION, A=4)
    if cause == "break":
        await term.configure(breaks="2027-03-09/2027-03-12")
    elif cause:
        async with term.store.write() as session:
            gaps.add(session, 1, None, cause, term.clock(), term.clock() + timedelta(days=3))
    report = await term.next_report()
    assert said in report.text
    assert report.flags == ({} if cause else {"otters": ["silent_member", "unanswered"], "herons": ["gone_quiet"]})


async def test_a_move_rewrites_no_week_and_makes_nobody_silent_or_quiet(term):
    await term.add_team("otters", "ABC")
    await term.add_team("herons", "DE")
    await term.chat("otters", A=4, B=4, C=40)
    await term.chat("herons", D=15, E=15)
    before = await term.next_report()
    await term.chat("otters", A=4, B=4)
    await term.chat("herons", D=15, E=15)
    await term.wait(days=2)
    async with term.store.write() as session:
        await students.leave_teams(session, term.students["C"].student_id, term.clock())
        await students.join_team(session, term.teams["herons"].id, [term.students["C"].student_id], term.clock())
    after = await term.next_report()
    assert after.flags == {}
    for team in term.teams:
        for key in ("members", "gini", "flags", "labels", "caveats"):
            assert after.week(team, 0)[key] == before.week(team)[key]
    assert [member["name"] for member in after.teams["herons"]["members"]] == ["D", "E", "C"]


async def test_a_team_with_no_channel_is_said_to_have_none(term):
    async with term.store.write() as session:
        await courses.add_team(session, 1, None, "Team 1", term.clock())
    assert "No channel yet: 1 team" in (await term.next_report()).text


async def test_in_an_export_a_ta_who_is_in_every_channel_is_not_silent(term):
    for team, names in (("otters", "AB"), ("herons", "CD"), ("finches", "EFG")):
        await term.add_team(team, [*names, "TA"])
        await term.chat(team, **dict.fromkeys(names[:2], 15))
    await term.wait(days=3)
    reasons = [flag.reason for team in (await exported(term)).teams for flag in team.flags]
    assert reasons == ["G wrote nothing while the others wrote 30 messages."]


async def test_talk_with_no_times_gets_nothing_that_needs_them(term):
    await term.add_team("meeting", "ABC")
    await term.chat("meeting", A=60, B=5, C=4)
    await term.chat("meeting", QUESTION, A=5)
    await term.wait(days=20)
    assert [flag.kind for flag in (await exported(term)).teams[0].flags] == ["gone_quiet"]
    figures = await exported(term, untimed={term.teams["meeting"].id})
    [week] = as_json(figures)["teams"][0]["weeks"]
    assert (week["flags"], week["messages"], week["questions"]) == (["lopsided"], 74, 5)
    assert {week[key] for key in ("start", "end", "unanswered", "median_reply_seconds", "active_days")} == {None}
    assert not any(b"2027" in content or b" Mar" in content for content in report_files(figures).values())


async def test_the_terms_report_adds_up_the_weeks_and_shows_no_label_that_they_did_not(term):
    await term.add_team("otters", "ABC")
    for exclusive in (4, 1):
        await term.chat("otters", INCLUSIVE, A=4, B=4, C=4)
        await term.chat("otters", OTHERING, A=exclusive)
        await term.next_report()
    await term.chat("otters", OTHERING, B=1)
    await term.wait(minutes=1)
    async with term.store.read() as session:
        course = await courses.get(session, 1)
    files = {file.name: file.content for file in await term_files(term.services, course)}
    [team] = json.loads(files["report.json"])["teams"]
    assert (team["messages"], team["labels"]) == (30, {"inclusive": 24, "neutral": 1, "exclusive": 4})
