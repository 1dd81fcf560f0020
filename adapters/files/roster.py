"""Reads a class roster: Canvas, Moodle, GitHub Classroom or a plain sheet, as CSV or xlsx."""

import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from adapters.cards import shorten
from adapters.files.roster_columns import Entry, address_in, missing, tidy
from adapters.files.roster_groupings import MAX_GROUPINGS, Grouping, groupings
from adapters.files.roster_words import plain, team_key
from adapters.files.tables import ROWS_ABOVE_HEADER, read_separated, rows_below
from adapters.files.text import decode, read_at_most
from adapters.files.workbooks import MAX_COLUMNS, Sheet, read_workbook
from adapters.platform import AdapterError

MAX_BYTES = 4 * 2**20
MAX_UNPACKED_BYTES = 32 * 2**20
MAX_ROWS = 20_000
MAX_STUDENTS = 5_000
MAX_TEAM_NAME = 80
MAX_NAME = 120
ALL_SHEETS = "All sheets"
# Not #N/A, which a lookup gives for somebody with no team.
_FAILED_FORMULA = re.compile(r"#(DIV/0!|REF!|VALUE!|NAME\?|NUM!|NULL!|SPILL!|ERROR!)")
_NO_NAMES = "I found no names in the file, so students go by their address or id."
_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


@dataclass(frozen=True)
class Roster:
    entries: list[Entry]
    """Each student once."""
    notes: tuple[str, ...] = ()
    """How anything doubtful was read."""

    @property
    def teams(self) -> dict[str, list[Entry]]:
        teams: dict[str, list[Entry]] = {}
        for entry in self.entries:
            if entry.team:
                teams.setdefault(entry.team, []).append(entry)
        return teams

    @property
    def unassigned(self) -> list[Entry]:
        return [entry for entry in self.entries if not entry.team]


class ChoiceNeeded(AdapterError):
    """The file divides its students in several ways, and none of them was asked for."""

    def __init__(self, cause: str, choices: Sequence[str]) -> None:
        super().__init__(cause)
        self.choices = choices


def read_roster(name: str, content: bytes, grouping: str | None = None) -> Roster:
    file = Path(shorten(tidy(name), 200))
    read_at_most(io.BytesIO(content), MAX_BYTES, str(file), "Keep only the names, addresses and teams.")
    found = {each.name: each for each in _all_groupings(file, content)}
    if len(found) == 1:
        return _roster(file, *found.values())
    wanted = tidy(grouping or "").casefold()
    if chosen := [each for each in found if each == grouping] or [each for each in found if each.casefold() == wanted]:
        return _roster(file, found[chosen[0]])
    cause = f'no grouping called "{shorten(grouping, 60)}". It has' if grouping else "several groupings"
    raise ChoiceNeeded(f"{file} has {cause}: {'; '.join(found)}.", list(found))


def _all_groupings(file: Path, content: bytes) -> list[Grouping]:
    if content.startswith(_OLD_EXCEL):
        raise AdapterError(f"{file} is an old xls workbook, or has a password. Save it as xlsx or CSV, with none.")
    is_text = not content.startswith(_ZIP)
    sheets = [_text_sheet(file, content)] if is_text else _visible_sheets(file, content)
    tables = [(sheet, top) for sheet in sheets if (top := _header_index(sheet)) is not None]
    if not tables:
        raise _no_header(file, sheets)
    by_sheet = []
    for sheet, top in tables:
        rows = list(rows_below(file, sheet.rows[top:], is_text=is_text))
        found = list(islice(groupings(file, sheet.rows[top][1], rows), MAX_GROUPINGS + 1))
        if found[0].entries:
            by_sheet.append((sheet.title, found))
    if not by_sheet:
        raise AdapterError(f"{file} has a header but no students. Export it again, with the students in it.")
    if sum(len(found) for _, found in by_sheet) > MAX_GROUPINGS:
        raise AdapterError(f"{file} has over {MAX_GROUPINGS} sheets or groupings. Keep only the one with the teams.")
    if len(by_sheet) == 1:
        return by_sheet[0][1]
    named = [replace(each, name=f"{title} {each.name}".strip()) for title, found in by_sheet for each in found]
    return [*named, _joined(named)] if len(named) == len(by_sheet) else named


def _text_sheet(file: Path, content: bytes) -> Sheet:
    filled = (row for row in read_separated(file, decode(content, str(file)), missing) if any(row[1]))
    rows = [(number, cells[:MAX_COLUMNS]) for number, cells in islice(filled, MAX_ROWS + 1)]
    if len(rows) > MAX_ROWS:
        raise AdapterError(f"{file} has over {MAX_ROWS:,} rows. Keep only this course's students.")
    return Sheet("", rows)


def _visible_sheets(file: Path, content: bytes) -> list[Sheet]:
    return [
        each for each in read_workbook(file, content, MAX_UNPACKED_BYTES, MAX_ROWS, unmerge=True) if not each.hidden
    ]


