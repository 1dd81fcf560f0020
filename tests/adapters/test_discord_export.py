import json
from zoneinfo import ZoneInfo

import pytest

from adapters.platform import AdapterError
from tests.support.exports import (
    Read,
    discord_csv,
    discord_json,
    discord_said,
    discord_user,
    moment,
    snowflake,
    table,
    write,
    write_folder,
    write_zip,
)

THREAD = snowflake(0)
FILES = {
    "JSON": {
        "a thread.json": discord_json(
            "why", [discord_said(2, "Bo", "because")], THREAD, "GuildPublicThread", ("10", "otters")
        ),
        "otters.json": discord_json("otters", [discord_said(0, "Ana", "why, café?")]),
        "otters [part 2].json": discord_json("otters", [discord_said(5, "Ana", "thanks")]),
        "otters.json_Files/data.csv": b"speaker,text\nan,attachment\n",
    },
    "CSV": {
        f"CS - 1 - otters - why - oh [{THREAD}].csv": discord_csv([(2, "Bo", "because")]),
        "CS - 1 - Teams - otters [10] (after 2027-01-01).csv": discord_csv([(0, "Ana", "why, café?")]),
        "CS - 1 - Teams - otters [10] (after 2027-01-01) [part 2].csv": discord_csv(
            [(5, "Ana", "thanks")], delimiter=";"
        ),
    },
}
CLEAN = {"otters": [("Ana", "why, café?"), ("Bo", "because"), ("Ana", "thanks")]}


def one_by_one(path, files):
    return [each for each in write_folder(path, files).iterdir() if each.is_file()]


@pytest.mark.parametrize("save", [lambda *to: [write_zip(*to)], lambda *to: [write_folder(*to)], one_by_one])
@pytest.mark.parametrize("files", FILES.values(), ids=FILES)
def test_parts_and_threads_count_for_their_channel(tmp_path, save, files):
    found = Read(*save(tmp_path / "export", files))
    assert (found.talk, found.skipped, found.times) == (CLEAN, {}, [moment(0), moment(2), moment(5)])
    question, answer, _ = found.messages["otters"]
    assert answer.place.thread == question.id


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: json.dumps(dict(reversed(json.loads(text).items()))).encode(),
    ],
)
def test_json_saved_again_reads_the_same(tmp_path, save):
    path = write(tmp_path / "2027-02-01.json", save(FILES["JSON"]["otters.json"].decode()))
    assert Read(path).talk == {"otters": [("Ana", "why, café?")]}


def test_every_json_record_is_read_or_counted(tmp_path):
    bo = discord_user("Bo Ek")
    messages = [
        discord_said(0, "Ana", f"@Bo Ek, <@{bo['id']}> <:wave:12> <#3>", mentions=[bo]),
        discord_said(1, "Bo", "yes", type="Reply", reference={"messageId": snowflake(0)}),
        discord_said(2, "CI", "built", author=discord_user("CI", isBot=True)),
        discord_said(3, "Ana", "Pinned a message.", type="ChannelPinnedMessage"),
        discord_said(4, "Ana", "", type="21"),
        discord_said(5, "Ana", "Started a thread.", type="ThreadCreated", reference={"channelId": "77"}),
        discord_said(6, "Ana", "when?", timestamp="soon"),
        None,
    ]
    direct = discord_json("Bo", [discord_said(0, "Bo", "psst")], "2", "DirectTextChat")
    found = Read(write_folder(tmp_path, {"a.json": discord_json("otters", messages), "b.json": direct}))
    assert found.talk == {"otters": [("Ana", "@Bo_Ek, @Bo_Ek :wave: #channel"), ("Bo", "yes")]}
    assert found.messages["otters"][1].reply_to == snowflake(0)
    assert found.skipped == {"bot": 1, "system_notice": 3, "malformed": 2, "direct_message": 1}
    assert "lacks 1 of the threads" in found.warnings


def test_only_an_export_with_no_threads_is_asked_about_them(tmp_path):
    folder = write_folder(tmp_path, FILES["JSON"])
    assert Read(folder).warnings == ""
    assert "--include-threads" in Read(folder / "otters.json").warnings


def test_csv_tells_bots_by_their_tags_and_notices_by_their_words(tmp_path):
    messages = [(0, "ana", 'two\n"lines"'), (1, "MEE6#4876", "level up"), (2, "bo", "Pinned a message.")]
    found = Read(write(tmp_path / "otters.csv", discord_csv(messages)))
    assert (found.talk, found.skipped) == ({"otters": [("ana", 'two\n"lines"')]}, {"bot": 1, "system_notice": 1})
    assert "Taken for bots: MEE6#4876." in found.warnings


def test_an_old_csv_that_a_spreadsheet_saved_keeps_its_people_apart(tmp_path):
    rows = [("1.23E+17", name, "25-Mar-21 07:29 PM", "hi", "", "") for name in ("Ana#0018", "Bo#7001")]
    header = ("Author ID", "Author", "Date", "Content", "Attachments", "Reactions")
    found = Read(write(tmp_path / "otters.csv", table([header, *rows])))
    assert len({message.author.id for message in found.messages["otters"]}) == 2
    assert found.talk == {"otters": [("Ana", "hi"), ("Bo", "hi")]}
    assert found.times[0].isoformat() == "2021-03-25T19:29:00+00:00"


def test_csv_with_local_minutes_and_no_ids_loses_no_repeat_and_asks_for_json(tmp_path):
    header = ("AuthorID", "Author", "Date", "Content", "Attachments", "Reactions")
    path = write(tmp_path / "otters.csv", table([header, *[("1", "ana", "02/13/2027 9:30 PM", "ok", "", "")] * 2]))
    found = Read(path, zone=ZoneInfo("America/New_York"))
    assert len({message.id for message in found.messages["otters"]}) == 2
    assert found.times[0].isoformat() == "2027-02-14T02:30:00+00:00"
    assert "marks no bots, replies or threads. Export JSON" in found.warnings


def test_a_channel_in_a_category_named_like_its_neighbour_is_no_thread(tmp_path):
    files = {f"CS - otters - {name}.csv": discord_csv([(0, "ana", "hi")]) for name in ("otters [1]", "code [2]")}
    assert set(Read(write_folder(tmp_path, files)).talk) == {"otters", "code"}


def test_a_channel_exported_in_both_formats_counts_once(tmp_path):
    found = Read(write_folder(tmp_path, FILES["JSON"] | FILES["CSV"]))
    assert found.talk == CLEAN
    assert "was read from JSON" in found.warnings


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (FILES["JSON"]["otters.json"][:-60], "damaged or cut short"),
        (FILES["JSON"]["otters.json"].decode().encode("cp1252"), "not UTF-8"),
        (b'{"guild": {}, "messages": []}', "names no channel"),
        (b'{"channel": {"id": "1", "name": "a"}, "messages": {}}', 'no list of "messages"'),
    ],
)
def test_damaged_json_is_refused_with_the_cause(tmp_path, content, cause):
    with pytest.raises(AdapterError, match=cause):
        Read(write(tmp_path / "otters.json", content))
