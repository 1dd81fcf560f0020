"""Reads a plain table of talk: a speaker and a text in each row, and perhaps a team and a time."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, time, timedelta
from itertools import groupby
from pathlib import Path
from typing import NamedTuple, cast

from adapters.events import MessagePosted
from adapters.files.archives import File
from adapters.files.tables import NoSuchTable, Table
from adapters.files.talk import ORIGIN, USUAL_GAP, Channel, Ids, NotTalk, Reading, name_key, place_in, speaker_in, tidy
from adapters.files.times import is_clock, read_offsets, read_times

SUFFIXES = (".csv", ".tsv", ".xlsx", ".jsonl")

# Where a table has several of these, the first counts.
SPEAKER = (
    *("speaker", "speaker name", "speaker nickname", "speaker id", "author", "sender", "from", "student"),
    *("student name", "participant", "user", "user name", "username", "member", "name", "who"),
)
TEXT = ("text", "utterance", "message", "message text", "content", "transcript", "sentence", "body")
TEAM = (
    *("team", "team name", "team id", "team number", "group", "group name", "group id", "pair", "channel"),
    *("channel name", "conversation id", "conversation num", "conversation", "dialogue", "room", "session", "meeting"),
)
TIME = ("timestamp", "time stamp", "datetime", "date time", "sent at", "created at", "time", "start time", "start")
_DATE = "date"
_LONGEST_PAUSE = timedelta(hours=1)

# A date, a time with no date, the text of one that cannot be read, or nothing.
_When = datetime | timedelta | str | None


def table_in(file: File, needed: Sequence[Sequence[str]], optional: Iterable[str]) -> Table:
    # The reader only opens a path and looks at its suffix, which a file in a zip can offer too.
    return Table(cast(Path, file), needed, optional)


def read(file: File, reading: Reading) -> Iterator[Channel]:
    """Goes through the table once for each thing that must be known of all its rows, so that it keeps none."""
    try:
        table = table_in(file, [SPEAKER, TEXT], [*TEAM, *TIME, _DATE])
        columns = _columns(file, table, reading)
    except NoSuchTable as error:
        raise NotTalk(str(error)) from error
    whens = _whens(file, table, columns, reading)
    only_dates = all(when.astimezone(reading.zone).time() == time() for when in whens if isinstance(when, datetime))

    def rows() -> Iterator[_Row]:
        for (line, cells), when in zip(table, whens, strict=True):
            team = cells.get(columns.team, "") if columns.team else file.path.stem
            yield _Row(line, team, cells.get(columns.speaker, ""), cells.get(columns.text, ""), when)

    teams = _teams(file, rows(), reading)
    ids = Ids()
    for key, run in groupby((row for row in rows() if not row.left_out), lambda row: name_key(row.team)):
        team = teams[key]
        channel_id = f"{'table' if team.first else 'untimed'}:{key if columns.team else file.path}"
        messages = team.messages(channel_id, run, ids, file, only_dates)
        origin = file.path.stem if columns.team else file.path.parent.name
        yield Channel(channel_id, team.name, messages, timed=bool(team.first), origin=origin)


class _Columns(NamedTuple):
    speaker: str
    text: str
    team: str
    clock: str
    day: str


class _Row(NamedTuple):
    line: int
    team: str
    speaker: str
    text: str
    when: _When

    @property
    def left_out(self) -> str | None:
        if not self.text:
            return "empty"
        if isinstance(self.when, str):
            return "unreadable_time"
        return "no_author" if not self.speaker else "no_team" if not self.team else None


class _Spellings:
    def __init__(self) -> None:
        self._uses: defaultdict[str, Counter[str]] = defaultdict(Counter)

    def add(self, name: str) -> None:
        self._uses[name_key(name)][tidy(name)] += 1

    def usual(self, name: str) -> str:
        return self._uses[name_key(name)].most_common(1)[0][0]


class _Team:
    """What is known of all a team's rows, and how far through them the reading is."""

    def __init__(self) -> None:
        self.name = ""
        self.speakers = _Spellings()
        self.first: datetime | None = None
        self._at: datetime | None = None
        self._offset: timedelta | None = None
        self._rows_on: Counter[datetime] = Counter()

    def messages(
        self, channel_id: str, rows: Iterable[_Row], ids: Ids, file: File, only_dates: bool
    ) -> Iterator[MessagePosted]:
        for row in rows:
            author = speaker_in(channel_id, self.speakers.usual(row.speaker))
            given = row.when if isinstance(row.when, datetime) else None
            at = self._filled(given or self._at or self.first, only_dates) if self.first else self._spaced(row.when)
            # With no times, "ok" in one file and "ok" in the next are two messages.
            message_id = ids.of(given.timestamp() if given else file.path, author.id, row.text)
            yield MessagePosted(place_in(channel_id), message_id, author, row.text, at)

    def _filled(self, at: datetime, only_dates: bool) -> datetime:
        """A row with no time has that of the row above. Rows with only a date follow each other through the day."""
        self._at = at
        if not only_dates:
            return at
        self._rows_on[at] += 1
        return at + min((self._rows_on[at] - 1) * USUAL_GAP, timedelta(hours=22))

    def _spaced(self, when: _When) -> datetime:
        """Keeps the rows' order, and their spacing where they have any."""
        before, self._offset = self._offset, when if isinstance(when, timedelta) else None
        gap = USUAL_GAP
        if before is not None and self._offset is not None and self._offset >= before:
            gap = min(self._offset - before, _LONGEST_PAUSE)
        self._at = self._at + gap if self._at else ORIGIN
        return self._at


