import asyncio
from unittest.mock import patch

import pytest

from bot.course.roster import memory
from storage.tables import Change, Student, Team
from tests.support.campus import ADMIN, CHANNELS
from tests.support.roster import (
    OWLS_AND_FOXES,
    codes,
    everything,
    from_overview,
    import_roster,
    linked_class,
    move,
    sheet,
    upload,
    workbook_of,
)


async def new_channels(campus):
    return sorted(name for name in await campus.channel_names() if name not in (*CHANNELS, "staff"))


async def test_a_later_import_says_who_is_added_moved_and_dropped_and_a_second_changes_nothing(campus):
    await linked_class(campus)
    later = {"Eve": "Owls", "Finn": "Foxes", "Gus": "Foxes", "Ivo": "Wrens"}
    preview = await upload(campus, sheet(later))
    for line in ("Dropped (1):\n@Hana: Foxes", "Moved (1):\nFinn Lund: Owls → Foxes", "Added (1):\nWrens: Ivo Lund"):
        assert line in preview.text
    assert "Warning" not in preview.text
    assert await campus.can_read("Hana", "foxes")
    await campus.press(ADMIN, preview, "Import")
    reads = [("Hana", "foxes"), ("Finn", "owls"), ("Finn", "foxes"), ("Eve", "owls")]
    assert [await campus.can_read(*each) for each in reads] == [False, False, True, True]
    log = " ".join(each.what for each in await campus.rows(Change))
    assert "1 student added, 1 student moved, 1 student dropped, 1 team added" in log
    assert not any(name in log for name in (*later, "Hana"))

    before = await everything(campus)
    again = await upload(campus, sheet(dict(reversed(later.items()))).replace(",", ";"))
    assert "nothing to import" in again.text
    assert "no longer hold" in (await campus.press(ADMIN, preview, "Import")).text
    assert await everything(campus) == before


async def test_the_wrong_file_is_warned_of_and_the_right_one_undoes_it(campus):
    await linked_class(campus)
    preview = await upload(campus, sheet({"Ivo": "Wrens"}))
    assert "Warning: this drops 4 of the roster's 4 students" in preview.text
    assert "remove-team (2):\nOwls\nFoxes" in preview.text
    await campus.press(ADMIN, preview, "Import, but drop nobody")
    assert await campus.can_read("Eve", "owls")
    mailed = await codes(campus)
    await import_roster(campus, {"Jo": "Wrens"})
    assert not await campus.can_read("Eve", "owls")
    assert "code is wrong" in (await campus.command("Bo", "general", "link", code=mailed["Ivo"])).text
    await import_roster(campus, OWLS_AND_FOXES | {"Ivo": "Wrens"})
    assert await campus.can_read("Eve", "owls")
    assert await codes(campus) == mailed


async def test_an_import_that_fails_is_cancelled_or_goes_stale_changes_nothing(campus, caplog):
    await linked_class(campus)
    before, later = await everything(campus), sheet({"Eve": "Wrens", "Ivo": "Wrens"})
    assert "Eve Lund is in two teams" in (await upload(campus, later + "Eve Lund,eve@example.edu,Owls")).text
    preview = await upload(campus, later)
    with patch("storage.rosters.add", side_effect=OSError("disk full")):
        assert "went wrong" in (await campus.press(ADMIN, preview, "Import")).text
    caplog.clear()
    await campus.press(ADMIN, preview, "Cancel")
    assert "no longer hold" in (await campus.press(ADMIN, preview, "Import")).text
    await upload(campus, later)
    assert await everything(campus) == before
    await campus.wait(minutes=16)
    assert memory.of(campus.bot.services).drafts == {}

    preview = await upload(campus, sheet(OWLS_AND_FOXES | {"Ivo": "Owls"}))
    await move(campus, "Gus", "Owls")
    fresh = await campus.press(ADMIN, preview, "Import")
    assert "has changed since" in fresh.text
    assert "Gus Lund: Owls → Foxes" in fresh.text
    assert len(await campus.rows(Student)) == 4


async def test_only_a_private_channel_that_is_not_in_use_is_adopted(campus):
    await campus.add_channel("owls", private=True)
    await campus.add_channel("foxes", private=True, members=[ADMIN])
    await campus.schedule_reports("UTC", "Monday", "09:00", channel="foxes")
    teams = {"Eve": "Owls", "Finn": "Foxes", "Gus": "General", "Hana": "C++", "Ivo": "C#", "Jo": "7"}
    preview = await upload(campus, sheet(teams))
    assert "I will make 5 private channels. I will adopt #owls." in preview.text
    await campus.press(ADMIN, preview, "Import")
    assert await new_channels(campus) == ["c", "c-team", "foxes", "foxes-team", "general-team", "owls", "team-7"]
    assert [len(await campus.posts(channel)) for channel in ("owls", "foxes", "general")] == [1, 0, 0]


