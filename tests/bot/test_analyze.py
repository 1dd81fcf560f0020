import csv
import json
from datetime import date

import pytest

from bot.analysis import analyze
from bot.analysis.choices import Choices
from bot.errors import Refusal
from bot.reports.files import as_json
from tests.support.command import deskmate, shared
from tests.support.exports import (
    USERS,
    discord_json,
    discord_said,
    export_files,
    moment,
    said,
    snowflake,
    table,
    write,
    write_folder,
    write_zip,
    zoom,
)
from tests.support.lines import COMMANDS, NEUTRAL, OTHERING

DAY = 24 * 60


@pytest.fixture
def report(classifier):
    async def on(*paths, **choices):
        return as_json(await analyze(paths, classifier, lambda scored, read: None, Choices(**choices)))

    return on


def members(report):
    return {team["name"]: {each["name"]: each["messages"] for each in team["members"]} for team in report["teams"]}


def flags(report):
    return {team["name"]: [flag["kind"] for flag in team["flags"]] for team in report["teams"]}


async def test_a_real_export_has_every_human_message_counted(report):
    found = await report(shared("exports/slack.zip"))
    assert members(found) == {
        "enrique": {"member1": 2, "member2": 2, "member3": 25, "member4": 1},
        "traveling-sailor": {"member1": 3, "member2": 12, "member3": 8, "member4": 0},
    }
    assert found["skipped"] == {"bot": 94, "system_notice": 11}


async def test_counts_cover_everything_and_flags_the_last_week(tmp_path, report):
    long_ago = [said(minute, "Bo", OTHERING) for minute in range(5)] + [said(9, "Cleo", NEUTRAL)]
    last_week = [said(30 * DAY + minute, ("Ana", "Bo")[minute % 2], NEUTRAL) for minute in range(40)]
    files = export_files({"otters": long_ago + last_week, "empty": []})
    found = await report(write_zip(tmp_path / "term.zip", files))
    assert members(found) == {"empty": {"Ana": 0, "Bo": 0, "Cleo": 0}, "otters": {"Bo": 25, "Ana": 20, "Cleo": 1}}
    assert found["teams"][1]["labels"] == {"inclusive": 0, "neutral": 41, "exclusive": 5}
    assert flags(found) == {"empty": [], "otters": ["silent_member"]}
    assert (found["attention"], found["nudges"], found["skipped"]) == (["otters"], 1, {})


async def test_the_policy_is_replayed_in_order_of_time_across_channels_and_overlapping_exports(tmp_path, report):
    asked = [said(0, "Ana", "how do I tidy this?"), *(said(1 + n, "Cleo", text) for n, text in enumerate(COMMANDS))]
    files = export_files(
        {
            "a": [*asked, said(3 * DAY, "Bo", OTHERING), said(8 * DAY, "Bo", OTHERING)],
            "b": [said(10, "Bo", OTHERING), said(5 * DAY, "Bo", OTHERING)],
        }
    )
    folder = write_folder(tmp_path / "two", files)
    lone_channel = write_folder(tmp_path / "three", files) / "b"
    found = await report(write_zip(tmp_path / "one.zip", files), lone_channel, folder)
    assert (found["nudges"], found["skipped"]) == (3, {"duplicate": 10})


async def test_an_export_of_bots_alone_is_refused(tmp_path):
    path = write_zip(tmp_path / "bots.zip", export_files({"builds": [said(0, "CI", "ok", bot_id="B1")]}))
    assert "no messages written by people" in (await deskmate("analyze", path, "--out", "out")).refusal
    assert not (tmp_path / "out").exists()


async def test_real_discord_and_zoom_files_are_a_team_each(report):
    found = await report(shared("exports/discord.json"), shared("exports/zoom.vtt"))
    assert members(found)["general-chiptune"] == {"Deleted User": 1, "member1": 3}
    assert set(members(found)["zoom"]) >= {"Speaker A", "Speaker B", "Speaker C"}
    assert found["skipped"] == {"duplicate": 1}


