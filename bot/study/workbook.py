"""Lays out one rater's workbook."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from openpyxl import Workbook
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.worksheet.datavalidation import DataValidation

from bot.study.context import REPLIER, Context
from bot.study.criteria import CRITERIA, HEADINGS

# A point, and its replies under their ids.
Item = tuple[Context, list[tuple[str, str]]]

_WIDTHS = (18, 90, 14, 16, 15, 28)
_LINE_LENGTH = 80
_LINE_HEIGHT = 15
# No row can be over 409 points high, and a tall one is hard to scroll past.
_LINES_IN_A_ROW = 16
_NOT_IN_XML = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]")
_PLAIN, _BOLD = Font(name="Calibri", size=11), Font(name="Calibri", size=11, bold=True)
_CODE, _BANNER = Font(name="Courier New", size=10), Font(name="Calibri", size=12, bold=True, color="FFFFFF")
_DARK, _GREY, _BLUE, _YELLOW = (PatternFill("solid", fgColor=rgb) for rgb in ("1F3864", "F2F2F2", "DDEBF7", "FFF2CC"))
_EDGE = Side(style="thin", color="BFBFBF")
_INSTRUCTIONS = (
    (
        "What to do",
        "The Ratings sheet shows moments from pair-programming sessions. Each has the task, a summary, the last "
        f"turns and the code, then one or more replies that {REPLIER} might give next. Any number of them may be "
        "from a person or from an AI. Judge each reply by itself.",
    ),
    (
        "How",
        "Fill in the three yellow cells beside each reply from their lists, or type y, n or neutral. Leave a cell "
        "empty if you cannot judge. Comments are welcome. Work from the top, alone, and do not go back: a later "
        "moment may show how an earlier one went on. Keep the first column as it is, and save the file as xlsx.",
    ),
    ("Code", "A line that starts with + was added to the code in that turn, and one with - was removed."),
    *((criterion.heading, criterion.guidance) for criterion in CRITERIA),
)


def write(file: Path, items: Sequence[Item]) -> None:
    book = Workbook()
    instructions, ratings = _Sheet(book.active, "Instructions"), _Sheet(book.create_sheet(), "Ratings")
    instructions.banner(["Rating replies", ""])
    for label, text in _INSTRUCTIONS:
        instructions.add(label, text)
    ratings.banner(HEADINGS)
    ratings.offer_choices()
    for number, (context, replies) in enumerate(items, start=1):
        ratings.skip()
        ratings.banner([f"{number} of {len(items)}", *[""] * (len(HEADINGS) - 1)])
        ratings.add("Task", context.task or "(not recorded)", fill=_GREY)
        ratings.add("Earlier", context.summary, fill=_GREY)
        for speaker, text in context.turns:
            ratings.add(speaker, text)
        ratings.add("The code now", context.code.rstrip() or "(none yet)", font=_CODE, fill=_GREY)
        ratings.add("Rate these", f"{REPLIER} says next:", font=_BOLD)
        for reply_id, text in replies:
            ratings.ask(ratings.add(reply_id, text, fill=_BLUE))
    book.save(file)


class _Sheet:
    def __init__(self, sheet: Any, title: str) -> None:
        self._sheet, self._row = sheet, 0
        self._lists: list[Any] = []
        sheet.title, sheet.sheet_view.showGridLines = title, False
        sheet.sheet_properties.pageSetUpPr.fitToPage, sheet.page_setup.fitToHeight = True, 0
        for letter, width in zip("ABCDEF", _WIDTHS, strict=True):
            sheet.column_dimensions[letter].width = width

    def offer_choices(self) -> None:
        self._sheet.freeze_panes = "A2"
        for criterion in CRITERIA:
            self._lists.append(DataValidation("list", f'"{",".join(criterion.choices)}"', allow_blank=True))
            self._sheet.add_data_validation(self._lists[-1])

    def skip(self) -> None:
        self._row += 1

    def banner(self, texts: Sequence[str]) -> None:
        self._row += 1
        for column, text in enumerate(texts, start=1):
            self._put(self._row, column, text, _BANNER, _DARK)

    def add(self, label: str, text: str, font: Any = _PLAIN, fill: Any = None) -> int:
        """Returns the first row. Long text runs on in further ones."""
        first = self._row + 1
        for piece, lines in _pieces(_NOT_IN_XML.sub("\ufffd", text.replace("\r\n", "\n")).expandtabs(4)):
            self._row += 1
            self._put(self._row, 1, label if self._row == first else "", _BOLD, fill)
            self._put(self._row, 2, piece, font, fill)
            self._sheet.row_dimensions[self._row].height = _LINE_HEIGHT * lines + 5
        return first

    def ask(self, row: int) -> None:
        for column, choices in enumerate(self._lists, start=3):
            choices.add(self._put(row, column, "", _PLAIN, _YELLOW))
        self._put(row, len(HEADINGS), "", _PLAIN, None)

    def _put(self, row: int, column: int, text: str, font: Any, fill: Any) -> Any:
        cell = self._sheet.cell(row, column, text or None)
        if text:
            cell.data_type, cell.quotePrefix = "s", True  # never a formula, even once it is edited
        cell.font, cell.alignment = font, Alignment(wrap_text=True, vertical="top")
        cell.border = Border(left=_EDGE, right=_EDGE, top=_EDGE, bottom=_EDGE)
        if fill:
            cell.fill = fill
        return cell


def _pieces(text: str) -> Iterator[tuple[str, int]]:
    """The text in pieces that each fit a row, with the lines that each takes when wrapped."""
    wrapped = [
        part
        for line in text.split("\n")
        for part in _ended(textwrap.wrap(line, _LINE_LENGTH, drop_whitespace=False, replace_whitespace=False))
    ]
    for start in range(0, len(wrapped), _LINES_IN_A_ROW):
        lines = wrapped[start : start + _LINES_IN_A_ROW]
        yield "".join(lines).removesuffix("\n"), len(lines)


def _ended(parts: list[str]) -> list[str]:
    return [*parts[:-1], "".join(parts[-1:]) + "\n"]
