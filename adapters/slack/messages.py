"""Slack's message format, which live events and exports share."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from adapters.events import MessagePosted, Person, Place

PLATFORM = "slack"
USER_TAG = re.compile(r"<@(\w+)(?:\|[^<>]*)?>")
_TAG = re.compile(r"<([^<>|]*)(?:\|([^<>]*))?>")
_HUMAN_SUBTYPES = (None, "file_share", "file_comment", "me_message", "reply_broadcast", "thread_broadcast")


def why_not_human(message: Mapping[str, Any]) -> str | None:
    subtype = message.get("subtype")
    if subtype == "tombstone":
        return "deleted"
    if subtype != "bot_message" and subtype not in _HUMAN_SUBTYPES:
        return "system_notice"
    if subtype == "bot_message" or message.get("bot_id") or author_id(message) == "USLACKBOT":
        return "bot"
    return None if author_id(message) else "no_author"


def author_id(message: Mapping[str, Any]) -> str:
    return str(_written(message).get("user") or "")


def person_of(user: Mapping[str, Any]) -> Person:
    profile = user.get("profile") or {}
    name = profile.get("real_name") or user.get("real_name") or profile.get("display_name") or user.get("name")
    return Person(user["id"], str(name or user["id"]))


def time_of(timestamp: str) -> datetime:
    return datetime.fromtimestamp(float(timestamp), UTC)


def posted(
    message: Mapping[str, Any],
    space: str,
    channel: str,
    people: Mapping[str, Person],
    bot_id: str | None = None,
) -> MessagePosted:
    timestamp, author = str(message["ts"]), author_id(message)
    thread = str(message.get("thread_ts") or timestamp)
    markup = _markup(message)
    return MessagePosted(
        place=place_of(space, channel, None if thread == timestamp else thread),
        id=timestamp,
        author=people.get(author) or person_of({"id": author, "profile": message.get("user_profile")}),
        text=plain_text(markup, people),
        sent_at=time_of(timestamp),
        mentions_bot=bot_id in USER_TAG.findall(markup),
    )


def place_of(space: str, channel: str, thread: str | None = None) -> Place:
    return Place(PLATFORM, space, channel, thread, direct=channel.startswith("D"))


def plain_text(markup: str, people: Mapping[str, Person]) -> str:
    def plain(tag: re.Match[str]) -> str:
        target, label = tag[1], tag[2]
        if target.startswith("@"):
            return people.get(target[1:], Person("", label or "someone")).mention
        if target.startswith("#"):
            return f"#{label or 'channel'}"
        if target.startswith("!"):
            return label or f"@{target[1:].partition('^')[0]}"
        if not label or target.endswith(label):
            # Slack links anything that looks like a host, such as main.py.
            return label or target
        return f"{label} ({target})"

    return _TAG.sub(plain, markup).replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def _written(message: Mapping[str, Any]) -> Mapping[str, Any]:
    return (message.get("comment") or {}) if message.get("subtype") == "file_comment" else message


def _markup(message: Mapping[str, Any]) -> str:
    # In older exports Slack itself wrote the text of an upload or a file comment ("X uploaded a file").
    if message.get("subtype") == "file_comment":
        return str(_written(message).get("comment") or "")
    if message.get("subtype") == "file_share" and message.get("file"):
        return str((message["file"].get("initial_comment") or {}).get("comment") or "")
    return str(message.get("text") or "")
