"""Fetches an attachment within a size and a time. Every refusal is a line for whoever posted it."""

from collections.abc import Callable

import aiohttp

from adapters.cards import shorten
from adapters.events import Attachment
from adapters.platform import AdapterError

_SECONDS = 20
_MAX_NAME = 60
_GONE = (403, 404, 410)


async def fetch(
    attachment: Attachment,
    limit: int,
    *,
    token: str | None = None,
    proxy: str | None = None,
    inspect: Callable[[aiohttp.ClientResponse], None] | None = None,
) -> bytes:
    """Follows no redirect, so a token goes to the attachment's address and nowhere else."""
    _require_within(limit, attachment.size, attachment)
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    try:
        async with (
            aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=_SECONDS)) as session,
            session.get(attachment.address, headers=headers, proxy=proxy, allow_redirects=False) as response,
        ):
            if inspect:
                inspect(response)
            return await _read(response, attachment, limit)
    # Not chained: aiohttp's errors quote the address, and on Discord that alone opens the file.
    except TimeoutError:
        raise unreadable(attachment, "the download took too long", "Send it again in a moment.") from None
    except (aiohttp.ClientError, OSError, ValueError):
        raise unreadable(attachment, "the connection failed", "Send it again in a moment.") from None


def unreadable(attachment: Attachment, cause: str, remedy: str) -> AdapterError:
    name = shorten(" ".join(attachment.name.split()), _MAX_NAME)
    return AdapterError(f"I can't read “{name}”: {cause}. {remedy}")


async def _read(response: aiohttp.ClientResponse, attachment: Attachment, limit: int) -> bytes:
    if response.status in _GONE:
        raise unreadable(attachment, "it was deleted, or its link has expired", "Upload it again.")
    if response.status != 200:
        raise unreadable(attachment, f"the file server answered HTTP {response.status}", "Send it again in a moment.")
    content = bytearray()
    # The size that came with the message is no promise: a Slack snippet can be edited afterwards.
    async for piece in response.content.iter_any():
        content += piece
        _require_within(limit, len(content), attachment)
    return bytes(content)


def _require_within(limit: int, size: int, attachment: Attachment) -> None:
    if size > limit:
        raise unreadable(attachment, f"it is larger than my limit of {limit:,} bytes", "Send a smaller file.")