async def test_a_crash_between_making_a_channel_and_recording_it_leaves_no_duplicate(campus):
    campus.runs_jobs = False
    await import_roster(campus, {"Eve": "General", "Gus": "Foxes"})
    with (
        patch("bot.course.roster.chores.attach", side_effect=asyncio.CancelledError),
        pytest.raises(asyncio.CancelledError),
    ):
        await campus.bot.runner.drain()
    assert await new_channels(campus) == ["general-team"]
    assert [team.channel for team in await campus.rows(Team)] == [None, None]
    campus.runs_jobs = True
    await campus.restart()
    await campus.settle()
    assert await new_channels(campus) == ["foxes", "general-team"]
    assert len(await campus.posts("general-team")) == 1


async def test_the_admin_chooses_a_grouping_hears_once_that_the_work_is_stuck_and_can_mend_it(campus):
    rows = ("Labs,Mon,Eve", "Project,Owls,Eve", "Project,Foxes,Gus", "Project,Wrens,Ivo", "Project,Typo,Jo")
    question = await upload(campus, workbook_of(["Grouping,Group,First name", *rows]), "groups.xlsx")
    assert question.buttons == ["Labs", "Project"]
    with campus.failing("create_channel", after=1, lasting=True):
        imported = await campus.press(ADMIN, await campus.press(ADMIN, question, "Project"), "Import")
        await campus.wait(hours=2)
    assert "4 students must link with a code" in imported.text
    [stuck] = await campus.inbox(ADMIN)
    assert "Stuck at Foxes, Wrens and Typo." in stuck.text

    await campus.add_channel("nest", private=True, members=[ADMIN, "Bo"])
    assert "now team Wrens" in (await campus.command(ADMIN, "nest", "add-team", name="wrens")).text
    await campus.press(ADMIN, await campus.command(ADMIN, "staff", "remove-team", name="typo"), "Remove the team")
    await from_overview(campus, "Try again")
    assert await new_channels(campus) == ["foxes", "nest", "owls"]
    assert [team.name for team in await campus.rows(Team)] == ["Owls", "Foxes", "Wrens"]
    assert len(await campus.rows(Student)) == 4
    done = (await campus.latest(ADMIN)).text
    assert "channels are ready" in done
    assert "by e-mail" not in done


async def test_a_long_outage_is_told_and_outlasted(campus):
    await linked_class(campus)
    told = len(await campus.inbox(ADMIN))
    with campus.failing("set_access"):
        await move(campus, "Eve", "Foxes")
        for _ in range(5):
            assert len(await campus.inbox(ADMIN)) == told
            await campus.wait(minutes=9)
    assert "2 changes to who can read" in (await campus.latest(ADMIN)).text
    await campus.wait(hours=1)
    assert [await campus.can_read("Eve", channel) for channel in ("owls", "foxes")] == [False, True]
    assert "channels are ready" in (await campus.latest(ADMIN)).text


async def test_channels_are_registered_with_their_members_and_a_roster_can_follow(campus):
    await campus.add_person("Eve")
    await campus.add_person("Helper")
    for number, students in enumerate((["Bo", "Cleo"], ["Dan"], ["Eve"]), start=1):
        await campus.add_channel(f"pod-{number}", True, [ADMIN, "Helper", *students], category="Pods")
    assert "I see no category" in (await campus.command(ADMIN, "staff", "add-category", name="Crews")).text
    wanted = "pods" if await campus.category_of("pod-1") else "Pod-"
    offer = await campus.command(ADMIN, "staff", "add-category", name=wanted)
    assert await campus.rows(Team) == []
    done = await campus.press(ADMIN, offer, "Register them")
    assert "3 teams, with 4 members" in done.text
    assert "left out 1 account" in done.text
    assert "already a team's" in (await campus.press(ADMIN, offer, "Register them")).text
    assert len(await campus.posts("pod-2")) == 1
    assert "Cleo is in pod-1" in (await campus.command(ADMIN, "staff", "move", person="Cleo")).text
    await campus.add_channel("late", True, [ADMIN, "Ana Ruiz"])
    assert "I found 1 member" in (await campus.command(ADMIN, "late", "add-team")).text
    assert "Ana Ruiz is in late" in (await campus.command(ADMIN, "staff", "move", person="Ana Ruiz")).text
    assert "members by writing here" in (await campus.command(ADMIN, "otters", "add-team")).text

    await import_roster(campus, {"Eve": "Pod 1"})
    assert [team.name for team in await campus.rows(Team)] == ["Pod 1", "pod-2", "pod-3", "late", "otters"]
    await campus.command("Eve", "general", "link", code=(await codes(campus))["Eve"])
    assert [await campus.can_read("Eve", channel) for channel in ("pod-1", "pod-3")] == [True, False]
