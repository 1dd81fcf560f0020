import pytest
from sqlalchemy import update

from bot.timetable import EVERY_DAY
from storage import students
from storage.tables import HelpRequest, Nudge, Utterance
from storage.tables.reports import RaisedFlag
from tests.support.lines import INCLUSIVE, NEUTRAL, OTHERING
from tests.support.rows import rows

QUESTION = "how does the parser work?"


def labels(inclusive, neutral, exclusive):
    return {"inclusive": inclusive, "neutral": neutral, "exclusive": exclusive}


async def test_labels_never_point_at_fewer_than_three_students(term):
    for team, names in (("trio", "ABC"), ("pair", "DE"), ("other pair", "FG")):
        await term.add_team(team, names)
    reports = []
    for others_speak in (False, True):
        await term.chat("trio", INCLUSIVE, A=4, B=4, C=4)
        await term.chat("pair", OTHERING, D=6, E=6)
        if others_speak:
            await term.chat("other pair", F=6, G=6)
        reports.append(await term.next_report())
        assert [team["labels"] for team in reports[-1].teams.values()] == [labels(12, 0, None), None, None]
        assert reports[-1].flags == {}
    assert "Of their sentences, 100% read as inclusive." in reports[0].text
    assert "33% read as inclusive and 33% read as exclusive" in reports[1].text


async def test_one_or_two_exclusive_sentences_look_the_same_as_none(term):
    for count in range(4):
        a, b, c = names = [f"{letter}{count}" for letter in "ABC"]
        await term.add_team(f"team {count}", names)
        await term.say(f"team {count}", *[(a, OTHERING)] * count, *[(a, NEUTRAL)] * (5 - count))
        await term.chat(f"team {count}", **{b: 5, c: 5})
    report = await term.next_report()
    assert [team["labels"] for team in report.teams.values()] == [*[labels(None, 15, None)] * 3, labels(None, 12, 3)]
    assert report.flags == {"team 3": ["exclusive_language"]}


async def test_a_team_in_which_one_member_says_nearly_everything_shows_no_labels(term):
    await term.add_team("otters", "ABC")
    await term.chat("otters", OTHERING, A=30, B=1, C=1)
    report = await term.next_report()
    assert (report.teams["otters"]["labels"], report.flags) == (None, {"otters": ["lopsided"]})


async def test_daily_and_asked_for_reports_cannot_be_subtracted_to_find_a_label(term):
    await term.schedule(day=EVERY_DAY)
    await term.add_team("otters", "ABC")
    await term.chat("otters", OTHERING, A=4, B=4, C=4)
    async with term.store.write() as session:
        owner = term.students["A"].student_id
        session.add_all(Nudge(student_id=owner, kind="othering", created_at=term.clock(), observed=True) for _ in "123")
    reports = [await term.next_report()]
    for day in range(6):
        await term.say("otters", ("B", OTHERING))
        reports += [] if day else [await term.report_now()]
        reports.append(await term.next_report())
    assert [report.teams["otters"]["labels"]["exclusive"] for report in reports] == [12] * 8
    assert {flag["reason"][:8] for report in reports for flag in report.teams["otters"]["flags"][:1]} == {"12 of 12"}
    assert [report.json["nudges"] for report in reports] == [3] + [None] * 7
    await term.chat("otters", INCLUSIVE, A=4, C=4)
    assert (await term.next_report()).teams["otters"]["labels"] == labels(8, 0, 6)


async def dispute(session, term):
    await session.execute(update(Utterance).filter_by(id=1).values(withdrawn=True))


async def erase(session, term):
    await students.opt_out(session, 1, "A", term.clock())


@pytest.mark.parametrize(("change", "left"), [(dispute, 15), (erase, 12)])
@pytest.mark.parametrize("shown_before", [True, False])
async def test_withdrawn_labels_are_left_out_and_cannot_be_found_by_comparing(term, change, left, shown_before):
    await term.add_team("otters", "ABCD")
    await term.chat("otters", OTHERING, A=4, B=4, C=4, D=4)
    await (term.report_now() if shown_before else term.wait())
    async with term.store.write() as session:
        await change(session, term)
    report = await term.report_now()
    assert report.teams["otters"]["labels"] == (None if shown_before else labels(None, 0, left))
    assert ("read as" in report.text) != shown_before


async def test_with_half_of_a_class_taking_part_the_other_half_distorts_nothing(term):
    for number in range(6):
        await term.add_team(f"team {number}", [f"Keen{number}", f"Shy{number}"], [f"Late{number}"], [f"Out{number}"])
    for recorded, unrecorded in ((20, 4), (3, 20)):
        for number in range(6):
            keen, shy, late, out = (f"{name}{number}" for name in ("Keen", "Shy", "Late", "Out"))
            await term.chat(f"team {number}", **{keen: recorded + number, shy: 3, late: unrecorded, out: 20})
            await term.say(f"team {number}", *[(keen, QUESTION)] * 4, (out, NEUTRAL))
        report = await term.next_report()
        assert report.flags == {}
        assert {(report.week(team)["answered"], report.week(team)["gini"]) for team in report.teams} == {(4, None)}
    assert "Not everyone takes part: 6 teams" in report.text
    assert "Yet to answer the notice: 6 students" in report.text
    assert not any(f"{name}{number}" in report.everything for name in ("Keen", "Late", "Out") for number in range(6))


async def test_no_missing_name_shows_who_declined_or_withdrew(term):
    await term.add_team("otters", ["Anaïs", "Bodhi", "Cleopatra"], declined=["Dan"])
    await term.add_team("finches", ["Gustav", "Hilde"], unanswered=["Ivo"])
    await term.add_team("herons", ["Esther", "Farouk", "Jonas"])
    await term.chat("otters", Anaïs=15, Bodhi=15)
    await term.chat("finches", Gustav=30)
    report = await term.next_report()
    assert not any(name in report.page for name in ("Anaïs", "Bodhi", "Dan", "Gustav", "Hilde", "Ivo"))
    assert all(words in report.page for words in ("Cleopatra wrote nothing", "1 member taking part wrote", "Esther"))
    async with term.store.write() as session:
        await students.opt_out(session, 1, "Jonas", term.clock())
    await term.chat("herons", Esther=3, Farouk=3)
    assert "Esther" not in (await term.next_report()).everything


async def test_a_request_for_help_ranks_first_and_says_neither_who_nor_what(term):
    await term.add_team("otters", "ABC")
    await term.add_team("herons", ["Zainab", "Yusuf"])
    await term.chat("otters", OTHERING, A=40, B=40)
    async with term.store.write() as session:
        for name, team, sent_at in (("Zainab", "herons", term.clock()), ("A", "otters", None)):
            owners = {"student_id": term.students[name].student_id, "team_id": term.teams[team].id}
            session.add(HelpRequest(**owners, text="a secret", name=name, written_at=term.clock(), sent_at=sent_at))
    report = await term.next_report()
    assert report.json["attention"] == ["herons", "otters"]
    assert report.flags == {"otters": ["silent_member"], "herons": ["help_requested"]}
    assert "Reply in private" in report.teams["herons"]["flags"][0]["question"]
    assert "Zainab" not in report.text
    assert "secret" not in report.everything
    async with term.store.write() as session:
        await students.opt_out(session, 1, "Zainab", term.clock())
    assert [flag.kind for flag in await rows(term.store, RaisedFlag)] == ["silent_member"]