async def test_the_same_talk_gives_the_same_report_in_every_format_and_order(tmp_path, report):
    talk = [(0, "Cleo", NEUTRAL), *((9 * DAY + 30 * n, ("Ana", "Bo")[n % 2], NEUTRAL) for n in range(40))]
    talk += [(10 * DAY + n, "Bo", text) for n, text in enumerate(COMMANDS)]
    rows = [(name, text, f"{moment(minutes):%d %b %Y %I:%M %p}") for minutes, name, text in talk]
    slack = await report(write_zip(tmp_path / "slack.zip", export_files({"otters": [said(*each) for each in talk]})))
    assert (flags(slack), slack["nudges"]) == ({"otters": ["silent_member", "exclusive_language"]}, 1)
    newest_first = discord_json("otters", [discord_said(*each) for each in reversed(talk)])
    assert await report(write(tmp_path / "discord.json", newest_first)) == slack
    assert await report(write(tmp_path / "otters.csv", table([("Speaker", "Text", "Time"), *sorted(rows)]))) == slack


async def test_a_reply_in_a_threads_file_answers_the_question_in_its_channels_file(tmp_path, report):
    days = range(0, 5 * DAY, DAY)
    asked = [discord_said(minutes, "Ana", "can you look at my branch?") for minutes in days]
    files = {"otters.json": discord_json("otters", [*asked, discord_said(6 * DAY, "Bo", NEUTRAL)])}
    assert flags(await report(write_folder(tmp_path / "term", files))) == {"otters": ["unanswered"]}
    for minutes in days:
        replies = [discord_said(minutes + 5, "Bo", NEUTRAL)]
        files[f"{minutes}.json"] = discord_json("q", replies, snowflake(minutes), "GuildPublicThread", ("10", "otters"))
    assert flags(await report(write_folder(tmp_path / "term", files))) == {"otters": []}


async def test_a_transcript_keeps_its_spacing_and_moves_nobody_elses_last_week(tmp_path, report):
    def commands(gap):
        return zoom(*((n * gap, n * gap + 2, f"Ana: {text}") for n, text in enumerate(COMMANDS)))

    week = [said(minute, ("Ana", "Bo")[minute % 2], NEUTRAL) for minute in range(40)]
    files = {"one/pair.vtt": commands(gap=10), "two/pair.vtt": commands(gap=1000), "two/copy.vtt": commands(gap=1000)}
    found = await report(
        write_zip(tmp_path / "slack.zip", export_files({"otters": week})), write_folder(tmp_path / "z", files)
    )
    assert flags(found)["otters"] == ["silent_member"]
    assert (len(found["teams"]), found["nudges"], found["skipped"]) == (3, 1, {"duplicate": 3})


async def test_teams_of_one_name_stay_apart_and_so_do_their_speakers(tmp_path, report):
    files = {f"{room}/talk.csv": f"speaker,text\nA,{OTHERING}\n".encode() for room in ("room 10", "room 9")}
    found = await report(write_folder(tmp_path / "term", files))
    assert (list(members(found)), found["nudges"]) == (["talk (room 9)", "talk (room 10)"], 2)


async def test_names_lose_their_control_characters(tmp_path, report):
    found = await report(write(tmp_path / "talk.csv", "team,speaker,text\nOwls\x1b,Ana\x07,hi\n"))
    assert members(found) == {"Owls": {"Ana": 1}}