def _columns(file: File, table: Table, reading: Reading) -> _Columns:
    headings = dict.fromkeys(name for _, cells in table for name, value in cells.items() if value)
    if not headings:
        raise NotTalk(f"{file} has no rows under its header. Give a table with a row for each message.")
    speaker, text = (next((name for name in names if name in headings), names[0]) for names in (SPEAKER, TEXT))
    team, clock, day = (next((name for name in names if name in headings), "") for names in (TEAM, TIME, [_DATE]))
    columns = _Columns(speaker, text, team, clock, day)
    unread = [name for name in headings if name and name not in columns]
    if unread and (lacks := [what for what, column in (("team", team), ("time", clock or day)) if not column]):
        others = ", ".join(name[:30] for name in unread[:12])
        reading.warnings.append(
            f"{file} has no {' or '.join(lacks)} column. If it is among these, rename it: {others}."
        )
    return columns


def _whens(file: File, table: Table, columns: _Columns, reading: Reading) -> Sequence[_When]:
    day, clock = columns.day, columns.clock
    cells = [(line, _joined(day and row.get(day, ""), clock and row.get(clock, ""))) for line, row in table]
    if (offsets := read_offsets(str(file), cells, reading)) is not None:
        return offsets
    times = read_times(str(file), cells, reading)
    if any(times) and (blank := [line for line, value in cells if not value]):
        reading.warnings.append(f"{file}, line {blank[0]} has no time. Rows like it keep their place: {len(blank):,}.")
    return [at or value or None for at, (_, value) in zip(times, cells, strict=True)]


def _teams(file: File, rows: Iterable[_Row], reading: Reading) -> dict[str, _Team]:
    """Also counts the rows that are left out."""
    teams: defaultdict[str, _Team] = defaultdict(_Team)
    names = _Spellings()
    left_out: defaultdict[str, list[int]] = defaultdict(list)
    for row in rows:
        if reason := row.left_out:
            left_out[reason].append(row.line)
            continue
        names.add(row.team)
        team = teams[name_key(row.team)]
        team.name = team.name or row.team
        team.speakers.add(row.speaker)
        if not team.first and isinstance(row.when, datetime):
            team.first = row.when
    for team in teams.values():
        team.name = names.usual(team.name)
    for reason, lines in left_out.items():
        reading.skipped[reason] += len(lines)
        if lacking := {"no_author": "speaker", "no_team": "team"}.get(reason):
            reading.warnings.append(
                f"{file}, line {lines[0]} names no {lacking}. Rows like it are left out: {len(lines):,}."
            )
    return teams


def _joined(day: str, clock: str) -> str:
    if day and is_clock(re.sub(r"\s", " ", clock)):
        return f"{day.removesuffix(' 00:00:00')} {clock}"  # a workbook's dates come with a midnight
    return clock or day
