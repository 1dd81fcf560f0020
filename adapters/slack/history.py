"""Reads a channel's past, threads included."""

from collections.abc import AsyncIterator
from datetime import datetime

from adapters.events import Place
from adapters.platform import AdapterError
from adapters.slack import messages
from adapters.slack.api import Api, Json, Refused

_LARGEST_PAGE = 999


async def sent_since(api: Api, channel: str, since: datetime) -> AsyncIterator[Json]:
    """What people sent, each message once."""
    seen: set[str] = set()
    async for message in _with_replies(api, channel, since):
        # A thread repeats its parent, and the channel repeats a reply that was "also sent" to it.
        if message["ts"] not in seen and _is_since(message["ts"], since) and not messages.why_not_human(message):
            seen.add(message["ts"])
            yield message


async def directly_in(api: Api, place: Place, since: datetime) -> AsyncIterator[Json]:
    """Every message in one thread, or else in a channel without its threads."""
    method, thread = ("conversations.replies", {"ts": place.thread}) if place.thread else ("conversations.history", {})
    async for page in api.pages(method, channel=place.channel, **thread, **_from(since)):
        for message in page["messages"]:
            if _is_since(message["ts"], since):
                yield message


def _from(since: datetime) -> Json:
    return {"oldest": f"{max(since.timestamp(), 0):.6f}", "inclusive": True}


async def _with_replies(api: Api, channel: str, since: datetime) -> AsyncIterator[Json]:
    start = _from(since)
    threads, some_are_hidden = [], False
    # Not only from `since`: a new reply shows nowhere but on its parent, however old that is.
    async for page in api.pages("conversations.history", channel=channel, limit=_LARGEST_PAGE):
        some_are_hidden |= bool(page.get("is_limited"))
        for message in page["messages"]:
            if _is_since(message.get("latest_reply"), since):
                threads.append(message["ts"])
            yield message
    for thread in threads:
        try:
            async for page in api.pages(
                "conversations.replies", channel=channel, ts=thread, limit=_LARGEST_PAGE, **start
            ):
                for message in page["messages"]:
                    yield message
        except Refused as refusal:
            if refusal.code != "thread_not_found":  # deleted meanwhile, so nothing is missing
                raise
    if some_are_hidden:
        async for page in api.pages("conversations.history", channel=channel, limit=_LARGEST_PAGE, **start):
            if page.get("is_limited"):
                raise AdapterError("The workspace's free plan hides messages that old. A paid plan shows them.")


def _is_since(timestamp: str | None, since: datetime) -> bool:
    return timestamp is not None and messages.time_of(timestamp) >= since