async def test_options_choose_channels_local_days_and_staff(tmp_path):
    # In Tokyo, 2 February runs from minute 360 to minute 1799.
    talk = [said(359, "Ana", NEUTRAL), said(360, "Bo", NEUTRAL), said(900, "Cleo", NEUTRAL), said(1799, "Bo", NEUTRAL)]
    files = export_files({"team-1": [*talk, said(1800, "Dev", NEUTRAL)], "team-2": talk, "general": talk})
    finished = await deskmate(
        *("analyze", write_zip(tmp_path / "term.zip", files), "--out", "out", "--staff", "cleo"),
        *("--channel", "#Team-*", "--skip-channel", "team-2"),
        *("--since", "2027-02-02", "--until", "2027-02-02", "--time-zone", "asia/tokyo"),
    )
    found = json.loads((tmp_path / "out" / "report.json").read_text())
    assert "<html" in (tmp_path / "out" / "report.html").read_text()
    assert members(found) == {"team-1": {"Bo": 2, "Ana": 0}}
    assert "Left out: other channel 8, outside dates 2, staff 1." in finished.out


async def test_somebody_whose_messages_are_left_out_is_not_named_in_the_utterances(tmp_path, classifier):
    rows = ["team,speaker,text,date", "1,Ana,ask Gita or Hiro,2027-02-01", "1,Gita,hi,2027-03-01", "2,Hiro,hi,"]
    choices, steps = Choices(channels=["1"], until=date(2027, 2, 1)), []
    path = write(tmp_path / "talk.csv", "\n".join(rows))
    await analyze([path], classifier, lambda *step: steps.append(step), choices, utterances=tmp_path / "said.csv")
    assert ",ask [name] or [name]," in (tmp_path / "said.csv").read_text()
    assert (steps[0], steps[-1]) == ((0, 1), (1, 1))


@pytest.mark.parametrize(
    ("choices", "cause"),
    [
        ({"channels": ["otter"]}, '--channel "otter" matches none of the channels: otters'),
        ({"staff": ["Dev"]}, '--staff "Dev" matches none of the people: Ana'),
        ({"since": date(2028, 1, 1)}, "left out: outside dates 1"),
    ],
)
async def test_a_choice_that_fits_nothing_is_refused(tmp_path, report, choices, cause):
    with pytest.raises(Refusal, match=cause):
        await report(write_zip(tmp_path / "term.zip", export_files({"otters": [said(0, "Ana", "hi")]})), **choices)


async def test_utterances_hold_scores_and_no_names_or_formulas(tmp_path):
    users = [user | {"profile": {"real_name": f"{user['profile']['real_name']} Okafor"}} for user in USERS]
    talk = [
        said(0, "Bo", f"<@UAna> {OTHERING}. Ask cleo at <mailto:c@uni.example|c@uni.example>"),
        said(1, "Ana", "+cmd is what Bo Okafor typed"),
    ]
    write_zip(tmp_path / "term.zip", export_files({"ana-and-bo": talk}, users))
    write(tmp_path / "Dev.vtt", zoom((5, 6, "Dev: Hello."), (7, 8, "Eli: Hello, Dev.")))
    finished = await deskmate("analyze", "term.zip", "Dev.vtt", "--out", "out", "--utterances")
    assert "utterances.csv" in finished.out
    with (tmp_path / "out" / "utterances.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    convokit_needs = ("id", "conversation_id", "speaker", "reply_to", "timestamp", "text")
    assert [tuple(row[name] for name in convokit_needs) for row in rows] == [
        ("u1", "Team1", "Speaker1", "None", "1801472400000", f"Speaker2 {OTHERING}."),
        ("u2", "Team1", "Speaker1", "u1", "1801472400000", "Ask Speaker3 at [email]"),
        ("u3", "Team1", "Speaker2", "u2", "1801472460000", "'+cmd is what Speaker1 [name] typed"),
        ("u4", "Team2", "Speaker4", "None", "0", "Hello."),
        ("u5", "Team2", "Speaker5", "u4", "2000", "Hello, Speaker4."),
    ]
    assert (rows[0]["meta.label"], rows[0]["meta.kind"]) == ("exclusive", "othering")
    assert float(rows[0]["meta.exclusive"]) > 0.5
