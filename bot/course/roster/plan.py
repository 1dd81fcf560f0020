"""Decides what importing a roster would change."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from adapters.files.roster import Roster
from adapters.files.roster_columns import Entry
from adapters.files.roster_words import plain, team_key
from bot.course.roster import identity
from storage.rosters import Key, Listed

_MANY_SHARE, _MANY_AT_LEAST = 0.1, 3


@dataclass(frozen=True)
class Line:
    """A student in the file."""

    entry: Entry
    key: Key
    known: Listed | None
    moves: bool

    @property
    def is_added(self) -> bool:
        return self.known is None or self.known.key.dropped


@dataclass(frozen=True)
class Plan:
    lines: list[Line]
    dropped: list[Listed]
    team_ids: dict[str, int | None]
    """The file's teams. A new one has no id yet."""
    team_names: Mapping[int, str]
    """The course's teams, as they are called now."""
    team_sizes: Mapping[int, int]
    class_size: int
    notes: tuple[str, ...] = ()

    @property
    def added(self) -> list[Line]:
        return [line for line in self.lines if line.is_added]

    @property
    def moved(self) -> list[Line]:
        return [line for line in self.lines if line.moves and not line.is_added]

    @property
    def corrected(self) -> list[Line]:
        """Their name, address or id is new."""
        kept = [(line, line.known.key) for line in self.lines if line.known and not line.is_added]
        return [line for line, key in kept if identity.has_new_details(key, line.key.marks)]

    @property
    def new_teams(self) -> list[str]:
        return [name for name, team_id in self.team_ids.items() if team_id is None]

    @property
    def renamed(self) -> dict[int, str]:
        return {each: name for name, each in self.team_ids.items() if each and self.team_names[each] != name}

    @property
    def emptied(self) -> list[int]:
        """The teams that lose their last student."""
        leaving = [*self.dropped, *(line.known for line in self.moved if line.known)]
        lost = Counter(team_id for each in leaving for team_id in each.team_ids)
        return sorted(each for each in lost.keys() - self.team_ids.values() if lost[each] == self.team_sizes[each])

    @property
    def is_empty(self) -> bool:
        return not (self.added or self.moved or self.dropped or self.corrected or self.new_teams or self.renamed)

    @property
    def losing_teams(self) -> int:
        return len(self.dropped) + sum(not line.entry.team for line in self.moved)

    @property
    def drops_many(self) -> bool:
        many = max(_MANY_AT_LEAST, _MANY_SHARE * self.class_size)
        return self.losing_teams >= min(many, max(self.class_size, 1))

    @property
    def gist(self) -> tuple[object, ...]:
        """The same for plans that do the same, even if somebody has linked or opted out in between."""
        lines = ([line.entry.line for line in kind] for kind in (self.added, self.moved))
        return *lines, [each.key for each in self.dropped], self.team_ids

    def teams_of(self, student: Listed | None) -> str:
        return " and ".join(sorted(self.team_names[each] for each in student.team_ids)) if student else ""


def plan(
    roster: Roster,
    marks: Sequence[identity.Marks],
    known: Sequence[Listed],
    teams: Mapping[int, str],
    staff: Collection[str],
    *,
    keep_missing: bool,
) -> Plan:
    found = identity.recognise(marks, known)
    sizes = Counter(team_id for each in known for team_id in each.team_ids)
    team_ids = _find_teams(roster, found, sizes, teams)
    lines = []
    for index, entry in enumerate(roster.entries):
        student = found.get(index)
        wanted = {team_ids[entry.team]} if entry.team else set()
        moves = student is None or (student.user not in staff and student.team_ids != wanted)
        lines.append(Line(entry, identity.renewed(student.key if student else Key({}), marks[index]), student, moves))
    enrolled = [each for each in known if not each.key.dropped]
    in_file = {each.student_id for each in found.values()}
    dropped = [] if keep_missing else [each for each in enrolled if each.student_id not in in_file]
    return Plan(lines, dropped, team_ids, teams, sizes, len(enrolled), roster.notes)


def _find_teams(
    roster: Roster, found: Mapping[int, Listed], sizes: Counter[int], teams: Mapping[int, str]
) -> dict[str, int | None]:
    by_name = {team_key(name): team_id for team_id, name in teams.items()}
    team_ids = {name: by_name.get(team_key(name)) for name in roster.teams}
    spare = set(teams) - set(team_ids.values())
    # A channel that was registered by hand is called team-1 where the roster says Team 1.
    registered = {plain(teams[each]): each for each in sorted(spare) if not sizes[each] and plain(teams[each])}
    come_from: dict[str, Counter[frozenset[int]]] = {name: Counter() for name in team_ids}
    for index, student in found.items():
        if (name := roster.entries[index].team) and student.team_ids:
            come_from[name][student.team_ids] += 1
    for name in [name for name, team_id in team_ids.items() if team_id is None]:
        # All of one team and nobody from another, under a new name, is that team renamed.
        sources = {each: count for ids, count in come_from[name].items() for each in ids}
        whole = [each for each, count in sources.items() if each in spare and count == sizes[each] > 1]
        team_ids[name] = registered.pop(plain(name), None) or (whole[0] if whole and len(sources) == 1 else None)
    return team_ids
