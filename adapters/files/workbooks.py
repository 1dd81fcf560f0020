"""Reads the cells of an xlsx workbook as text."""

import io
import re
import warnings
import zipfile
import zlib
from bisect import bisect_left
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from adapters.platform import AdapterError

MAX_COLUMNS = 200
_LAST_ROW = 2**20
_MERGED = re.compile(rb"mergeCell ref=[\"']([A-Z]{1,3})(\d{1,7}):[A-Z]{1,3}(\d{1,7})")
_DAMAGED = (zipfile.BadZipFile, zlib.error, EOFError, LookupError, OSError, RuntimeError, SyntaxError, TypeError)

# A row's number, as an editor shows it, and its cells.
Cells = tuple[int, list[str]]


@dataclass(frozen=True)
class Sheet:
    title: str
    rows: list[Cells]
    hidden: bool = False


def read_workbook(
    file: Path, content: bytes, max_unpacked: int, max_rows: int, *, unmerge: bool = False
) -> list[Sheet]:
    """With `unmerge`, a cell that spans several rows has its text in each of them."""
    from openpyxl import load_workbook

    try:
        if sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(content)).infolist()) > max_unpacked:
            raise AdapterError(f"{file} unpacks to over {max_unpacked >> 20} MiB. Split it into several files.")
        # It warns of styles and drop-down lists that it would lose on saving.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            sheets = []
            for sheet in load_workbook(io.BytesIO(content), read_only=True, data_only=True).worksheets:
                rows = _rows(file, sheet, max_rows)
                if unmerge:
                    _unmerge(sheet, rows)
                sheets.append(Sheet(sheet.title, rows, sheet.sheet_state != "visible"))
    except (*_DAMAGED, ValueError) as error:
        raise AdapterError(f"{file} is not a readable xlsx workbook. Save it again, as xlsx or CSV.") from error
    return sheets


def as_text(value: object) -> str:
    return "" if value is None else str(value).strip()


def _rows(file: Path, sheet: Any, max_rows: int) -> list[Cells]:
    sheet.reset_dimensions()  # some programs write wrong ones
    numbered = enumerate(islice(sheet.iter_rows(values_only=True), _LAST_ROW), start=1)
    cells = ((number, list(map(as_text, row[:MAX_COLUMNS]))) for number, row in numbered if row)
    rows = list(islice((row for row in cells if any(row[1])), max_rows + 1))
    if len(rows) > max_rows:
        raise AdapterError(f"{file} has over {max_rows:,} rows. Split it into several files.")
    return rows


def _unmerge(sheet: Any, rows: list[Cells]) -> None:
    from openpyxl.utils import column_index_from_string

    # openpyxl lists merged cells only after building every cell that they cover, which may be billions.
    with sheet._get_source() as source:
        spans = _MERGED.findall(source.read())
    for letters, top, bottom in spans:
        column = column_index_from_string(letters.decode()) - 1
        first = bisect_left(rows, int(top), key=lambda row: row[0])
        if first == len(rows) or rows[first][0] != int(top) or not any(text := rows[first][1][column : column + 1]):
            continue
        for number, cells in map(rows.__getitem__, range(first + 1, len(rows))):
            cells += [""] * (column + 1 - len(cells))
            if number > int(bottom) or cells[column]:
                break
            cells[column] = text[0]
