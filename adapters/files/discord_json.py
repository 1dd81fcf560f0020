"""Reads the JSON that DiscordChatExporter writes: a file for each channel, thread or part of one."""

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any

from adapters.events import MessagePosted, Person
from adapters.files.archives import File
from adapters.files.json_stream import member, records
from adapters.files.talk import MALFORMED, Channel, Reading, place_in
from adapters.platform import AdapterError

THREADS_REMEDY = "Export JSON with --include-threads all, and give all the files together."

_OUTER_KEY = re.compile(r'"(?:guild|channel|dateRange)"\s*:\s*\{|"messages"\s*:\s*\[|"messageCount"\s*:')
_TAG = re.compile(r"<(?P<sigil>@[!&]?|#)(?P<id>\d+)>|<a?(?P<emoji>:\w+:)\d+>")


def is_export(file: File) -> bool:
    is_json = file.suffix == ".json" or file.named
    return is_json and file.start.startswith("{") and bool(_OUTER_KEY.search(file.start))


def read(files: Sequence[File], reading: Reading) -> Iterator[Channel]:
    threads: set[str] = set()
    announced: set[str] = set()
    in_a_server = False
    for file in files:
        channel = member(file, "channel")
        if not (isinstance(channel, dict) and channel.get("id") and channel.get("name")):
            raise AdapterError(f"{file} names no channel, so DiscordChatExporter did not write it. Export it again.")
        kind, own_id = str(channel.get("type")), str(channel["id"])
        if kind.startswith("Direct"):
            reading.skipped["direct_message"] += sum(1 for _ in records(file, "messages"))
            continue
        in_a_server = True
        # The exporter gives a thread's parent channel as its category.
        if kind.endswith("Thread") and channel.get("categoryId"):
            threads.add(own_id)
            team_id, name, thread, origin = channel["categoryId"], channel.get("category"), own_id, ""
        else:
            team_id, name, thread, origin = own_id, channel["name"], None, channel.get("category") or ""
        found = _messages(file, thread, announced, reading)
        yield Channel(f"discord:{team_id}", str(name or team_id), found, origin=str(origin))
    if announced - threads:
        lacking = f"The Discord export lacks {len(announced - threads):,} of the threads that were started in it"
        reading.warnings.append(f"{lacking}, so their messages are not counted. {THREADS_REMEDY}")
    elif in_a_server and not threads:
        reading.warnings.append(f"The Discord export has no threads. Do the teams use any? {THREADS_REMEDY}")


def without_tags(text: str, mentions: Mapping[str, str]) -> str:
    """Tags are left in where the export was made with `--markdown false`."""

    def plain(tag: re.Match[str]) -> str:
        return tag["emoji"] or {"#": "#channel"}.get(tag["sigil"]) or mentions.get(tag["id"], "@someone")

    return _TAG.sub(plain, text)


def _messages(file: File, thread: str | None, announced: set[str], reading: Reading) -> Iterator[MessagePosted | str]:
    for record in records(file, "messages"):
        found: MessagePosted | str
        try:
            kind = record.get("type", "Default")
            if kind in ("ThreadCreated", "18"):
                announced.add(str((record.get("reference") or {}).get("channelId") or record["id"]))
            if record["author"].get("isBot"):
                found = "bot"
            else:
                found = _posted(record, thread, reading) if kind in ("Default", "Reply", "19") else "system_notice"
        except MALFORMED:
            found = "malformed"
        yield found


def _posted(record: Mapping[str, Any], thread: str | None, reading: Reading) -> MessagePosted:
    text = str(record.get("content") or "")
    mentioned = [_person(user, reading) for user in record.get("mentions") or [] if not user.get("isBot")]
    for person in sorted(mentioned, key=lambda person: -len(person.name)):
        text = text.replace(f"@{person.name}", person.mention)
    sent_at = datetime.fromisoformat(record["timestamp"])
    reply_to = record.get("type") != "Default" and (record.get("reference") or {}).get("messageId")
    return MessagePosted(
        place=place_in("", thread),
        id=str(record["id"]),
        author=_person(record["author"], reading),
        text=without_tags(text, {person.id: person.mention for person in mentioned}),
        sent_at=sent_at if sent_at.tzinfo else sent_at.replace(tzinfo=reading.zone),
        reply_to=str(reply_to) if reply_to else None,
    )


def _person(user: Mapping[str, Any], reading: Reading) -> Person:
    person = Person(str(user["id"]), str(user.get("nickname") or user["name"]))
    reading.aliases[person.id].update((person.name, str(user.get("name") or person.name)))
    return person
