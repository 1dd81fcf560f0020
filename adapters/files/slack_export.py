"""Reads a Slack workspace export, zipped or unpacked, one day's file at a time."""

import json
import re
import zipfile
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any
from unicodedata import normalize

from adapters.events import MessagePosted, Person
from adapters.platform import AdapterError
from adapters.slack import messages

MAX_FILES = 500_000
MAX_FILE_BYTES = 128 * 2**20
MAX_TOTAL_BYTES = 8 * 2**30

_DAY_FILE = re.compile(r"\d{4}-\d\d-\d\d\.json")
_CHANNEL_LISTS = ("channels.json", "groups.json")
_DIRECT_LISTS = ("dms.json", "mpims.json")
_REMEDY = "Give the zip that Slack's Export data page makes, or its unpacked folder."
_UTF8_NAME_FLAG = 0x800


@dataclass(frozen=True)
class _Entry:
    size: int
    read: Callable[[], bytes]


@dataclass(frozen=True)
class Channel:
    id: str
    name: str
    members: tuple[Person, ...]
    days: tuple[PurePosixPath, ...] = field(repr=False)


@contextmanager
def open_export(path: Path) -> Iterator["SlackExport"]:
    if path.is_dir():
        files = (file for file in path.rglob("*.[jJ][sS][oO][nN]") if file.is_file())
        yield SlackExport(
            path,
            ((each.relative_to(path).as_posix(), _Entry(each.stat().st_size, each.read_bytes)) for each in files),
        )
        return
    try:
        archive = zipfile.ZipFile(path)
    except zipfile.BadZipFile as error:
        raise AdapterError(f"{path} is not a zip file, or is cut short. {_REMEDY}") from error
    with archive:
        yield SlackExport(
            path,
            ((_name_of(info), _Entry(info.file_size, partial(archive.read, info))) for info in archive.infolist()),
        )


def _name_of(info: zipfile.ZipInfo) -> str:
    # Slack writes UTF-8 names without setting the zip flag that says so.
    name = info.filename
    if not info.flag_bits & _UTF8_NAME_FLAG:
        name = name.encode("cp437").decode(errors="replace")
    return name.replace("\\", "/")


class SlackExport:
    def __init__(self, path: Path, entries: Iterator[tuple[str, _Entry]]) -> None:
        self._path = path
        self._entries = self._within_limits(entries)
        self._root = self._find_root()
        self.skipped: Counter[str] = Counter()
        """Messages left out, by reason. Complete once every channel has been read."""
        users = self._listing("users.json")
        self._people = {user["id"]: messages.person_of(user) for user in users}
        self._bots = {user["id"] for user in users if user.get("is_bot")}
        self.channels = list(self._find_channels())

    def read(self, channel: Channel) -> Iterator[list[MessagePosted]]:
        """The channel's human messages, a day at a time, in order."""
        for day in channel.days:
            found = [self._message(record, channel) for record in self._load(day)]
            yield sorted(filter(None, found), key=lambda message: message.sent_at)

    def _message(self, record: Any, channel: Channel) -> MessagePosted | None:
        try:
            reason = messages.why_not_human(record) or ("bot" if messages.author_id(record) in self._bots else None)
            if not reason:
                return messages.posted(record, "", channel.id, self._people)
        except (AttributeError, KeyError, OSError, OverflowError, TypeError, ValueError):
            reason = "malformed"
        self.skipped[reason] += 1
        return None

    def _within_limits(self, entries: Iterator[tuple[str, _Entry]]) -> dict[PurePosixPath, _Entry]:
        kept: dict[PurePosixPath, _Entry] = {}
        total = 0
        for name, entry in entries:
            file = PurePosixPath(normalize("NFC", name))
            if file.suffix.lower() != ".json" or "__MACOSX" in file.parts or file.name.startswith("."):
                continue
            kept[file.with_name(file.name.lower())] = entry
            total += entry.size
            if entry.size > MAX_FILE_BYTES or total > MAX_TOTAL_BYTES or len(kept) > MAX_FILES:
                raise AdapterError(
                    f"{self._path} is past the limits ({MAX_FILE_BYTES >> 20} MiB a file, "
                    f"{MAX_TOTAL_BYTES >> 30} GiB and {MAX_FILES:,} files in all). Export a shorter period."
                )
        return kept

    def _find_root(self) -> PurePosixPath:
        roots = {file.parent for file in self._entries if file.name in _CHANNEL_LISTS} or {
            file.parent.parent for file in self._entries if _DAY_FILE.fullmatch(file.name)
        }
        if not roots:
            raise AdapterError(f"{self._path} holds no Slack channels. {_REMEDY}")
        if len(roots) > 1:
            raise AdapterError(f"{self._path} holds {len(roots)} exports. Name each one's folder separately.")
        return roots.pop()

    def _find_channels(self) -> Iterator[Channel]:
        days: defaultdict[str, list[PurePosixPath]] = defaultdict(list)
        for file in sorted(self._entries):
            if file.parent.parent == self._root and _DAY_FILE.fullmatch(file.name):
                days[file.parent.name or self._path.resolve().name].append(file)
        for direct in self._listing(*_DIRECT_LISTS):
            for day in days.pop(direct.get("name") or direct["id"], []):
                self.skipped["direct_message"] += len(self._load(day))
        listed = {normalize("NFC", str(each.get("name"))): each for each in self._listing(*_CHANNEL_LISTS)}
        for name in sorted(listed.keys() | days.keys()):
            listing = listed.get(name, {})
            members = tuple(
                self._people.get(user, Person(user, user))
                for user in map(str, listing.get("members") or [])
                if user not in self._bots
            )
            yield Channel(listing.get("id", name), name, members, tuple(days[name]))

    def _listing(self, *names: str) -> list[Mapping[str, Any]]:
        rows: list[Mapping[str, Any]] = []
        for file in (self._root / name for name in names if self._root / name in self._entries):
            for row in self._load(file):
                if not (
                    isinstance(row, dict)
                    and isinstance(row.get("id"), str)
                    and isinstance(row.get("members") or [], list)
                    and isinstance(row.get("profile") or {}, dict)
                ):
                    raise AdapterError(f"{file} in {self._path} has an entry that Slack did not write. {_REMEDY}")
                rows.append(row)
        return rows

    def _load(self, file: PurePosixPath) -> list[Any]:
        try:
            rows = json.loads(self._entries[file].read())
        except (ValueError, RuntimeError, EOFError, zipfile.BadZipFile, zlib.error) as error:
            cause = "it is locked with a password" if "password" in str(error) else error
            raise AdapterError(f"Cannot read {file} in {self._path} ({cause}). {_REMEDY}") from error
        if not isinstance(rows, list):
            raise AdapterError(f"{file} in {self._path} is not a list, as Slack writes it. {_REMEDY}")
        return rows
