"""`/deskmate doctor`."""

import re

import pytest

from bot.doctor import chat
from bot.partner.models.embedded import EmbeddedModel
from bot.partner.tools import Tools
from bot.partner.workbench import Workbench
from bot.report_channel import exposure
from storage import courses
from storage.tables import Course
from tests.support.campus import ADMIN, TA
from tests.support.lines import OTHERING


@pytest.fixture
async def course(campus):
    await campus.set_up_course()
    return campus


async def doctor(campus):
    return (await campus.command(TA, "staff", "doctor")).text


async def test_staff_hear_that_all_is_well_and_students_hear_nothing(course, tools):
    await tools.workbench.prepare()  # on a clean checkout, the first build outlasts the doctor's patience
    told = await doctor(course)
    assert "all is well" in told
    for subject in ("token", "Team channels", "Report channel's readers", "Database", "Key", "Sandbox", "Chat model"):
        assert subject in told
    assert "for course staff" in (await course.command("Bo", "otters", "doctor")).text


async def test_each_fault_comes_with_a_remedy_and_none_with_the_operators_details(course, tools, tmp_path):
    await tools.workbench.prepare()
    course.close_inbox("Bo")
    await course.say("Bo", "otters", OTHERING)  # its nudge meets the closed inbox too, and must not be counted
    await course.wait(minutes=3)
    await course.press("Bo", await course.command("Bo", "otters", "pair"), "Start with Deskmate now")
    course.model_server.status = 500
    [platform] = course.bot.services.platforms
    lacked = {"discord": "Manage Roles", "slack": "users:read.email"}[platform]  # only rosters need these
    with course.failing("history", lasting=True):
        async with course.offline():
            await course.wait(minutes=1)
        with course.lacking(lacked):
            told = await doctor(course)
    assert re.search(rf"{lacked}( permission)? \(warning\)", told)
    for fault in ("1 message met a closed inbox", "I could not read what otters said", "Chat model (failed)"):
        assert fault in told.partition("In order:")[0]
    assert "2 failures and 2 warnings" in told and told.count("Remedy: ") == 4
    assert not any(private in told for private in (str(tmp_path), "DESKMATE_LLM", "127.0.0.1", "Bo "))


async def test_sixty_teams_with_one_fault_are_told_once(course, tools):
    await tools.workbench.prepare()
    [platform] = course.bot.services.platforms.values()
    [known] = await course.rows(Course)
    for number in range(60):
        await course.add_channel(f"team-{number}", private=True, with_bot=False)
    async with course.store.write() as session:
        for number in range(60):
            channel = str(course.channels[f"team-{number}"].id)
            await courses.add_team(session, known.id, channel, f"Team {number}", course.now())
        other = await courses.ensure(session, platform.name, "404", "Another course")
        await courses.add_team(session, other.id, "1", "Strangers", course.now())
    reply = await course.command(TA, "staff", "doctor")
    assert len(reply.pages) == reply.text.count("Remedy: ") == 1
    assert "60 teams: Team 0, Team 1, " in reply.text and "Strangers" not in reply.text


async def test_an_admin_can_ask_before_there_is_a_course(campus):
    assert "Import a roster with /deskmate roster" in (await campus.command(ADMIN, "general", "doctor")).text
    assert await campus.rows(Course) == []


async def test_a_report_channel_is_exposed_unless_only_staff_can_read_it(course):
    await course.add_channel("leaky", private=True, members=[ADMIN, TA, "Bo"])
    await course.add_channel("closed", private=True, with_bot=False)
    [known] = await course.rows(Course)
    found = {
        name: await exposure(course.bot.services, known, str(course.channels[name].id))
        for name in ("staff", "general", "leaky", "closed")
    }
    assert not found.pop("staff").problem
    assert all(finding.problem and finding.remedy for finding in found.values())
    assert "students included" in found["general"].problem
    assert found["leaky"].problem.startswith("Bo can read")


async def test_an_embedded_model_is_not_asked_before_its_download(classifier, tmp_path):
    # With no such file, even a request by mistake would fetch nothing.
    tools = Tools(EmbeddedModel("absent.gguf", tmp_path), Workbench(None), classifier)
    assert "not downloaded yet" in (await chat._model(tools)).detail
