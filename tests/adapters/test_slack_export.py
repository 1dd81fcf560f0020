import json

import pytest

from adapters.platform import AdapterError
from tests.support.exports import USERS, Read, export_files, said, write_folder, write_zip

FILES = export_files({"café": [said(1, "Bo", "hi <@UAna>"), said(0, "Ana", "1 &lt; 2"), said(2000, "Bo", "later")]})
CLEAN = {"café": [("Ana", "1 < 2"), ("Bo", "hi @Ana"), ("Bo", "later")]}


def read(path):
    found = Read(path)
    return found.talk, found.skipped


SAVED_AS = {
    "as exported": FILES,
    "zipped again on a Mac": {f"My export/{name}": content for name, content in FILES.items()}
    | {f"__MACOSX/My export/._{name}": b"\0\5" for name in FILES},
    "decomposed accents": {name.replace("é", "e\u0301"): content for name, content in FILES.items()},
    "byte-order marks": {name: b"\xef\xbb\xbf" + content for name, content in FILES.items()},
    "UTF-16": {name: content.decode().encode("utf-16") for name, content in FILES.items()},
    "upper-case endings": {name.replace(".json", ".JSON"): content for name, content in FILES.items()},
    "a private channel": {name.replace("channels", "groups"): content for name, content in FILES.items()},
    "an organisation's": {name.replace("users", "org_users"): content for name, content in FILES.items()},
    "with attachments": FILES | {"__uploads/F1/data.csv": b"speaker,text\nan,attachment\n"},
    "no list of channels": {name: content for name, content in FILES.items() if name != "channels.json"},
}


@pytest.mark.parametrize("write", [write_zip, write_folder])
@pytest.mark.parametrize("files", SAVED_AS.values(), ids=SAVED_AS)
def test_an_export_reads_the_same_however_it_was_saved(tmp_path, write, files):
    assert read(write(tmp_path / "export", files)) == (CLEAN, {})


def test_a_zip_with_unflagged_utf8_names_as_slack_writes_it(tmp_path):
    path = write_zip(tmp_path / "export.zip", {name.replace("é", "XY"): content for name, content in FILES.items()})
    path.write_bytes(path.read_bytes().replace(b"cafXY", "café".encode()))
    assert read(path) == (CLEAN, {})


def test_every_record_is_read_or_counted_as_skipped(tmp_path):
    human = [
        said(0, "Ana", "<@UAna> uploaded a file", subtype="file_share", file={"id": "F1"}, bot_id=None),
        said(1, "Ana", "see this", subtype="file_share", files=[{}]),
        said(2, "", "Bo commented", subtype="file_comment", comment={"user": "UBo", "comment": "nice"}),
        said(3, "Bo", "to all", subtype="thread_broadcast", thread_ts="1.0"),
        said(4, "Guest", "hello", user_profile={"real_name": "Gita"}),
        said(5, "Stranger", "<https://a.example|the docs> and <http://main.py|main.py> <!here> <#C1|x>"),
    ]
    others = [
        said(6, "Ana", "joined", subtype="channel_join"),
        said(7, "CI", "built"),
        said(8, "SLACKBOT", "reminder"),
        said(9, "SLACKBOT", "This message was deleted.", subtype="tombstone"),
    ]
    files = export_files({"team": human + others}, [*USERS, {"id": "UCI", "is_bot": True}])
    files["team/2027-02-02.json"] = json.dumps([None, {"user": "UBo", "ts": "soon"}, {"ts": "1"}]).encode()
    files |= {"dms.json": b'[{"id": "D1"}]', "D1/2027-02-01.json": json.dumps([said(0, "Bo", "psst")]).encode()}
    talk, skipped = read(write_zip(tmp_path / "export.zip", files))
    assert talk == {
        "team": [
            ("Ana", ""),
            ("Ana", "see this"),
            ("Bo", "nice"),
            ("Bo", "to all"),
            ("Gita", "hello"),
            ("UStranger", "the docs (https://a.example) and main.py @here #x"),
        ]
    }
    assert skipped == {"system_notice": 1, "bot": 2, "deleted": 1, "malformed": 2, "no_author": 1, "direct_message": 1}


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"notes.txt": b"hello"}, "holds no talk"),
        (FILES | {"café/2027-02-01.json": b'[{"ts": '}, "Cannot read café/2027-02-01.json"),
        (FILES | {"café/2027-02-01.json": b"[" * 100_000}, "Cannot read café/2027-02-01.json"),
        (FILES | {"users.json": b"{}"}, "users.json .* is not a list"),
        (FILES | {"channels.json": b"[1]"}, "an entry that Slack did not write"),
    ],
)
def test_a_damaged_export_is_refused_with_the_cause(tmp_path, files, cause):
    with pytest.raises(AdapterError, match=cause):
        read(write_zip(tmp_path / "export.zip", files))


def test_with_no_users_file_people_and_bots_are_known_from_their_messages(tmp_path):
    messages = [
        said(0, "Ana", "hi <@UBo>", user_profile={"real_name": "Ana Lee"}),
        said(2000, "Bo", "hello", user_profile={"real_name": "Bo Ek"}),
        said(2001, "CI", "built", bot_id="B1", bot_profile={"name": "CI"}),
    ]
    files = export_files({"team": messages}, [*USERS, {"id": "UCI"}])
    del files["users.json"]
    files["D024BE91L/2027-02-01.json"] = files["mpdm-ana--bo-1/2027-02-01.json"] = files["team/2027-02-01.json"]
    found = Read(write_zip(tmp_path / "export.zip", files))
    assert found.talk == {"team": [("Ana Lee", "hi @Bo_Ek"), ("Bo Ek", "hello")]}
    assert [member.name for member in found.channels["team"].members] == ["Ana Lee", "Bo Ek", "UCleo"]
    assert found.skipped == {"bot": 1, "direct_message": 2}


@pytest.mark.parametrize("folder", ["FC:F05AB12CD34:Plan", "FC_F05AB12CD34_Plan"])
def test_comments_on_a_canvas_make_no_team(tmp_path, folder):
    files = FILES | {f"{folder}/2027-02-01.json": json.dumps([said(0, "Bo", "typo")]).encode()}
    assert read(write_zip(tmp_path / "export.zip", files)) == (CLEAN, {"canvas_comment": 1})


def test_the_refusal_of_a_damaged_file_shows_none_of_its_text(tmp_path):
    files = FILES | {"café/2027-02-01.json": b'[{"text": "private", "user": private}]'}
    with pytest.raises(AdapterError, match="Cannot read") as refusal:
        read(write_zip(tmp_path / "export.zip", files))
    assert "private" not in str(refusal.value).replace(str(tmp_path), "")


def test_a_deactivated_account_is_not_a_silent_member(tmp_path):
    files = export_files({"team": [said(0, "Ana", "hi")]}, [USERS[0], USERS[1] | {"deleted": True}])
    assert [member.name for member in Read(write_folder(tmp_path, files)).channels["team"].members] == ["Ana"]


def test_replies_keep_their_thread_and_absent_ones_are_pointed_out(tmp_path):
    first, second = (said(minute, "Ana", "why?", reply_count=1) for minute in (0, 1))
    messages = [first | {"thread_ts": first["ts"]}, second, said(3000, "Bo", "because", thread_ts=first["ts"])]
    found = Read(write_folder(tmp_path, export_files({"team": messages})))
    assert [message.place.thread for message in found.messages["team"]] == [None, None, first["ts"]]
    assert "lacks the replies in 1 of the threads of team" in found.warnings
