"""Reads a plain table of talk: a speaker and a text in each row, and perhaps a team and a time."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, time, timedelta
from pathlib import Path
from typing import cast

from adapters.events import MessagePosted
from adapters.files.archives import File
from adapters.files.tables import Row, read_table
from adapters.files.talk import ORIGIN, USUAL_GAP, Channel, Ids, NotTalk, Reading, name_key, place_in, speaker_in, tidy
from adapters.files.times import is_clock, read_offsets, read_times
from adapters.platform import AdapterError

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


def rows_of(file: File, needed: Sequence[Sequence[str]], optional: Iterable[str]) -> list[Row]:
    try:
        # The reader only opens a path and looks at its suffix, which a file in a zip can offer too.
        return read_table(cast(Path, file), needed, optional)
    except AdapterError as error:
        if str(error).startswith((f"{file} has no column", f"{file} is empty")):
            raise NotTalk(str(error)) from error
        raise


def read(file: File, reading: Reading) -> Iterator[Channel]:
    rows = rows_of(file, [SPEAKER, TEXT], [*TEAM, *TIME, _DATE])
    if not rows:
        raise NotTalk(f"{file} has no rows under its header. Give a table with a row for each message.")
    headings = dict.fromkeys(name for _, cells in rows for name, value in cells.items() if value)
    speaker, text, team, clock, day = (
        next((name for name in names if name in headings), None) for names in (SPEAKER, TEXT, TEAM, TIME, [_DATE])
    )
    unread = [name for name in headings if name and name not in (speaker, text, team, clock, day)]
    if unread and (lacks := [what for what, column in (("team", team), ("time", clock or day)) if not column]):
        others = ", ".join(name[:30] for name in unread[:12])
        reading.warnings.append(
            f"{file} has no {' or '.join(lacks)} column. If it is among these, rename it: {others}."
        )

    cells = [(line, _joined(row.get(day or "", ""), row.get(clock or "", ""))) for line, row in rows]
    offsets = read_offsets(str(file), cells, reading)
    times = read_times(str(file), cells, reading) if offsets is None else [None] * len(rows)
    only_dates = all(at.astimezone(reading.zone).time() == time() for at in times if at)

    teams: defaultdict[str, list[int]] = defaultdict(list)
    left_out: defaultdict[str, list[int]] = defaultdict(list)
    for index, (line, row) in enumerate(rows):
        if not row.get(text or ""):
            reading.skipped["empty"] += 1
        elif offsets is None and cells[index][1] and not times[index]:
            reading.skipped["unreadable_time"] += 1
        elif not row.get(speaker or "") or (team and not row.get(team)):
            left_out["team" if row.get(speaker or "") else "speaker"].append(line)
        else:
            teams[name_key(row[team]) if team else str(file.path)].append(index)
    for lacking, lines in left_out.items():
        reading.skipped["no_team" if lacking == "team" else "no_author"] += len(lines)
        reading.warnings.append(
            f"{file}, line {lines[0]} names no {lacking}. Rows like it are left out: {len(lines):,}."
        )
    if any(times) and (blank := [line for line, value in cells if not value]):
        reading.warnings.append(f"{file}, line {blank[0]} has no time. Rows like it keep their place: {len(blank):,}.")

    def messages(channel_id: str, indexes: Sequence[int], placed: Iterable[datetime]) -> Iterator[MessagePosted]:
        ids, names = Ids(), _usual_spellings(rows[index][1][speaker or ""] for index in indexes)
        for index, at in zip(indexes, placed, strict=True):
            row, given = rows[index][1], times[index]
            author, said = speaker_in(channel_id, names[name_key(row[speaker or ""])]), row[text or ""]
            # With no times, "ok" in one file and "ok" in the next are two messages.
            message_id = ids.of(given.timestamp() if given else file.path, author.id, said)
            yield MessagePosted(place_in(channel_id), message_id, author, said, at)

    for key, indexes in teams.items():
        timed = any(times[index] for index in indexes)
        if timed:
            placed = _filled([times[index] for index in indexes], only_dates)
        else:
            placed = _spaced([offsets[index] if offsets else None for index in indexes])
        channel_id = f"{'table' if timed else 'untimed'}:{key}"
        name = _usual_spellings(rows[index][1][team] for index in indexes)[key] if team else file.path.stem
        origin = file.path.stem if team else file.path.parent.name
        yield Channel(channel_id, name, messages(channel_id, indexes, placed), timed=timed, origin=origin)


def _usual_spellings(names: Iterable[str]) -> dict[str, str]:
    return {name_key(name): tidy(name) for name, _ in reversed(Counter(names).most_common())}


def _joined(day: str, clock: str) -> str:
    if day and is_clock(re.sub(r"\s", " ", clock)):
        return f"{day.removesuffix(' 00:00:00')} {clock}"  # a workbook's dates come with a midnight
    return clock or day


def _filled(times: Sequence[datetime | None], only_dates: bool) -> Iterator[datetime]:
    """A row with no time has that of the row above. Rows with only a date follow each other through the day."""
    at = next(filter(None, times))
    rows_on: Counter[datetime] = Counter()
    for given in times:
        at = given or at
        yield at + min(rows_on[at] * USUAL_GAP, timedelta(hours=22)) if only_dates else at
        rows_on[at] += 1


def _spaced(offsets: Iterable[timedelta | None]) -> Iterator[datetime]:
    """Keeps the rows' order, and their spacing where they have any."""
    at, before = ORIGIN, None
    for index, offset in enumerate(offsets):
        if offset is not None and before is not None:
            at += min(offset - before, _LONGEST_PAUSE) if offset >= before else USUAL_GAP
        elif index:
            at += USUAL_GAP
        before = offset
        yield at
