"""Finds the ways in which one sheet divides its students into teams."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

from adapters.files.roster_columns import Columns, Entry, find_columns, people_in, tidy
from adapters.files.roster_words import Kind, is_no_team, kind_of, team_key
from adapters.files.workbooks import Cells
from adapters.platform import AdapterError

MAX_GROUPINGS = 24
_OTHER_GROUPS = "Other groups"
# A column of team numbers with a gap in it is often saved as 1.0, 2.0 and so on.
_WHOLE_NUMBER = re.compile(r"^(\d+)[.,]0{1,2}$")
_FILLED_DOWN = "Each team is written once, so I read an empty team cell as the team above it."


@dataclass(frozen=True)
class Grouping:
    name: str
    entries: list[Entry]
    """A student may be here several times."""
    notes: tuple[str, ...] = ()
    rows_are_people: bool = False
    """No row is there by mistake, so two that are alike are namesakes."""


def groupings(file: Path, titles: Sequence[str], rows: Sequence[Cells]) -> Iterator[Grouping]:
    columns = find_columns(file, titles)
    used = [index for index in columns.teams if any(cells[index] for _, cells in rows)]
    if not used:
        yield Grouping("", [each for row in rows for each in people_in(*row, columns, commas_divide=False)])
    for index in used:
        for grouping in _in_column(file, titles[index], index, columns, rows):
            name = " ".join(filter(None, (titles[index] if len(used) > 1 else "", grouping.name)))
            yield replace(grouping, name=name)


def _in_column(file: Path, title: str, index: int, columns: Columns, rows: Sequence[Cells]) -> Iterator[Grouping]:
    written = [_WHOLE_NUMBER.sub(r"\1", tidy(cells[index])) for _, cells in rows]
    one_row_each = all(written) and len(set(written)) == len(written)
    people = [list(people_in(*row, columns, commas_divide=one_row_each)) for row in rows]
    notes: tuple[str, ...] = ()
    if not columns.is_export and _is_written_once(written, people):
        written, notes = _filled_down(written, [number for number, _ in rows]), (_FILLED_DOWN,)
    teams = ["" if is_no_team(team) and Kind.CANVAS not in columns.other else team for team in written]
    entries = [replace(person, team=team) for row, team in zip(people, teams, strict=True) for person in row]
    if Kind.SECTION in columns.other:
        notes += _about_sections(teams, [cells[columns.other[Kind.SECTION]] for _, cells in rows])

    if Kind.GROUPING in columns.other:
        within = {number: tidy(cells[columns.other[Kind.GROUPING]]) or _OTHER_GROUPS for number, cells in rows}
        spelling = {team_key(name): name for name in reversed(within.values())}
        placed = [(spelling[team_key(within[entry.line])], entry) for entry in entries]
    elif (kind := kind_of(title)) and kind[0] is Kind.GROUPS:
        placed = list(_by_family(entries))
    else:
        placed = [("", entry) for entry in entries]
    names = list(dict.fromkeys(name for name, entry in placed if entry.team)) or [""]
    if len(names) > MAX_GROUPINGS:
        raise AdapterError(f"{file} has over {MAX_GROUPINGS} groupings. Keep only the one that has the teams.")
    for name in names:
        inside = [entry for each, entry in placed if each == name and entry.team]
        outside = _left_out(inside, [(each, entry) for each, entry in placed if each != name or not entry.team])
        everyone = sorted(inside + outside, key=lambda entry: entry.line) if len(names) > 1 else [e for _, e in placed]
        yield Grouping(name if len(names) > 1 else "", everyone, notes, Kind.GROUPING in columns.other)


def _left_out(inside: Sequence[Entry], others: Sequence[tuple[str, Entry]]) -> list[Entry]:
    """Those who are only in other groupings are in the course, with no team."""
    counted = Counter(entry.name for entry in inside if not entry.ids)
    seen: Counter[tuple[str, str]] = Counter()
    left = []
    for grouping, entry in others:
        seen[grouping, entry.name] += 1
        if entry.ids or seen[grouping, entry.name] > counted[entry.name]:
            counted[entry.name] += not entry.ids
            left.append(replace(entry, team=""))
    return left


def _is_written_once(teams: Sequence[str], people: Sequence[Sequence[Entry]]) -> bool:
    """As opposed to a sheet where some students just have no team yet."""
    named = [team_key(team) for team in teams if team]
    if (
        not named
        or len(set(named)) < len(named)
        or any(row for row in people[: teams.index(next(filter(None, teams)))])
    ):
        return False
    continued = sum(bool(team and not below) for team, below in pairwise(teams))
    on_own_rows = not any(team and row for team, row in zip(teams, people, strict=True))
    return on_own_rows or (continued >= 2 and continued * 2 >= len(named))


def _filled_down(teams: Sequence[str], numbers: Sequence[int]) -> list[str]:
    after_gap = [False, *(below - above > 1 for above, below in pairwise(numbers))]
    starts = [gap for team, gap in zip(teams, after_gap, strict=True) if team][1:]
    # Where empty rows set the teams apart, a block with no name is not part of the one above.
    gaps_divide = bool(starts) and all(starts) and not all(after_gap[1:])
    filled, above = [], ""
    for team, gap in zip(teams, after_gap, strict=True):
        above = team or ("" if gap and gaps_divide else above)
        filled.append(above)
    return filled


def _about_sections(teams: Sequence[str], sections: Sequence[str]) -> tuple[str, ...]:
    pairs = Counter((team, section) for team, section in zip(teams, sections, strict=True) if team and section)
    repeated = Counter(team for (team, _), size in pairs.items() if size > 1)
    if not any(count > 1 for count in repeated.values()):
        return ()
    return ("Some team names occur in several sections, and I read each as one team. If they are not, rename them.",)


def _by_family(entries: Sequence[Entry]) -> Iterator[tuple[str, Entry]]:
    """Moodle's list of participants names no groupings, so Lab A and Lab B make one, and Team 1 and Team 2 another."""
    parts = {entry.team: [part.strip() for part in entry.team.split(",") if part.strip()] for entry in entries}
    cells_with = Counter(part for split in parts.values() for part in split)
    families = Counter(map(_stem, cells_with))
    for cell, split in parts.items():
        if all(cells_with[part] == 1 and families[_stem(part)] == 1 for part in split):  # a name with a comma in it
            parts[cell] = [cell]
    overlap = any(len(split) > 1 for split in parts.values())
    for entry in entries:
        for part in parts[entry.team]:
            is_family = _stem(part) and (families[_stem(part)] > 1 or len(families) <= 2)
            yield (_stem(part) if is_family else _OTHER_GROUPS) if overlap else "", replace(entry, team=part)


def _stem(group: str) -> str:
    return re.split(r"[\W\d_]", group, maxsplit=1)[0].capitalize()
