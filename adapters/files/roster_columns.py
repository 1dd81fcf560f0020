"""Finds what the columns of a roster hold, and reads the people in a row."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from adapters.files.roster_words import Kind, is_nothing, is_total, kind_of
from adapters.platform import AdapterError

_ADDRESS = re.compile(r"(?<![\w.+'%-])[\w.+'%-]+@[\w-]+(?:\.[\w-]+)+")
_NAMING = {Kind.NAME, Kind.FIRST, Kind.LAST, Kind.MEMBERS, Kind.EMAIL, Kind.IDENTIFIER, Kind.CANVAS}
_OF_A_PERSON = {Kind.NAME, Kind.FIRST, Kind.LAST, Kind.EMAIL, Kind.NUMBER}
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]")
# A spreadsheet rounds a long number, so that many students may seem to share it.
_ROUNDED = re.compile(r"\d[.,]?\d*e\+\d+")
MAX_CELL = 2000


@dataclass(frozen=True)
class Entry:
    line: int
    name: str = field(repr=False)
    email: str = field(default="", repr=False)
    ids: Mapping[str, str] = field(default_factory=dict, repr=False)
    """All that identifies them but their name, by kind. It may be nothing."""
    team: str = ""
    login: str = field(default="", repr=False)
    """With no address, the username or number by which staff can reach them."""


@dataclass(frozen=True)
class Columns:
    people: list[dict[Kind, int]]
    """Several, where a team's row has Member 1, Member 2 and so on."""
    teams: list[int]
    other: dict[Kind, int]

    @property
    def is_export(self) -> bool:
        """Written by a course system, where an empty cell never means the one above it."""
        return bool({Kind.CANVAS, Kind.GITHUB, Kind.GROUPING, Kind.GROUPS} & set(self.other))


def tidy(cell: str) -> str:
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", cell[:MAX_CELL])).split())


def address_in(cell: str) -> str:
    found = _ADDRESS.search(cell[:MAX_CELL])
    return found[0].lower().lstrip("'") if found else ""


def missing(titles: Iterable[str]) -> list[Sequence[str]]:
    """What a row lacks to be a roster's header."""
    kinds = {kind for kind, _, _, _ in _known(titles)}
    # GitHub Classroom has no column of teams until there is a group assignment.
    has_teams = kinds & {Kind.TEAM, Kind.GROUPS} or {Kind.IDENTIFIER, Kind.GITHUB} <= kinds
    return [(name,) for name, found in (("name", kinds & _NAMING), ("team", has_teams)) if not found]


def find_columns(file: Path, titles: Sequence[str]) -> Columns:
    known = sorted(_known(titles), key=lambda column: column[1])
    slots: dict[str, dict[Kind, int]] = {}
    for kind, _, slot, index in known:
        first = slots.setdefault(slot, {}).setdefault(kind, index)
        if first != index and kind in {*_NAMING, Kind.TEAM} and titles[first].casefold() == titles[index].casefold():
            raise AdapterError(f'{file} has two columns called "{titles[index]}". Keep one table, or rename one.')
    other = slots.pop("", {})
    teams = [(rank, index) for kind, rank, _, index in known if kind in (Kind.TEAM, Kind.GROUPS)]
    if Kind.CANVAS in other:
        # Canvas translates the heading of its names, which come just before its own id.
        other.setdefault(Kind.NAME, max(other[Kind.CANVAS] - 1, 0))
    named_teams = [index for rank, index in teams if rank < 100] or [index for _, index in teams]
    people = [slot for _, slot in sorted(slots.items())] if len(slots) > 1 or not _NAMING & set(other) else []
    return Columns(
        people if any(set(slot) & _NAMING - {Kind.EMAIL} for slot in people) else [other], named_teams, other
    )


def people_in(line: int, cells: Sequence[str], columns: Columns, *, commas_divide: bool) -> Iterator[Entry]:
    for slot in columns.people:
        values = {kind: cells[index] for kind, index in slot.items()}
        if Kind.MEMBERS not in values or values.keys() & {Kind.NAME, Kind.FIRST, Kind.LAST}:
            yield from _person(line, values)
            continue
        names = re.split(r"[;\n,]" if commas_divide else r"[;\n]", values[Kind.MEMBERS])
        if len(names) == 1:
            yield from _person(line, values | {Kind.NAME: names[0]})
        else:
            yield from (person for name in names for person in _person(line, {Kind.NAME: name}))


def _known(titles: Iterable[str]) -> Iterator[tuple[Kind, int, str, int]]:
    """Each column's kind, its rank, the number of the member that it is about if any, and its index."""
    for index, title in enumerate(titles):
        if found := kind_of(title):
            yield *found, "", index
        elif (digits := re.search(r"\d+", title[:200])) and (found := kind_of(title.replace(digits[0], " ", 1))):
            yield *found, digits[0].zfill(3) if found[0] in _OF_A_PERSON else "", index


def _person(line: int, cells: Mapping[Kind, str]) -> Iterator[Entry]:
    values = {kind: tidy(cells.get(kind, "")) for kind in Kind}
    email = next(filter(None, (address_in(values[kind]) for kind in (Kind.EMAIL, Kind.LOGIN, Kind.IDENTIFIER))), "")
    name = _full_name(values[Kind.FIRST], values[Kind.NAME], values[Kind.LAST])
    if address_in(name):  # as in Ana Ruiz <ana@example.edu>
        email, name = email or address_in(name), _ADDRESS.sub("", name).strip(" <>(),")
    ids = {Kind.EMAIL.value: email} if email else {}
    for kind in (Kind.CANVAS, Kind.NUMBER, Kind.IDENTIFIER, Kind.GITHUB, Kind.LOGIN):
        value = values[kind].casefold().removesuffix(".0").lstrip("0")
        if not is_nothing(value) and not _ROUNDED.fullmatch(value):
            ids[kind.value] = value
    if not any(map(str.isalnum, name)) or name.casefold() in ("n/a", "tbd"):
        name = values[Kind.IDENTIFIER] or email or next(iter(ids.values()), "")
    if any(map(str.isalnum, name)) and (email or not is_total(name)):
        logins = (values[kind] for kind in (Kind.LOGIN, Kind.IDENTIFIER, Kind.NUMBER) if kind in ids and not email)
        yield Entry(line, name, email, ids, login=next(logins, ""))


def _full_name(first: str, name: str, last: str) -> str:
    """Beside one part of a name, a column called Name, Nom or Nombre holds the other, or else the whole."""
    if name and ((first and last) or set(re.findall(r"\w+", first + last)) < set(re.findall(r"\w+", name))):
        return name
    return " ".join(filter(None, (first, name, last)))
