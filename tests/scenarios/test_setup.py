import pytest

from storage.tables import Course, Message, Staff, Team
from tests.support.campus import ADMIN, TA
from tests.support.lines import NEUTRAL


@pytest.mark.parametrize("caller", ["Bo", TA])
async def test_only_admins_set_up_a_course(campus, caller):
    await campus.set_up_course()
    attempts = [("add-team", {}), ("remove-team", {}), ("reports", {})]
    attempts += [("add-staff", {"person": "Bo"}), ("remove-staff", {"person": TA})]
    for name, options in attempts:
        assert "That is for admins" in (await campus.command(caller, "herons", name, **options)).text
    assert len(await campus.rows(Team)) == len(await campus.rows(Staff)) == 1


async def test_reports_are_for_staff_and_go_only_to_their_channel(campus):
    await campus.set_up_course()
    assert "for course staff" in (await campus.command("Bo", "otters", "report")).text
    assert await campus.posts("staff") == []
    assert "on its way" in (await campus.command(TA, "otters", "report")).text
    assert "less than a minute ago" in (await campus.command(ADMIN, "otters", "report")).text
    assert [len(await campus.posts(channel)) for channel in ("staff", "otters")] == [2, 1]
    await campus.command(ADMIN, "staff", "remove-staff", person=TA)
    assert "for course staff" in (await campus.command(TA, "staff", "report")).text


async def test_help_lists_what_the_caller_may_do(campus):
    await campus.set_up_course()
    student, ta, admin = [(await campus.command(who, "general", "help")).text for who in ("Bo", TA, ADMIN)]
    assert ["/deskmate pair" in text for text in (student, ta, admin)] == [True, True, True]
    assert ["/deskmate report:" in text for text in (student, ta, admin)] == [False, True, True]
    assert ["/deskmate add-team" in text for text in (student, ta, admin)] == [False, False, True]


async def test_commands_before_setup_say_what_comes_first(campus):
    for name in ("join", "leave", "pair"):
        assert "/deskmate add-team" in (await campus.command("Bo", "general", name)).text
    await campus.command(ADMIN, "otters", "add-team")
    assert "/deskmate reports" in (await campus.command(ADMIN, "staff", "report")).text


async def test_registering_again_renames_and_posts_no_second_notice(campus):
    await campus.command(ADMIN, "otters", "add-team")
    await campus.command(ADMIN, "otters", "add-team", name="River  Otters")
    assert "Another team" in (await campus.command(ADMIN, "herons", "add-team", name="river otters")).text
    assert [team.name for team in await campus.rows(Team)] == ["River Otters"]
    assert len(await campus.posts("otters")) == 1


async def test_a_channel_that_the_bot_cannot_use_is_refused_with_the_remedy(campus):
    await campus.shut_bot_out("herons")
    refusal = (await campus.command(ADMIN, "herons", "add-team")).text
    assert "/invite @Deskmate" in refusal or "View Channel" in refusal
    assert await campus.rows(Team) == []


async def test_a_channel_cannot_serve_both_a_team_and_the_reports(campus):
    await campus.set_up_course()
    assert "team's channel" in (await campus.command(ADMIN, "otters", "reports")).text
    assert "cannot be a team's" in (await campus.command(ADMIN, "staff", "add-team")).text


async def test_the_report_form_takes_a_zone_as_typed_and_remembers_it(campus):
    assert "don't know the time zone “EST”" in (await campus.schedule_reports("EST", "Friday", "16:00")).text
    assert await campus.rows(Course) == []
    assert "America/New_York" in (await campus.schedule_reports(" new york ", "Friday", "16:00")).text
    form = await campus.command(ADMIN, "staff", "reports")
    assert form.form == {"zone": "America/New_York", "day": "Friday", "hour": "16:00"}


async def test_removing_a_team_asks_first_and_then_deletes_its_messages(campus):
    await campus.set_up_course()
    await campus.say("Bo", "otters", NEUTRAL)
    question = await campus.command(ADMIN, "otters", "remove-team")
    assert len(await campus.rows(Message)) == 1
    await campus.press(ADMIN, question, "Remove the team")
    await campus.say("Bo", "otters", NEUTRAL)
    assert await campus.rows(Message) == []
