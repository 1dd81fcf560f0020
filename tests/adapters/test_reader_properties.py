"""What holds of every reader, for any talk and any damage."""

import csv
import html
import io
import json
import zipfile
from contextlib import suppress
from copy import deepcopy
from datetime import timedelta, timezone
from pathlib import Path
from tempfile import mkdtemp

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adapters.files.roster import read_roster
from adapters.files.talk import DateOrder, Reading
from adapters.files.times import read_offsets, read_times
from adapters.platform import AdapterError
from tests.support.exports import (
    USERS,
    Read,
    discord_csv,
    discord_json,
    discord_said,
    discord_user,
    export_files,
    moment,
    said,
    table,
    write_folder,
    zoom,
)
from tests.support.roster import OWLS_AND_FOXES, sheet, workbook_of

PIECES = [*",;|\t\"'\\<>&:=#{}[ ", "\n", "word", "é", "王", "🙂", "-->", "&amp;", "NOTE", "12"]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=8).map(lambda pieces: f"so {''.join(pieces)} ok")
TALK = st.lists(st.tuples(st.sampled_from(["Ana", "Bo", "Cleo"]), TEXTS), min_size=1, max_size=5).map(
    lambda lines: [(700 * number, name, text) for number, (name, text) in enumerate(lines)]
)
SAMPLE = [(0, "Ana", "why, café?"), (2, "Bo", "because"), (1500, "Ana", "thanks")]
HEADER = ("team", "speaker", "time", "text")


def rows(talk):
    return [("otters", name, moment(minutes).isoformat(), text) for minutes, name, text in talk]


def slack(talk):
    return export_files({"otters": [said(at, name, html.escape(text, quote=False)) for at, name, text in talk]})


WRITERS = {
    "slack": slack,
    "discord json": lambda talk: {"otters.json": discord_json("otters", [discord_said(*each) for each in talk])},
    "discord csv": lambda talk: {"CS - Teams - otters [10].csv": discord_csv(talk)},
    "csv": lambda talk: {"talk.csv": table([HEADER, *rows(talk)])},
    "semicolons": lambda talk: {"talk.csv": table([HEADER, *rows(talk)], delimiter=";", quoting=csv.QUOTE_ALL)},
    "tsv": lambda talk: {"talk.tsv": table([HEADER, *rows(talk)], delimiter="\t")},
    "jsonl": lambda talk: {
        "talk.jsonl": "\n".join(json.dumps(dict(zip(HEADER, row, strict=True))) for row in rows(talk)).encode()
    },
}


def read(files):
    return Read(write_folder(Path(mkdtemp(dir=".")), files))


@pytest.mark.parametrize("kind", WRITERS)
@settings(max_examples=40)
@given(talk=TALK)
def test_any_talk_comes_back_as_it_was_written(kind, talk):
    found = read(WRITERS[kind](talk))
    assert found.talk == {"otters": [(name, text) for _, name, text in talk]}
    assert (found.times, found.skipped) == ([moment(minutes) for minutes, _, _ in talk], {})


SPEECH = st.lists(st.sampled_from(["so", "yes.", "why?", "Dr.", "a < b", "é", "3"]), min_size=1, max_size=5)


@settings(max_examples=60)
@given(st.lists(st.tuples(st.sampled_from(["Ana", "Bo Li"]), st.sampled_from([0, 0.4, 2]), SPEECH), min_size=1))
def test_however_speech_is_cut_each_speaker_keeps_every_word_in_order(turns):
    cues = [(4 * n, 4 * n + 4 - pause, f"{name}: {' '.join(words)}") for n, (name, pause, words) in enumerate(turns)]
    [heard] = read({"meeting.vtt": zoom(*cues)}).talk.values()
    for speaker in ("Ana", "Bo Li"):
        spoken = [word for name, _, words in turns if name == speaker for word in words]
        assert " ".join(text for name, text in heard if name == speaker) == " ".join(spoken)


@st.composite
def damaged(draw, content):
    junk = st.sampled_from([b"", b"\0", b"\xff", b'"', b"\n", b"\r", b",", b"[", b"-", b"9" * 30]) | st.binary(
        max_size=3
    )
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(content)))
        content = content[:start] + draw(junk) + content[start + draw(st.sampled_from([0, 1, 1, 5, 10**6])) :]
    return content


def undated_zip(files):
    """The same bytes on every run."""
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return stream.getvalue()