def _header_index(sheet: Sheet) -> int | None:
    return next((index for index, row in enumerate(sheet.rows[:ROWS_ABOVE_HEADER]) if not missing(row[1])), None)


def _no_header(file: Path, sheets: Sequence[Sheet]) -> AdapterError:
    tops = [cells for sheet in sheets for _, cells in sheet.rows[:ROWS_ABOVE_HEADER]]
    if not tops:
        return AdapterError(f"{file} is empty. Give a table with the columns name, email and team.")
    closest = min(tops, key=lambda row: (len(missing(row)), sum(map(bool, row)) < 2))
    lacking = " or ".join(f'"{names[0]}"' for names in missing(closest))
    found = ", ".join(shorten(tidy(title), 30) for title in closest[:12] if title)
    return AdapterError(
        f"{file} has no column called {lacking}. It has: {found}. "
        "Above the students, put a row that calls the columns name, email and team."
    )


def _joined(sheets: Sequence[Grouping]) -> Grouping:
    """For a course with a sheet for each section, where each may have a Team 1 of its own."""
    sheets_with = Counter(team for sheet in sheets for team in {entry.team.casefold() for entry in sheet.entries})
    entries = [
        replace(entry, team=f"{sheet.name} {entry.team}")
        if entry.team and sheets_with[entry.team.casefold()] > 1
        else entry
        for sheet in sheets
        for entry in sheet.entries
    ]
    return Grouping(ALL_SHEETS, entries, tuple(dict.fromkeys(note for sheet in sheets for note in sheet.notes)))


def _roster(file: Path, grouping: Grouping) -> Roster:
    spelling: dict[str, str] = {}
    spelt = []
    for entry in grouping.entries:
        _check(file, entry)
        spelt.append(replace(entry, team=spelling.setdefault(team_key(entry.team), entry.team)))
    entries = list(_each_once(file, spelt, grouping.rows_are_people))
    if len(entries) > MAX_STUDENTS:
        raise AdapterError(f"{file} has over {MAX_STUDENTS:,} students. Keep only this course's.")
    has_names = any(" " in each.name or each.name.casefold().lstrip("0") not in each.ids.values() for each in entries)
    return Roster(entries, grouping.notes + (() if has_names else (_NO_NAMES,)))


def _check(file: Path, entry: Entry) -> None:
    where = f"{file}, line {entry.line}"
    if address_in(entry.team):
        raise AdapterError(
            f"{where}: the team is an e-mail address, so the cells seem to have slipped. "
            "Check that row, and put quotation marks around a name that holds a comma."
        )
    if failed := _FAILED_FORMULA.search(f"{entry.name} {entry.team}"):
        raise AdapterError(f"{where}: a cell says {failed[0]}, so its formula failed. Mend it, and save again.")
    if len(entry.team) > MAX_TEAM_NAME or len(entry.name) > MAX_NAME:
        raise AdapterError(
            f"{where}: a team's name may have {MAX_TEAM_NAME} characters, and a student's {MAX_NAME}. Shorten it."
        )


def _each_once(file: Path, entries: Sequence[Entry], rows_are_people: bool) -> Iterator[Entry]:
    people: list[Entry] = []
    index_of: dict[tuple[str, str], int] = {}
    for entry in entries:
        marks = list(entry.ids.items()) or ([] if rows_are_people else [(entry.name.casefold(), entry.team)])
        index = next((index_of[mark] for mark in marks if mark in index_of), len(people))
        if index == len(people):
            people.append(entry)
        else:
            people[index] = _merged(file, people[index], entry)
        if clash := next((people[index_of[mark]] for mark in marks if index_of.setdefault(mark, index) != index), None):
            raise _shared_id(file, clash, entry)
    yield from people


def _merged(file: Path, first: Entry, again: Entry) -> Entry:
    where = f"{file}, line {first.line}" if first.line == again.line else f"{file}, lines {first.line} and {again.line}"
    if not again.ids:
        raise AdapterError(
            f"{where}: {first.name} is there twice, and nothing shows whether that is one student or two. "
            "Delete one, or give each an e-mail address."
        )
    differ = any(first.ids.get(kind, value) != value for kind, value in again.ids.items())
    if differ or sorted(map(plain, first.name.split())) != sorted(map(plain, again.name.split())):
        raise _shared_id(file, first, again)
    if first.team and again.team and first.team != again.team:
        raise AdapterError(f"{where}: {first.name} is in two teams, {first.team} and {again.team}. Keep one.")
    return replace(
        first, team=first.team or again.team, email=first.email or again.email, ids={**again.ids, **first.ids}
    )


def _shared_id(file: Path, first: Entry, second: Entry) -> AdapterError:
    return AdapterError(
        f"{file}, lines {first.line} and {second.line}: {first.name} and {second.name} have the same e-mail address "
        "or id. Give each their own."
    )
