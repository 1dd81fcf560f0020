import json

from tests.support.command import deskmate, shared
from tests.support.exports import export_files, said, write_folder, write_zip
from tests.support.lines import COMMANDS, NEUTRAL, OTHERING

DAY = 24 * 60


async def report_on(tmp_path, *paths):
    finished = await deskmate("analyze", *paths, "--out", tmp_path / "out")
    assert (finished.status, finished.err) == (0, "")
    assert (tmp_path / "out" / "report.html").read_text().startswith("<!doctype html>")
    assert not (tmp_path / "home").exists(), "analyze must not touch the bot's own store"
    return json.loads((tmp_path / "out" / "report.json").read_text())


async def test_a_real_export_has_every_human_message_counted(tmp_path):
    report = await report_on(tmp_path, shared("exports/slack.zip"))
    assert {team["name"]: {each["name"]: each["messages"] for each in team["members"]} for team in report["teams"]} == {
        "enrique": {"member1": 2, "member2": 2, "member3": 25, "member4": 1},
        "traveling-sailor": {"member1": 3, "member2": 12, "member3": 8, "member4": 0},
    }
    assert report["skipped"] == {"bot": 94, "system_notice": 11}


async def test_counts_cover_everything_and_flags_the_last_week(tmp_path):
    long_ago = [said(minute, "Bo", OTHERING) for minute in range(5)] + [said(9, "Cleo", NEUTRAL)]
    last_week = [said(30 * DAY + minute, ("Ana", "Bo")[minute % 2], NEUTRAL) for minute in range(40)]
    files = export_files({"otters": long_ago + last_week, "empty": []})
    assert await report_on(tmp_path, write_zip(tmp_path / "term.zip", files)) == {
        "teams": [
            {
                "name": "empty",
                "messages": 0,
                "members": [{"name": name, "messages": 0} for name in ("Ana", "Bo", "Cleo")],
                "labels": {"inclusive": 0, "neutral": 0, "exclusive": 0},
                "flags": [],
            },
            {
                "name": "otters",
                "messages": 46,
                "members": [
                    {"name": name, "messages": count} for name, count in (("Bo", 25), ("Ana", 20), ("Cleo", 1))
                ],
                "labels": {"inclusive": 0, "neutral": 41, "exclusive": 5},
                "flags": [
                    {"kind": "silent_member", "reason": "Cleo wrote nothing while the others wrote 40 messages."}
                ],
            },
        ],
        "attention": ["otters"],
        "nudges": 1,
        "skipped": {},
    }


async def test_the_policy_is_replayed_in_order_of_time_across_channels_and_overlapping_exports(tmp_path):
    asked = [said(0, "Ana", "how do I tidy this?"), *(said(1 + n, "Cleo", text) for n, text in enumerate(COMMANDS))]
    files = export_files(
        {
            "a": [*asked, said(3 * DAY, "Bo", OTHERING), said(8 * DAY, "Bo", OTHERING)],
            "b": [said(10, "Bo", OTHERING), said(5 * DAY, "Bo", OTHERING)],
        }
    )
    folder = write_folder(tmp_path / "two", files)
    lone_channel = write_folder(tmp_path / "three", files) / "b"
    report = await report_on(tmp_path, write_zip(tmp_path / "one.zip", files), lone_channel, folder)
    assert (report["nudges"], report["skipped"]) == (3, {"duplicate": 10})


async def test_an_export_of_bots_alone_is_refused(tmp_path):
    path = write_zip(tmp_path / "bots.zip", export_files({"builds": [said(0, "CI", "ok", bot_id="B1")]}))
    assert "no messages written by people" in (await deskmate("analyze", path, "--out", "out")).refusal
    assert not (tmp_path / "out").exists()