def workbook(lines):
    with zipfile.ZipFile(io.BytesIO(workbook_of(lines))) as book:
        return undated_zip({name: book.read(name) for name in book.namelist() if not name.startswith("docProps/core")})


def sample_files(kind):
    if kind == "zip":
        return {"export.zip": undated_zip(slack(SAMPLE))}
    if kind == "xlsx":
        return {"talk.xlsx": workbook(["speaker,text", "Ana,why", "Bo,because"])}
    if kind == "vtt":
        return {"meeting.vtt": zoom((1, 3, "Ana: Why?"), (4, 6, "<v Bo>Because</v>"))}
    return WRITERS[kind](SAMPLE)


def read_or_refused(files):
    folder = write_folder(Path(mkdtemp(dir=".")), files)
    try:
        found = Read(folder / next(iter(files)) if len(files) == 1 else folder)
    except AdapterError as refusal:
        assert folder.name in str(refusal)
    else:
        for message in (each for messages in found.messages.values() for each in messages):
            assert message.sent_at.tzinfo
            assert {type(each) for each in (message.id, message.text, message.author.id, message.author.name)} == {str}


@pytest.mark.parametrize("kind", [*WRITERS, "zip", "xlsx", "vtt"])
def test_a_damaged_file_is_read_or_refused_by_name(kind):
    files = sample_files(kind)

    @settings(max_examples=60)
    @given(st.sampled_from(sorted(files)), st.data())
    def check(name, data):
        read_or_refused(files | {name: data.draw(damaged(files[name]))})

    check()


def with_one_odd_value(value):
    """Each copy of the JSON value in which one part has another type."""
    yield from (None, True, 1e300, "", "x", [], [[]], {"a": 1})
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        for odd in with_one_odd_value(value[key]):
            changed = deepcopy(value)
            changed[key] = odd
            yield changed


def test_a_json_export_with_any_value_of_the_wrong_type_is_read_or_refused_by_name():
    reply = discord_said(1, "Bo", "@Ana", type="Reply", mentions=[discord_user("Ana")], reference={"messageId": "1"})
    in_thread = said(1, "Ana", "<@UAna>", thread_ts="1801472400.0", user_profile={"real_name": "Ana"}, subtype="")
    for files in ({"otters.json": discord_json("otters", [reply])}, export_files({"otters": [in_thread]}, USERS[:1])):
        for name, content in files.items():
            for odd in with_one_odd_value(json.loads(content)):
                read_or_refused(files | {name: json.dumps(odd).encode()})


@pytest.mark.parametrize("name", ["class.csv", "class.xlsx"])
def test_a_damaged_roster_is_refused_or_gives_only_people_with_names(name):
    text = sheet(OWLS_AND_FOXES)

    @settings(max_examples=60)
    @given(damaged(text.encode() if name.endswith("csv") else workbook(text.splitlines())))
    def check(content):
        with suppress(AdapterError):
            assert all(entry.name for entry in read_roster(name, content).entries)

    check()


SPELLINGS = (
    *("%Y-%m-%dT%H:%M:%S%z", "%d/%m/%Y %H:%M:%S", "%d.%m.%y %H.%M.%S", "%b %d, %Y %I:%M:%S %p"),
    *("%a, %d %b %Y %H:%M:%S GMT%z", "%Y%m%d%H%M%S", "%Y/%m/%d %H:%M:%S"),
)


@given(st.integers(0, 10**8), st.integers(-22, 26), st.sampled_from(SPELLINGS))
def test_any_time_is_read_in_any_usual_spelling(seconds, half_hours, spelling):
    zone, at = timezone(timedelta(minutes=30 * half_hours)), moment(0) + timedelta(seconds=seconds)
    assert read_times("t.csv", [(2, f"{at.astimezone(zone):{spelling}}")], Reading(zone, DateOrder.DMY)) == [at]


TIME_PIECES = [*"/.-:,+ T²٣", "2027", "02", "1", "31", "99", "9" * 20, "pm", "Z", "EST", "GMT", "Feb", "Mon", "1e9"]


@given(st.lists(st.lists(st.sampled_from(TIME_PIECES), max_size=12).map("".join), max_size=3))
def test_any_column_gives_a_time_or_none_for_each_row_or_is_refused_with_its_line(values):
    cells = list(enumerate(values, start=2))
    try:
        times = read_offsets("t.csv", cells, Reading()) or read_times("t.csv", cells, Reading())
    except AdapterError as refusal:
        assert "line " in str(refusal)
    else:
        assert len(times) == len(cells)
