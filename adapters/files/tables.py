"""Reads a table as people save it: CSV with any usual separator, xlsx or JSON Lines."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, dropwhile, islice
from operator import ne
from pathlib import Path
from typing import Literal, TypeVar

from adapters.files.text import decode, read_at_most
from adapters.files.workbooks import Cells, as_text, read_workbook
from adapters.platform import AdapterError

MAX_BYTES = 64 * 2**20
MAX_UNPACKED_BYTES = 512 * 2**20
MAX_ROWS = 500_000
ROWS_ABOVE_HEADER = 20
_QUOTED_CELL = re.compile(r'(?<![^\t\n])"(?:[^"]|"")*+"(?![^\t\n])')

# A row's number, as an editor shows it, and its cells under their headings.
Row = tuple[int, dict[str, str]]
_Missing = Callable[[Iterable[str]], list[Sequence[str]]]
_Dialect = tuple[str, Literal[0, 3]]
_T = TypeVar("_T")


class NoSuchTable(AdapterError):
    """The file is empty, or lacks a column."""


def heading(name: str) -> str:
    """The same for headings that differ only in case, spacing or punctuation."""
    return re.sub(r"[\W_]+", " ", name.casefold()).strip()


class Table:
    """Can be gone through many times. Of a text file it keeps only the UTF-8, since rows take far more memory.

    `needed` has the names that each required column may go by. The header is the first row with all of them.
    `optional` names the other columns that will be read, none of which may be there twice.
    """

    def __init__(self, file: Path, needed: Sequence[Sequence[str]], optional: Iterable[str] = ()) -> None:
        self._file, self._needed = file, needed
        self._read = set(map(heading, chain(optional, *needed)))
        with file.open("rb") as stream:
            content = read_at_most(stream, MAX_BYTES, str(file), "Split it into several files.")
        self._rows: Callable[[], Iterable[Row]]
        if file.suffix.lower() == ".xlsx":
            sheets = read_workbook(file, content, MAX_UNPACKED_BYTES, MAX_ROWS)
            self._rows = lambda: self._under_header([sheet.rows for sheet in sheets], is_text=False)
            return
        text = decode(content, str(file))
        utf8 = text.encode()
        first = re.search(r"\S", text)
        if first and (first[0] == "{" or file.suffix.lower() in (".json", ".jsonl")):
            self._rows = lambda: _limited(file, _objects(file, _lines(utf8)))
            headings = list(dict.fromkeys(name for _, cells in self for name in cells))
            if missing := self._missing(headings):
                raise _no_column(file, missing[0], headings)
        else:
            dialect = _dialect(text, self._missing)
            self._rows = lambda: self._under_header([_limited(file, _split(file, utf8, dialect))], is_text=True)

    def __iter__(self) -> Iterator[Row]:
        return iter(self._rows())

    def _missing(self, headings: Iterable[str]) -> list[Sequence[str]]:
        present = set(map(heading, headings))
        return [names for names in self._needed if present.isdisjoint(map(heading, names))]

    def _under_header(self, sheets: Sequence[Iterable[Cells]], *, is_text: bool) -> Iterator[Row]:
        file, missing = self._file, self._missing
        filled = [(row for row in sheet if any(row[1])) for sheet in sheets]
        tops = [(row, sheet) for sheet in filled for row in islice(sheet, ROWS_ABOVE_HEADER)]
        if not tops:
            raise NoSuchTable(f"{file} is empty. Give a table with a header row.")
        headers = [index for index, (row, _) in enumerate(tops) if not missing(row[1])]
        if not headers:
            closest = min((row[1] for row, _ in tops), key=lambda row: (len(missing(row)), len(row) < 2))
            raise _no_column(file, missing(closest)[0], closest)
        (_, names), sheet = tops[headers[0]]
        if tops[headers[-1]][1] is not sheet:
            raise AdapterError(f"{file} has such a table on several sheets. Save each sheet as a file of its own.")
        header = list(map(heading, names))
        if repeated := [name for name, uses in Counter(header).items() if uses > 1 and name in self._read]:
            raise AdapterError(f'{file} has two columns called "{repeated[0]}". Rename one.')
        table = chain((row for row, other in tops[headers[0] :] if other is sheet), sheet)
        for number, cells in rows_below(file, table, is_text=is_text):
            yield number, dict(zip(header, cells, strict=True))


def read_table(file: Path, needed: Sequence[Sequence[str]], optional: Iterable[str] = ()) -> list[Row]:
    return list(Table(file, needed, optional))


def rows_below(file: Path, table: Iterable[Cells], *, is_text: bool) -> Iterator[Cells]:
    """The rows under the first, each as wide as it is."""
    rows = iter(table)
    header = list(map(heading, next(rows)[1]))
    for number, cells in rows:
        if is_text and any(cells[len(header) :]):
            raise AdapterError(
                f"{file}, line {number}: more cells than the header has. Put quotation marks around text that "
                "holds the separator."
            )
        fitted = (cells + [""] * len(header))[: len(header)]
        if any(map(ne, map(heading, fitted), header)):  # files that were joined repeat it
            yield number, fitted


def _no_column(file: Path, names: Sequence[str], headings: Sequence[str]) -> AdapterError:
    found = ", ".join(name[:30] for name in headings[:12] if name)
    return NoSuchTable(f'{file} has no column called "{names[0]}". It has: {found}. Rename one.')


def read_separated(file: Path, text: str, missing: _Missing) -> Iterator[Cells]:
    """`missing` gives the columns that a row lacks to be the header."""
    return _split(file, text.encode(), _dialect(text, missing))


def _dialect(text: str, missing: _Missing) -> _Dialect:
    # The header shows the separator. Cells of free text are full of all four, and mislead a sniffer.
    top = text[:20_000].split("\n")
    delimiter = min(",;\t|", key=lambda each: min((len(missing(line.split(each))), each not in line) for line in top))
    if delimiter != "\t":
        return delimiter, csv.QUOTE_MINIMAL
    header = min(top, key=lambda line: len(missing(line.split("\t"))))
    return delimiter, csv.QUOTE_NONE if _quotes_are_text(text, header.count("\t")) else csv.QUOTE_MINIMAL


def _quotes_are_text(text: str, tabs_in_header: int) -> bool:
    """Spreadsheets quote cells between tabs as between commas. Most programs leave quotation marks there as text."""
    if re.search(r'(?<![^\t\n])"', _QUOTED_CELL.sub("", text)):
        return True
    # A quoted tab could also be two marks in different cells. Then each line is a whole row as it stands.
    return any("\t" in cell[0] for cell in _QUOTED_CELL.finditer(text)) and all(
        line.count("\t") == tabs_in_header
        for line in dropwhile(lambda line: line.count("\t") < tabs_in_header, io.StringIO(text))
        if line.strip()
    )


def _lines(utf8: bytes) -> Iterator[str]:
    return map(bytes.decode, io.BytesIO(utf8))


def _split(file: Path, utf8: bytes, dialect: _Dialect) -> Iterator[Cells]:
    reader = csv.reader(_lines(utf8), delimiter=dialect[0], quoting=dialect[1], skipinitialspace=True, strict=True)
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


def _objects(file: Path, lines: Iterable[str]) -> Iterator[Row]:
    for number, line in enumerate(lines, start=1):
        if line.strip():
            try:
                yield number, {heading(name): as_text(value) for name, value in json.loads(line).items()}
            except (AttributeError, RecursionError, ValueError) as error:
                raise AdapterError(f"{file}, line {number}: not a JSON object. Give one object a line.") from error


def _limited(file: Path, rows: Iterator[_T]) -> Iterator[_T]:
    yield from islice(rows, MAX_ROWS)
    if next(rows, None):
        raise AdapterError(f"{file} has over {MAX_ROWS:,} rows. Split it into several files.")
