"""Reads the CSV that DiscordChatExporter writes. Only a file's name says which channel or thread it holds."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from adapters.events import MessagePosted, Person
from adapters.files.archives import File
from adapters.files.discord_json import THREADS_REMEDY, without_tags
from adapters.files.tables import Table
from adapters.files.talk import Channel, Ids, Reading, place_in
from adapters.files.talk_table import table_in
from adapters.files.times import read_times

_HEADER = {"author", "id", "date", "content", "attachments"}
# Server - Parent - Name [id] (dates) [part 2], where a thread's parent is its channel.
_FILE_NAME = re.compile(r"(?P<title>.+) \[(?P<id>\d+)\](?: \([^()]*\)| \[part \d+\])*")
_PART = re.compile(r" \[part \d+\]$")
_NOTICE = re.compile(
    r"Pinned a message\.|Started a thread\.|Joined the server\.|Changed the channel (?:icon\.|name\.|name: .*)"
    r"|Added (?:a recipient|.+ to the group)\.|Removed (?:a recipient|.+ from the group)\.|Left the group\."
    r"|Started a call that lasted [\d,]+ minutes\."
)
_TAGGED = re.compile(r"(.+)#(\d{4})")
# By then Discord had taken the #1234 off every person's name, and left it on bots'.
_ONLY_BOTS_TAGGED = datetime(2024, 4, 1, tzinfo=UTC)
_DISCORD_EPOCH = datetime(2015, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class _Source:
    id: str
    title: tuple[str, ...]


def is_export(file: File) -> bool:
    if file.suffix == ".xlsx":
        return bool(_FILE_NAME.fullmatch(file.path.stem))
    return any(_HEADER.issubset(re.findall(r"author|[a-z]+", line)) for line in file.start.lower().splitlines())


def read(files: Sequence[File], already_read: Collection[str], reading: Reading) -> Iterator[Channel]:
    sources = {file: _source(file) for file in files}
    by_name: defaultdict[str, dict[str, _Source]] = defaultdict(dict)
    for source in sources.values():
        by_name[source.title[-1]][source.id] = source
    parents = {file: _parent(source, by_name, reading) for file, source in sources.items()}
    # A thread has the id of the message that it hangs from, and an id holds its time.
    threads = (sources[file].id for file, parent in parents.items() if parent)
    starters = {_DISCORD_EPOCH + timedelta(milliseconds=int(thread) >> 22): thread for thread in threads}
    bots: set[str] = set()
    for file, source in sources.items():
        team = parents[file] or source
        rows = table_in(file, [["author"], ["date"], ["content"]], ["authorid", "author id", "attachments"])
        if source.title[0] == "Direct Messages":
            reading.skipped["direct_message"] += sum(1 for _ in rows)
        elif f"discord:{team.id}" in already_read:
            reading.warnings.append(f"Passed over {file}, since its channel was read from JSON.")
        else:
            found = _messages(file, rows, source.id if parents[file] else None, starters, bots, reading)
            yield Channel(f"discord:{team.id}", team.title[-1], found, origin=" - ".join(team.title[-2:-1]))
    if files:
        taken = f" Taken for bots: {', '.join(sorted(bots))}." if bots else ""
        reading.warnings.append(f"Discord CSV marks no bots, replies or threads.{taken} {THREADS_REMEDY}")


def _source(file: File) -> _Source:
    if (named := _FILE_NAME.fullmatch(file.path.stem)) and len(named["id"]) < 21:
        return _Source(named["id"], tuple(named["title"].split(" - ")))
    stem = _PART.sub("", file.path.stem)
    return _Source(str(file.path.parent / stem), (stem,))


def _parent(source: _Source, by_name: Mapping[str, Mapping[str, _Source]], reading: Reading) -> _Source | None:
    title = source.title
    # The names of servers and threads may hold dashes too, so any inner part could be the parent's name.
    found = [
        other
        for at in range(1, len(title) - 1)
        for other in by_name.get(title[at], {}).values()
        if other.title[:at] == title[:at]
        and other.title[:-1] != title[: at + 1]  # its neighbour, in a category of the same name
    ]
    if len(found) > 1:
        reading.warnings.append(f'Several channels could hold the thread "{title[-1]}", so it counts as a team.')
    return found[0] if len(found) == 1 else None


def _messages(
    file: File,
    rows: Table,
    thread: str | None,
    starters: Mapping[datetime, str],
    bots: set[str],
    reading: Reading,
) -> Iterator[MessagePosted | str]:
    times = read_times(str(file), [(line, cells["date"]) for line, cells in rows], reading)
    some_untagged = any(cells["author"] and not _TAGGED.fullmatch(cells["author"]) for _, cells in rows)
    ids = Ids()
    for (_, cells), at in zip(rows, times, strict=True):
        name, text, account = cells["author"], cells["content"], cells.get("authorid") or cells.get("author id", "")
        tagged = _TAGGED.fullmatch(name)
        if not name:
            yield "no_author"
        elif at is None:
            yield "unreadable_time"
        elif tagged and tagged[2] != "0000" and some_untagged and at >= _ONLY_BOTS_TAGGED:
            bots.add(name)
            yield "bot"
        elif _NOTICE.fullmatch(text):
            yield "system_notice"
        elif not text and not cells.get("attachments"):
            yield "empty"
        else:
            # A spreadsheet rounds a long id to 1.23E+17, which several people may share.
            author = Person(account if account.isdigit() else name, tagged[1] if tagged else name)
            message_id = (not thread and starters.get(at)) or ids.of(thread, at.timestamp(), author.name, text)
            yield MessagePosted(place_in("", thread), message_id, author, without_tags(text, {}), at)
