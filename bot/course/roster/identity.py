"""Recognises the students of one roster in the next, by fingerprints alone."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence

from adapters.files.roster_columns import Entry
from adapters.files.roster_words import Kind, plain
from storage.rosters import Key, Listed

Marks = Mapping[str, str]
# `_PLACE` is the name with the team, which is all that tells namesakes apart in a roster of names alone.
_NAME, _SPELLING, _PLACE = "name", "spelling", "place"
# The surest first. A student number counts only with the name, since some sheets just number their rows.
_WAYS = (
    (Kind.CANVAS,),
    (Kind.EMAIL,),
    (Kind.IDENTIFIER,),
    (Kind.GITHUB,),
    (Kind.LOGIN,),
    (Kind.NUMBER, _NAME),
    (_PLACE,),
)


def marks_of(entries: Sequence[Entry], fingerprint: Callable[[str], str]) -> list[Marks]:
    seen: Counter[str] = Counter()
    marks: list[Marks] = []
    for entry in entries:
        name = " ".join(sorted(map(plain, entry.name.split())))
        values = {**entry.ids, _NAME: name, _SPELLING: entry.name}
        if not entry.ids:
            place = f"{name} in {entry.team.casefold()}"
            seen[place] += 1
            values[_PLACE] = f"{place} {seen[place]}"
        marks.append({kind: fingerprint(f"{kind} {value}") for kind, value in values.items()})
    return marks


def recognise(marks: Sequence[Marks], known: Sequence[Listed]) -> dict[int, Listed]:
    """Who each entry is, by its index. A name alone counts only where one roster has nothing else, and no namesake."""
    found: dict[int, Listed] = {}
    left = {each.student_id: each for each in sorted(known, key=lambda each: not each.key.dropped)}
    for kinds in _WAYS:
        by_value = {_value(each.key.marks, kinds): each for each in left.values()}
        for index, entry in enumerate(marks):
            if index not in found and all(value := _value(entry, kinds)) and value in by_value:
                found[index] = left.pop(by_value.pop(value).student_id)

    new = {index: entry for index, entry in enumerate(marks) if index not in found}
    namesakes = Counter([*(entry[_NAME] for entry in new.values()), *(each.key.marks[_NAME] for each in left.values())])
    by_name = {each.key.marks[_NAME]: each for each in left.values()}
    for index, entry in new.items():
        student = by_name.get(entry[_NAME])
        if student and namesakes[entry[_NAME]] == 2 and (_PLACE in entry or _PLACE in student.key.marks):
            found[index] = student
    return found


def renewed(key: Key, marks: Marks) -> Key:
    """Keeps the ids that an earlier roster had and this one lacks."""
    return Key({**_details(key.marks), **marks})


def has_new_details(key: Key, marks: Marks) -> bool:
    return not _details(marks).items() <= key.marks.items()


def _details(marks: Marks) -> dict[str, str]:
    return {kind: mark for kind, mark in marks.items() if kind != _PLACE}


def _value(marks: Marks, kinds: Sequence[str]) -> tuple[str, ...]:
    return tuple(marks.get(kind, "") for kind in kinds)
