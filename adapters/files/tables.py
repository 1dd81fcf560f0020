"""Reads a table as people save it: CSV with any usual separator, xlsx or JSON Lines."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Literal, TypeVar

from adapters.files.text import decode, read_at_most
from adapters.files.workbooks import Cells, as_text, read_workbook
from adapters.platform import AdapterError

MAX_BYTES = 64 * 2**20
MAX_UNPACKED_BYTES = 512 * 2**20
MAX_ROWS = 500_000
ROWS_ABOVE_HEADER = 20
_QUOTED_CELL = re.compile(r'(?<![^\t\n])"(?:[^"\t]|"")*+"(?![^\t\n])')

# A row's number, as an editor shows it, and its cells under their headings.
Row = tuple[int, dict[str, str]]
_Missing = Callable[[Iterable[str]], list[Sequence[str]]]
_T = TypeVar("_T")


def heading(name: str) -> str:
    """The same for headings that differ only in case, spacing or punctuation."""
    return re.sub(r"[\W_]+", " ", name.casefold()).strip()


def read_table(file: Path, needed: Sequence[Sequence[str]], optional: Iterable[str] = ()) -> list[Row]:
    """`needed` has the names that each required column may go by. The header is the first row with all of them.

    `optional` names the other columns that will be read, none of which may be there twice.
    """
    with file.open("rb") as stream:
        content = read_at_most(stream, MAX_BYTES, str(file), "Split it into several files.")

    def missing(headings: Iterable[str]) -> list[Sequence[str]]:
        present = set(map(heading, headings))
        return [names for names in needed if present.isdisjoint(map(heading, names))]

    if file.suffix.lower() == ".xlsx":
        sheets = [sheet.rows for sheet in read_workbook(file, content, MAX_UNPACKED_BYTES, MAX_ROWS)]
    elif (text := decode(content, str(file))).lstrip().startswith("{") or file.suffix.lower() in (".json", ".jsonl"):
        rows = _limited(file, _objects(file, text))
        headings = list(dict.fromkeys(name for _, cells in rows for name in cells))
        if missing(headings):
            raise _no_column(file, missing(headings)[0], headings)
        return rows
    else:
        sheets = [_limited(file, read_separated(file, text, missing))]
    return _under_header(file, sheets, missing, set(map(heading, chain(optional, *needed))))


def _under_header(file: Path, sheets: Sequence[Sequence[Cells]], missing: _Missing, read: set[str]) -> list[Row]:
    filled = [[row for row in sheet if any(row[1])] for sheet in sheets]
    tops = [(sheet, index) for sheet in filled for index in range(min(len(sheet), ROWS_ABOVE_HEADER))]
    if not tops:
        raise AdapterError(f"{file} is empty. Give a table with a header row.")
    headers = [(sheet, index) for sheet, index in tops if not missing(sheet[index][1])]
    if not headers:
        closest = min((sheet[index][1] for sheet, index in tops), key=lambda row: (len(missing(row)), len(row) < 2))
        raise _no_column(file, missing(closest)[0], closest)
    sheet, index = headers[0]
    if any(other is not sheet for other, _ in headers):
        raise AdapterError(f"{file} has such a table on several sheets. Save each sheet as a file of its own.")
    header = list(map(heading, sheet[index][1]))
    if repeated := [name for name in header if header.count(name) > 1 and name in read]:
        raise AdapterError(f'{file} has two columns called "{repeated[0]}". Rename one.')
    body = rows_below(file, sheet[index:], is_text=file.suffix.lower() != ".xlsx")
    return [(number, dict(zip(header, cells, strict=True))) for number, cells in body]


def rows_below(file: Path, table: Sequence[Cells], *, is_text: bool) -> Iterator[Cells]:
    """The rows under the first, each as wide as it is."""
    header = list(map(heading, table[0][1]))
    for number, cells in table[1:]:
        if is_text and any(cells[len(header) :]):
            raise AdapterError(
                f"{file}, line {number}: more cells than the header has. Put quotation marks around text that "
                "holds the separator."
            )
        fitted = (cells + [""] * len(header))[: len(header)]
        if list(map(heading, fitted)) != header:  # files that were joined repeat it
            yield number, fitted


def _no_column(file: Path, names: Sequence[str], headings: Sequence[str]) -> AdapterError:
    found = ", ".join(name[:30] for name in headings[:12] if name)
    return AdapterError(f'{file} has no column called "{names[0]}". It has: {found}. Rename one.')


def read_separated(file: Path, text: str, missing: _Missing) -> Iterator[Cells]:
    """`missing` gives the columns that a row lacks to be the header."""
    # The header shows the separator. Cells of free text are full of all four, and mislead a sniffer.
    top = text[:20_000].split("\n")
    delimiter = min(",;\t|", key=lambda each: min((len(missing(line.split(each))), each not in line) for line in top))
    # Spreadsheets quote cells between tabs as between commas. Most programs leave quotation marks there as text.
    is_plain = delimiter == "\t" and re.search(r'(?<![^\t\n])"', _QUOTED_CELL.sub("", text))
    quoting: Literal[0, 3] = csv.QUOTE_NONE if is_plain else csv.QUOTE_MINIMAL
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, quoting=quoting, skipinitialspace=True, strict=True)
    number = 1
    try:
        for cells in reader:
            yield number, [cell.strip() for cell in cells]
            number = reader.line_num + 1
    except csv.Error as error:
        raise AdapterError(
            f"{file}, line {number}: a stray quotation mark or an overlong cell ({error}). "
            "Correct it, or save the table as xlsx."
        ) from error


def _objects(file: Path, text: str) -> Iterator[Row]:
    for number, line in enumerate(text.split("\n"), start=1):
        if line.strip():
            try:
                yield number, {heading(name): as_text(value) for name, value in json.loads(line).items()}
            except (AttributeError, RecursionError, ValueError) as error:
                raise AdapterError(f"{file}, line {number}: not a JSON object. Give one object a line.") from error


def _limited(file: Path, rows: Iterable[_T]) -> list[_T]:
    kept = list(islice(rows, MAX_ROWS + 1))
    if len(kept) > MAX_ROWS:
        raise AdapterError(f"{file} has over {MAX_ROWS:,} rows. Split it into several files.")
    return kept
