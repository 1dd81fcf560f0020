import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from adapters.files import tables
from adapters.files.tables import read_table
from adapters.platform import AdapterError

NEEDED = [("text", "utterance"), ("label",)]
ROWS = [["don't, it's \"fine\"; really", "neutral"], ["café | C:\\temp", "inclusive"], ["=1+1", "2"]]
EXPECTED = [{"text": text, "label": label} for text, label in ROWS]


def separated(rows, delimiter=","):
    stream = io.StringIO()
    csv.writer(stream, delimiter=delimiter).writerows(rows)
    return stream.getvalue()


def workbook(path, *sheets):
    book = Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def cells(path):
    return [row for _, row in read_table(path, NEEDED)]


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("above", [[], [["Week 3, all pairs"], []], [["sep=;"]]])
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, delimiter, encoding, above):
    rows = [*above, [" Text", "LABEL "], ROWS[0], [], ["", ""], ROWS[1], ["text", "label"], ROWS[2]]
    (tmp_path / "t.csv").write_bytes(separated(rows, delimiter).encode(encoding))
    assert cells(tmp_path / "t.csv") == EXPECTED


def test_utf8_is_never_taken_for_a_code_page(tmp_path):
    rows = [["text", "label"], ["脸户怖疽", "neutral"], *[["He said no", "neutral"]] * 3]
    (tmp_path / "t.csv").write_bytes(separated(rows).encode())
    assert [list(row.values()) for row in cells(tmp_path / "t.csv")] == rows[1:]


@given(
    st.lists(st.text(" ab,;|\n\"'\\", min_size=1).map(lambda text: f"x{text}x"), min_size=1), st.sampled_from(",;\t")
)
def test_separators_in_the_text_do_not_mislead(tmp_path_factory, texts, delimiter):
    file = tmp_path_factory.mktemp("table") / "t.csv"
    file.write_text(separated([["text", "label"], *([text, "neutral"] for text in texts)], delimiter))
    assert [row["text"] for row in cells(file)] == texts


@pytest.mark.parametrize("texts", [['"just do it', "go", 'he said stop"'], ['"hello" is the output', '5" disk']])
def test_quotation_marks_between_tabs_can_be_plain_text(tmp_path, texts):
    (tmp_path / "t.tsv").write_text("text\tlabel\n" + "".join(f"{text}\tneutral\n" for text in texts))
    assert [row["text"] for row in cells(tmp_path / "t.tsv")] == texts


def test_a_workbook_and_json_lines_read_alike(tmp_path):
    rows = [["Labels"], [], ["Text", "Label"], ["go", 2], [None, None], ["hi"]]
    expected = [{"text": "go", "label": "2"}, {"text": "hi", "label": ""}]
    assert cells(workbook(tmp_path / "t.XLSX", [["Read me"]], rows)) == expected
    lines = [json.dumps({"Text": "go", "Label": 2}), "", json.dumps({"text": "hi", "label": None})]
    (tmp_path / "t.jsonl").write_text("\r\n".join(lines))
    assert read_table(tmp_path / "t.jsonl", NEEDED) == list(zip([1, 3], expected, strict=True))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("t.csv", "", "is empty"),
        ("t.jsonl", "\n", "is empty"),
        ("t.csv", "Title\nline,label\nhi,neutral", 'no column called "text". It has: line, label'),
        ("t.csv", "text,label,Label\nhi,a,b", 'two columns called "label"'),
        ("t.csv", 'text,label\n"two\nlines",a\nwell, no,a', "line 4: more cells"),
        ("t.csv", 'text,label\nhi,a\n"open,a\nnext,a', "line 3: a stray quotation mark"),
        ("t.csv", "text,label\n\0\0\0", "not a text file"),
        ("t.jsonl", '{"text": "hi", "label": "a"}\n[1]', "line 2: not a JSON object"),
        ("t.jsonl", '{"text": ' + "[" * 100_000, "line 1: not a JSON object"),
        ("t.jsonl", '{"text": "hi"}', 'no column called "label"'),
        ("t.json", '[{"text": "hi", "label": "a"}]', "line 1: not a JSON object"),
        ("t.xlsx", "text,label", "not a readable xlsx"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_table_is_refused_with_the_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_text(content)
    with pytest.raises(AdapterError, match=cause):
        cells(tmp_path / name)


def test_no_sheet_is_dropped_in_silence(tmp_path):
    sheet = [["text", "label"], ["hi", "neutral"]]
    with pytest.raises(AdapterError, match="several sheets"):
        cells(workbook(tmp_path / "t.xlsx", sheet, sheet))


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_UNPACKED_BYTES", "MAX_ROWS"])
def test_limits_are_enforced(tmp_path, monkeypatch, limit):
    file = workbook(tmp_path / "t.xlsx", [["text", "label"], *ROWS])
    monkeypatch.setattr(tables, limit, 3)
    with pytest.raises(AdapterError, match="over"):
        cells(file)
