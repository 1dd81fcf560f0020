import pytest

from adapters.cards import FieldError
from adapters.events import Person
from storage import courses
from storage.tables import Duty, HelpRequest
from storage.tables.reports import StaffNote
from tests.support.rows import rows
from tests.support.term import ADMIN

SILENT = {"A": 15, "B": 15, "C": 15, "D": 0}


@pytest.fixture
async def otters(term):
    await term.add_team("otters", "ABCD")

    async def week(**messages):
        await term.chat("otters", **messages)
        return await term.next_report()

    return week


async def test_a_flag_that_was_seen_stays_away_until_it_gets_worse(term, otters):
    await term.press((await otters(**SILENT)).buttons["Seen: otters"])
    for _ in range(4):
        report = await otters(**SILENT)
        assert (report.json["attention"], report.buttons) == ([], {})
    assert "seen or snoozed, and no worse: 1 team" in report.text
    assert "Silent member (seen)" in report.page
    report = await otters(**SILENT | {"C": 0, "D": 15})
    assert "C wrote nothing while the others wrote 45 messages. Worse than" in report.text


@pytest.mark.parametrize(("top", "returns"), [(28, False), (60, True)])
async def test_worse_means_clearly_worse(term, otters, top, returns):
    await term.press((await otters(A=25, B=3, C=3, D=3)).buttons["Seen: otters"])
    assert bool((await otters(A=top, B=3, C=3, D=3)).json["attention"]) == returns


async def test_a_problem_that_ends_and_comes_again_is_new(term, otters):
    await term.press((await otters(**SILENT)).buttons["Seen: otters"])
    for _ in range(2):
        await otters(**SILENT | {"D": 10})
    assert (await otters(**SILENT)).json["attention"] == ["otters"]


async def test_a_snooze_skips_one_weekly_report_and_can_be_undone(term, otters):
    await term.press((await otters(**SILENT)).buttons["Snooze: otters"])
    assert (await otters(**SILENT)).json["attention"] == []
    [undo] = (await term.press((await otters(**SILENT)).buttons["Snooze: otters"])).buttons
    await term.press(undo)
    assert (await otters(**SILENT)).json["attention"] == ["otters"]


async def test_a_further_request_for_help_always_returns(term, otters):
    for _ in range(2):
        async with term.store.write() as session:
            owners = {"student_id": term.students["A"].student_id, "team_id": term.teams["otters"].id}
            session.add(HelpRequest(**owners, written_at=term.clock(), sent_at=term.clock()))
        await term.press((await term.report_now()).buttons["Seen: otters"])
        assert (await term.report_now()).json["attention"] == []


async def test_a_note_shows_with_its_team_and_expires(term, otters):
    form = await term.press((await otters(**SILENT)).buttons["Note: otters"])
    for text, refused in ((" ", True), ("x" * 501, True), ("They meet <b>on Fridays", False)):
        reply = await term.ask(form.action, argument=form.argument, fields={"note": text})
        assert isinstance(reply, FieldError) == refused
    report = await otters(**SILENT)
    assert "Note from Admin: They meet <b>on Fridays" in report.text
    assert "They meet &lt;b&gt;on Fridays" in report.page
    await term.wait(days=24)
    assert await rows(term.store, StaffNote) == []


async def test_another_courses_admin_cannot_handle_a_flag(term, otters):
    buttons = (await otters(**SILENT)).buttons
    term.offline.name = "Another course"
    await term.schedule()
    for button in buttons.values():
        assert "no longer in this course" in (await term.press(button)).plain_text


async def test_a_ta_gets_their_own_teams_privately_on_schedule_and_on_asking(term, otters):
    await term.add_team("herons", "EF")
    async with term.store.write() as session:
        await courses.add_staff(session, 1, "tariq", "Tariq")
        [staff] = await courses.staff_list(session, 1)
        session.add(Duty(staff_id=staff.id, team_id=term.teams["herons"].id))
    assert list((await otters(**SILENT)).teams) == ["otters", "herons"]
    await term.wait(minutes=1)
    assert "direct messages" in (await term.ask("my-teams", Person("tariq", "Tariq"))).plain_text
    assert "no teams of your own" in (await term.ask("my-teams", ADMIN)).plain_text
    await term.report_now()
    assert (len(term.cards()), len(term.cards("tariq"))) == (4, 4)
    assert list(term.latest("tariq").teams) == ["herons"]
    assert "otters" not in term.latest("tariq").everything
