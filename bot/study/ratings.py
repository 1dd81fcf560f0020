"""Reads filled workbooks."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from openpyxl.utils import get_column_letter

from adapters.files.tables import heading, read_table
from bot.errors import Refusal
from bot.study.criteria import COMMENT, CRITERIA, ID, Criterion
from bot.study.folder import Folder
from bot.study.records import Point, Reply
from bot.study.sheets import ANSWER_COLUMNS, NEEDED_COLUMNS, reply_id
from bot.study.transcripts import files_in

_REPLY_ID = re.compile(r"R-[A-Z2-7]{8}")


@dataclass(frozen=True)
class Rating:
    """One rater on one reply. `answers` lacks the criteria that were left blank."""

    rater: str
    point: Point
    reply: Reply
    answers: Mapping[str, str]
    comment: str


def read(folder: Folder, paths: Sequence[Path]) -> list[Rating]:
    """Ids tell whose workbook it is, so files may be renamed. Copies of one count once."""
    raters, replies = {each.rater for each in folder.key().values()}, folder.replies()
    if not raters:
        raise Refusal("This study has no key.json. Make its sheets with `deskmate study sheets`.")
    known = {
        reply_id(rater, point, reply): (rater, point, reply)
        for rater in sorted(raters, key=lambda name: (len(name), name))
        for point in folder.study.points
        for reply in replies[point.id]
    }
    answers: dict[str, dict[str, str]] = {}
    places: dict[tuple[str, str], str] = {}
    comments: dict[str, str] = {}
    for file in (file for path in paths or [folder.sheets] for file in files_in(path, (".xlsx", ".csv", ".tsv"))):
        for number, its_id, cells in _reply_rows(file):
            if its_id not in known:
                raise Refusal(f"{file}, row {number}: {its_id} is no reply of this study. Give only its own sheets.")
            given = answers.setdefault(its_id, {})
            comments[its_id] = cells.get(heading(COMMENT)) or comments.get(its_id, "")
            for criterion, answer, place in _answers(file, number, cells):
                first = places.setdefault((its_id, criterion.name), place)
                if given.setdefault(criterion.name, answer) != answer:
                    raise Refusal(
                        f"{first} and {place} are copies of one rater's cell, and differ. Give one copy of each "
                        "workbook, and each rater a workbook of their own."
                    )
    if not any(answers.values()):
        raise Refusal("No rating has been filled in. Name the filled workbooks after the study's folder.")
    return [Rating(*known[its_id], answers[its_id], comments[its_id]) for its_id in known if its_id in answers]


def _reply_rows(file: Path) -> Iterator[tuple[int, str, dict[str, str]]]:
    for number, cells in read_table(file, NEEDED_COLUMNS):
        if _REPLY_ID.fullmatch(its_id := cells.get(heading(ID), "").upper()):
            yield number, its_id, cells
        elif stray := [column for column in ANSWER_COLUMNS if cells.get(column)]:
            raise Refusal(f"{_place(file, number, cells, stray[0])} is not beside a reply's id. Move or clear it.")


def _answers(file: Path, number: int, cells: dict[str, str]) -> Iterator[tuple[Criterion, str, str]]:
    for criterion, column in zip(CRITERIA, ANSWER_COLUMNS, strict=True):
        if typed := cells.get(column):
            place = _place(file, number, cells, column)
            if (answer := criterion.understand(typed)) is None:
                choices = ", ".join(criterion.choices)
                raise Refusal(f"{place}: {typed[:40]!r} does not answer {criterion.heading} Use one of: {choices}.")
            yield criterion, answer, place


def _place(file: Path, number: int, cells: dict[str, str], column: str) -> str:
    return f"{file}, cell {get_column_letter(list(cells).index(column) + 1)}{number}"
