"""A whole term of a large course."""

import json
from collections import Counter
from unittest.mock import patch

from tests.support.campus import ADMIN, TA
from tests.support.dump import dump
from tests.support.lines import NEUTRAL
from tests.support.roster import address, choose, codes_in, from_overview, move, sheet, upload

CLASS = {f"Student {number:03}": f"Team {number % 60 + 1}" for number in range(150)}
CHANNEL_OF = {name: team.lower().replace(" ", "-") for name, team in CLASS.items()}
# Teams from before and after the interruption, and from both of Discord's categories. The rest have yet to join.
ARRIVED = [name for name, team in CLASS.items() if int(team.split()[1]) in (1, 2, 23, 24, 50, 51, 59, 60)]


async def test_from_the_invitation_to_the_end_of_term(campus):
    for name in ARRIVED:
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
        assert {len(await campus.posts(channel)) for channel in set(CHANNEL_OF.values())} == {1}
        assert "channels are ready" in (await campus.latest(ADMIN)).text

        if not campus.platform.finds_by_email:
            mailed = codes_in(await campus.press(ADMIN, imported, "Link codes"))
            assert mailed.keys() == CLASS.keys()
            campus.runs_jobs = False
            for name in ARRIVED:
                await campus.command(name, "general", "link", code=mailed[name])
            campus.runs_jobs = True
            await campus.settle()
        for name in ARRIVED:
            readable = [each for each in set(CHANNEL_OF.values()) if await campus.can_read(name, each)]
            assert readable == [CHANNEL_OF[name]]

        await campus.command(ADMIN, "staff", "add-staff", person=TA)
        await campus.schedule_reports("Europe/London", "Monday", "09:00")
        for name in ("Student 000", "Student 060", "Student 120"):
            await choose(campus, name, "team-1", "Take part")
            await campus.say(name, "team-1", NEUTRAL)
        assert "Moved from Team 1 to Team 60" in (await move(campus, "Student 060", "team 60")).text
        assert [await campus.can_read("Student 060", channel) for channel in ("team-1", "team-60")] == [False, True]
        await campus.wait_until(0, 10)
        report = json.loads((await campus.posts("staff"))[-1].files["report.json"])
    typed = [call.args[2] for call in commands.call_args_list if call.args[0] == ADMIN]
    assert typed == ["roster", "add-staff", "reports", "move"]
    messages = {team["name"]: team["messages"] for team in report["teams"]}
    assert messages == dict.fromkeys(CLASS.values(), 0) | {"Team 1": 3}

    waiting = (await from_overview(campus, "Who is unlinked")).text
    assert [name for name in CLASS if name not in waiting] == ARRIVED

    exported = await campus.press(ADMIN, await campus.command(ADMIN, "staff", "end-term"), "Export the term")
    assert "report.html" in exported.files
    await campus.press(ADMIN, exported, "Delete everything")
    assert (await dump(campus.store)).keys() <= {"key_checks", "heartbeats"}
