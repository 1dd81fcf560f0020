"""Posts cards, and says what became of one that failed."""

from collections.abc import Iterator
from contextlib import contextmanager

import aiohttp
from slack_sdk.errors import SlackApiError, SlackRequestError
from slack_sdk.web.async_client import AsyncWebClient

from adapters.cards import Card
from adapters.events import Place
from adapters.platform import Failure, Undelivered
from adapters.slack import messages, render
from adapters.slack.api import Json, code_of

_FAILURES = {
    "cannot_dm_bot": Failure.INBOX_CLOSED,
    "messages_tab_disabled": Failure.INBOX_CLOSED,
    "user_disabled": Failure.INBOX_CLOSED,
    "user_not_found": Failure.INBOX_CLOSED,
    "user_not_visible": Failure.INBOX_CLOSED,
    "ratelimited": Failure.BUSY,
    "rate_limited": Failure.BUSY,
    "service_unavailable": Failure.BUSY,
    "fatal_error": Failure.IN_DOUBT,
    "internal_error": Failure.IN_DOUBT,
    "request_timeout": Failure.IN_DOUBT,
}


async def send(client: AsyncWebClient, place: Place, card: Card, origin: Place | None = None, key: str = "") -> str:
    with as_undelivered():
        if card.files:
            uploaded = await client.files_upload_v2(
                channel=place.channel,
                thread_ts=place.thread,
                initial_comment=render.escaped_text(card),
                file_uploads=[{"filename": file.name, "file": file.content} for file in card.files],
            )
            return str(uploaded["files"][0]["id"])
        content = render.message_arguments(card, origin)
        if key:  # Slack has no idempotency key, but gives a block's id back in the history
            content["blocks"][0]["block_id"] = key
        sent = await client.chat_postMessage(
            channel=place.channel, thread_ts=place.thread, unfurl_links=False, unfurl_media=False, **content
        )
        return str(sent["ts"])


def id_if_shown(message: Json, card: Card, key: str) -> str | None:
    """The id that `send` would have given. An upload cannot be marked, so it is known by the names of its files."""
    if card.files:
        ids = {each.get("name"): each["id"] for each in message.get("files", ())}
        return ids[card.files[0].name] if ids.keys() == {file.name for file in card.files} else None
    return message["ts"] if any(block.get("block_id") == key for block in message.get("blocks", ())) else None


async def open_inbox(client: AsyncWebClient, space: str, user: str) -> Place:
    with as_undelivered():
        opened = await client.conversations_open(users=user)
    return messages.place_of(space, opened["channel"]["id"])


@contextmanager
def as_undelivered() -> Iterator[None]:
    try:
        yield
    except SlackApiError as error:
        raise Undelivered(_FAILURES.get(code_of(error), Failure.REFUSED), f"Slack: {code_of(error)}") from error
    except (aiohttp.ClientConnectorError, SlackRequestError) as error:
        raise Undelivered(Failure.BUSY, type(error).__name__) from error
    except (aiohttp.ClientError, OSError) as error:
        raise Undelivered(Failure.IN_DOUBT, type(error).__name__) from error
