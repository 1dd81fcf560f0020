import zipfile

import pytest

from adapters.files import archives, json_stream
from adapters.files.exports import read_exports
from adapters.files.talk import Reading
from adapters.platform import AdapterError
from tests.support.exports import Read, discord_json, discord_said, write, write_folder, write_zip, zoom

TALK = {"pair.vtt": zoom((0, 1, "Ana: Hi.")), "week/otters.csv": b"speaker,text\nBo,hello\n"}


@pytest.mark.parametrize("save", [write_zip, write_folder])
def test_other_files_beside_the_talk_are_passed_over_by_name(tmp_path, save):
    others = {"roster.csv": b"name,team\nAna,1\n", "chat.txt": b"hi", "video.mp4": b"\0", "~$open.xlsx": b"\0"}
    found = Read(save(tmp_path / "term", TALK | others | {"out/utterances.csv": b"speaker,text\nSpeaker1,Hi.\n"}))
    assert found.talk == {"pair": [("Ana", "Hi.")], "otters": [("Bo", "hello")]}
    assert [name for name in others if name in found.warnings] == ["roster.csv", "chat.txt"]


def test_a_byte_order_mark_changes_nothing_in_a_file_or_in_a_zip(tmp_path):
    files = TALK | {"owls.json": discord_json("owls", [discord_said(0, "Cleo", "hey")])}
    marked = {name: b"\xef\xbb\xbf" + content for name, content in files.items()}
    folder = write_folder(tmp_path / "term", marked)
    expected = {"pair": [("Ana", "Hi.")], "otters": [("Bo", "hello")], "owls": [("Cleo", "hey")]}
    assert Read(*(folder / name for name in files)).talk == expected
    assert Read(write_zip(tmp_path / "term.zip", marked)).talk == expected


def test_a_zip_in_a_folder_is_read_and_a_zip_in_a_zip_is_pointed_out(tmp_path):
    inner = write_zip(tmp_path / "inner.zip", TALK).read_bytes()
    assert set(Read(tmp_path).talk) == {"pair", "otters"}
    assert "Passed over inner.zip" in Read(write_zip(tmp_path / "outer.zip", TALK | {"inner.zip": inner})).warnings


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("roster.csv", "name,team\nAna,1\n", 'no column called "text"'),
        ("talk.html", "<html>", "holds no talk.*Give a Slack export"),
        ("talk.zip", "PK\3\4 and no more", "cut short"),
    ],
)
def test_a_named_file_that_holds_no_talk_is_refused(tmp_path, name, content, cause):
    with pytest.raises(AdapterError, match=cause):
        Read(write(tmp_path / name, content))


def test_a_damaged_table_in_a_folder_is_not_passed_over(tmp_path):
    with pytest.raises(AdapterError, match=r"bad\.csv, line 2"):
        Read(write_folder(tmp_path, TALK | {"bad.csv": b'speaker,text\nBo,"hello\n'}))


def test_a_zip_that_was_damaged_inside_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "term.zip", "w") as archive:
        archive.writestr("pair.vtt", TALK["pair.vtt"])
    with pytest.raises(AdapterError, match=r"Cannot unpack pair\.vtt"):
        Read(write(tmp_path / "term.zip", (tmp_path / "term.zip").read_bytes().replace(b"Hi.", b"Ho.")))


def test_a_zip_that_expands_too_far_is_refused_unread(tmp_path):
    path = write_zip(tmp_path / "term.zip", {"team/2027-02-01.json": b" " * (archives.ANY_EXPANSION_BYTES + 1)})
    with pytest.raises(AdapterError, match="past the limits"):
        Read(path)


@pytest.mark.parametrize(("limit", "cause"), [("MAX_FILES", "over 1 files"), ("MAX_UNPACKED_BYTES", "past the limits")])
def test_a_zip_past_a_limit_is_refused(tmp_path, monkeypatch, limit, cause):
    monkeypatch.setattr(archives, limit, 1)
    with pytest.raises(AdapterError, match=cause):
        Read(write_zip(tmp_path / "term.zip", TALK))


def test_the_limit_on_size_is_for_a_record_and_not_for_its_file(tmp_path, monkeypatch):
    monkeypatch.setattr(json_stream, "MAX_RECORD_BYTES", 2**18)
    many = discord_json("otters", [discord_said(minute, "Ana", "word " * 2000) for minute in range(100)])
    assert len(Read(write(tmp_path / "many.json", many)).talk["otters"]) == 100
    with pytest.raises(AdapterError, match="one record is over"):
        Read(write(tmp_path / "one.json", discord_json("otters", [discord_said(0, "Ana", "word " * 200_000)])))


def test_json_is_read_no_further_than_the_message_asked_for(tmp_path):
    content = discord_json("otters", [discord_said(minute, "Ana", "hi") for minute in range(1000)])
    channels = read_exports([write(tmp_path / "otters.json", content[:-100])], Reading())
    messages = iter(next(channels).messages)
    assert next(messages).text == "hi"
    with pytest.raises(AdapterError, match="cut short"):
        list(messages)


def test_half_of_an_emoji_does_not_stop_the_reading(tmp_path):
    content = discord_json("otters", [discord_said(0, "Ana", text) for text in ("HIGH a LOW", "HIGHLOW" * 9000)])
    content = content.replace(b"HIGH", rb"\ud83d").replace(b"LOW", rb"\ude00")
    assert Read(write(tmp_path / "otters.json", content)).talk["otters"] == [("Ana", "? a ?"), ("Ana", "😀" * 9000)]
