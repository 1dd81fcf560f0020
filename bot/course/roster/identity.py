"""Recognises the students of one roster in the next, by fingerprints alone."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence

from adapters.files.roster_columns import Entry
from adapters.files.roster_words import Kind, plain
from storage.rosters import Key, Listed

Marks = Mapping[str, str]
# `_PLACE` is the name with the team, which is all that tells namesakes apart in a roster of names alone.
_NAME, _SPELLING, _PLACE = "name", "spelling", "place"
# The surest first.
_IDS = (Kind.CANVAS, Kind.EMAIL, Kind.IDENTIFIER, Kind.GITHUB, Kind.LOGIN, Kind.NUMBER)
# A shorter student number may just number the sheet's rows, so it counts only with the name.
_SHORTEST_NUMBER = 5


def marks_of(entries: Sequence[Entry], fingerprint: Callable[[str], str]) -> list[Marks]:
    seen: Counter[str] = Counter()
    marks: list[Marks] = []
    for entry in entries:
        name = " ".join(sorted(map(plain, entry.name.split())))
        values = {**entry.ids, _NAME: name, _SPELLING: entry.name}
        if 0 < len(values.get(Kind.NUMBER, "")) < _SHORTEST_NUMBER:
            values[Kind.NUMBER] += f" {name}"
        if not entry.ids:
            place = f"{name} in {entry.team.casefold()}"
            seen[place] += 1
            values[_PLACE] = f"{place} {seen[place]}"
        marks.append({kind: fingerprint(f"{kind} {value}") for kind, value in values.items()})
    return marks


def recognise(marks: Sequence[Marks], known: Sequence[Listed]) -> dict[int, Listed]:
    """Who each entry is, by its index. A name counts only with no namesake, and no kind of id in both rosters."""
    found: dict[int, Listed] = {}
    left = {each.student_id: each for each in sorted(known, key=lambda each: not each.key.dropped)}
    for kind in (*_IDS, _PLACE):
        by_mark = {each.key.marks[kind]: each for each in left.values() if kind in each.key.marks}
        for index, entry in enumerate(marks):
            if index not in found and (student := by_mark.pop(entry.get(kind, ""), None)):
                found[index] = left.pop(student.student_id)

    new = {index: entry for index, entry in enumerate(marks) if index not in found}
    namesakes = Counter([*(entry[_NAME] for entry in new.values()), *(each.key.marks[_NAME] for each in left.values())])
    by_name = {each.key.marks[_NAME]: each for each in left.values()}
    for index, entry in new.items():
        student = by_name.get(entry[_NAME])
        if student and namesakes[entry[_NAME]] == 2 and not (entry.keys() & student.key.marks.keys() & set(_IDS)):
            found[index] = student
    return found


def renewed(key: Key, marks: Marks) -> Key:
    """Keeps the ids that an earlier roster had and this one lacks."""
    return Key({**_details(key.marks), **marks})


def has_new_details(key: Key, marks: Marks) -> bool:
    return not _details(marks).items() <= key.marks.items()


def _details(marks: Marks) -> dict[str, str]:
    return {kind: mark for kind, mark in marks.items() if kind != _PLACE}
