"""Reads Slack workspace exports: a folder of day files for each channel, and lists of channels and users."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import PurePosixPath
from typing import Any

from adapters.events import MessagePosted, Person
from adapters.files.archives import File
from adapters.files.json_stream import records
from adapters.files.talk import MALFORMED, Channel, Reading, tidy
from adapters.platform import AdapterError
from adapters.slack import messages

_DAY_FILE = re.compile(r"\d{4}-\d\d-\d\d\.json", re.IGNORECASE)
_CHANNEL_LISTS = ("channels.json", "groups.json")
_DIRECT_LISTS = ("dms.json", "mpims.json")
_DIRECT_FOLDER = re.compile(r"D[A-Z0-9]{8,}|mpdm-.+-\d+")
# FC:F0123ABCD:Title, where unpacking may have changed the colons.
_COMMENTS_FOLDER = re.compile(r"FC[\W_]F[A-Z0-9]{8,}")


def find(files: Iterable[File]) -> tuple[list[list[File]], list[File]]:
    """The files of each export, and those that belong to none."""
    exports: defaultdict[PurePosixPath, list[File]] = defaultdict(list)
    others = []
    for file in files:
        if _DAY_FILE.fullmatch(file.path.name):
            exports[file.path.parent.parent].append(file)
        elif file.path.name.lower() in _CHANNEL_LISTS:
            exports[file.path.parent].append(file)
        else:
            others.append(file)
    rest: list[File] = []
    for file in others:
        beside_channels = file.suffix == ".json" and file.path.parent in exports
        (exports[file.path.parent] if beside_channels else rest).append(file)
    return list(exports.values()), rest


def read(exports: Sequence[Sequence[File]], reading: Reading) -> Iterator[Channel]:
    workspaces = [_Workspace(files, reading) for files in exports]
    # A channel's folder, given without the list of channels, has only its name to go by.
    ids = {name: listing["id"] for workspace in workspaces for name, listing in workspace.listed.items()}
    for workspace in workspaces:
        yield from workspace.channels(ids)


class _Workspace:
    def __init__(self, files: Sequence[File], reading: Reading) -> None:
        self._reading = reading
        self._lists = {file.path.name.lower(): file for file in files}
        self._days: defaultdict[str, list[File]] = defaultdict(list)
        for file in files:
            if _DAY_FILE.fullmatch(file.path.name):
                self._days[file.path.parent.name.removesuffix(".zip")].append(file)
        self.listed = {tidy(each.get("name") or each["id"]): each for each in self._listing(*_CHANNEL_LISTS)}
        self._people: dict[str, Person] = {}
        self._bots: set[str] = {"USLACKBOT"}
        self._deactivated: set[str] = set()
        for user in self._listing("users.json", "org_users.json"):
            self._meet(user)

    def channels(self, ids: Mapping[str, str]) -> Iterator[Channel]:
        direct = {each.get("name") or each["id"] for each in self._listing(*_DIRECT_LISTS)}
        for name in list(self._days):
            if name in direct or (name not in self.listed and _DIRECT_FOLDER.fullmatch(name)):
                self._reading.skipped["direct_message"] += sum(1 for day in self._days.pop(name) for _ in records(day))
            elif name not in self.listed and _COMMENTS_FOLDER.match(name):
                self._reading.skipped["canvas_comment"] += sum(1 for day in self._days.pop(name) for _ in records(day))
        if not self._people:
            self._meet_writers()
        for name in sorted(self.listed.keys() | self._days.keys()):
            listing = self.listed.get(name, {})
            channel_id = listing.get("id") or ids.get(name, name)
            members = tuple(
                self._people.get(user, Person(user, user))
                for user in map(str, listing.get("members") or [])
                if user not in self._bots and user not in self._deactivated
            )
            yield Channel(f"slack:{channel_id}", name, self._messages(name), members, origin=channel_id)

    def _messages(self, name: str) -> Iterator[MessagePosted | str]:
        lacking_replies: set[str] = set()
        for day in self._days[name]:
            for record in records(day):
                try:
                    if record.get("reply_count") and record.get("thread_ts", record["ts"]) == record["ts"]:
                        lacking_replies.add(record["ts"])
                    else:
                        lacking_replies.discard(record.get("thread_ts"))
                    found = self._message(record, name)
                except MALFORMED:
                    found = "malformed"
                yield found
        if lacking_replies:
            self._reading.warnings.append(
                f"The export lacks the replies in {len(lacking_replies):,} of the threads of {name}, so questions "
                "there may look unanswered. Export up to a later date."
            )

    def _message(self, record: Mapping[str, Any], channel: str) -> MessagePosted | str:
        if reason := messages.why_not_human(record):
            return reason
        if messages.author_id(record) in self._bots:
            return "bot"
        self._meet_writer(record)  # guests from other workspaces are not in the list of users
        return messages.posted(record, "", channel, self._people)

    def _meet(self, user: Mapping[str, Any]) -> None:
        self._people[user["id"]] = messages.person_of(user)
        profile = user.get("profile") or {}
        if user.get("is_bot") or user["id"] in self._bots:
            self._bots.add(user["id"])
            return
        if user.get("deleted"):
            self._deactivated.add(user["id"])
        names = (self._people[user["id"]].name, user.get("name"), profile.get("name"), profile.get("display_name"))
        self._reading.aliases[user["id"]].update(str(name) for name in names if name)

    def _meet_writer(self, record: Mapping[str, Any]) -> None:
        author, profile = messages.author_id(record), record.get("user_profile")
        if author not in self._people and profile and isinstance(profile, dict):
            self._meet({"id": author, "name": profile.get("name"), "profile": profile})

    def _meet_writers(self) -> None:
        """With no list of users, names and bots are known only from their messages."""
        for record in (record for days in self._days.values() for day in days for record in records(day)):
            if isinstance(record, dict) and record.get("subtype") != "file_comment":
                if record.get("bot_profile"):
                    self._bots.add(messages.author_id(record))
                self._meet_writer(record)

    def _listing(self, *names: str) -> Iterator[Mapping[str, Any]]:
        for file in (self._lists[name] for name in names if name in self._lists):
            for row in records(file):
                if not (
                    isinstance(row, dict)
                    and isinstance(row.get("id"), str)
                    and isinstance(row.get("name") or "", str)
                    and isinstance(row.get("members") or [], list)
                    and isinstance(row.get("profile") or {}, dict)
                ):
                    raise AdapterError(
                        f"{file} has an entry that Slack did not write. Give the zip that Slack's Export data page "
                        "makes, or its unpacked folder."
                    )
                yield row
