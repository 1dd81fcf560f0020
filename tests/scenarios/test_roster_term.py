"""A whole term of a large course."""

from collections import Counter
from unittest.mock import patch

from tests.support.campus import ADMIN
from tests.support.dump import dump
from tests.support.lines import NEUTRAL
from tests.support.roster import address, choose, codes_in, move, sheet, upload

CLASS = {f"Student {number:03}": f"Team {number % 60 + 1}" for number in range(150)}
CHANNEL_OF = {name: team.lower().replace(" ", "-") for name, team in CLASS.items()}


async def test_from_the_invitation_to_the_end_of_term(campus):
    for name in CLASS:
        await campus.add_person(name, email=address(name))
    before = await campus.channel_names()

    with patch.object(campus, "command", wraps=campus.command) as commands:
        preview = await upload(campus, sheet(CLASS))
        assert "150 students and 60 teams" in preview.text
        assert all(f"{name} Lund" in preview.text for name in CLASS)
        with campus.failing("create_channel", after=23):
            imported = await campus.press(ADMIN, preview, "Import")
        assert len(await campus.channel_names()) == len(before) + 23
        await campus.restart()
        await campus.wait(minutes=1)
        assert sorted(await campus.channel_names()) == sorted([*before, *set(CHANNEL_OF.values())])
        categories = Counter([await campus.category_of(each) for each in set(CHANNEL_OF.values())])
        assert categories in ({"Teams": 50, "Teams 2": 10}, {None: 60})  # Slack has none
        assert "channels are ready" in (await campus.latest(ADMIN)).text

        if "Link codes" in imported.buttons:
            mailed = codes_in(await campus.press(ADMIN, imported, "Link codes"))
            campus.runs_jobs = False
            for name, code in mailed.items():
                await campus.command(name, "general", "link", code=code)
            campus.runs_jobs = True
            await campus.settle()
        for name, channel in CHANNEL_OF.items():
            assert await campus.can_read(name, channel)
            assert not await campus.can_read(name, "team-2" if channel == "team-1" else "team-1")
        assert {len(await campus.posts(channel)) for channel in set(CHANNEL_OF.values())} == {1}

        await campus.schedule_reports("Europe/London", "Monday", "09:00")
        for name in ("Student 000", "Student 060"):
            await choose(campus, name, "team-1", "Take part")
            await campus.say(name, "team-1", NEUTRAL)
        await campus.wait(days=7)
        page = (await campus.posts("staff"))[-1].files["report.html"].decode()
        assert "Student 060 Lund" in page
        assert "Team 60" in page
    assert [call.args[2] for call in commands.call_args_list if call.args[0] == ADMIN] == ["roster", "reports"]

    assert "Moved from Team 1 to Team 60" in (await move(campus, "Student 060", "team 60")).text
    assert [await campus.can_read("Student 060", channel) for channel in ("team-1", "team-60")] == [False, True]

    ending = await campus.command(ADMIN, "staff", "end-term")
    exported = await campus.press(ADMIN, ending, "Export the term")
    assert exported.files
    await campus.press(ADMIN, exported, "Delete everything")
    assert (await dump(campus.store)).keys() <= {"key_checks", "heartbeats"}
