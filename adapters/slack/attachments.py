"""The files and snippets on a live Slack message."""

from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import Any

import aiohttp
from slack_sdk.web.async_client import AsyncWebClient
from yarl import URL

from adapters import downloads
from adapters.events import Attachment

_FILE_HOST = "https://files.slack.com"
_SUFFIXES = {"python": "py", "text": "txt", "javascript": "js", "markdown": "md"}


def of_message(message: Mapping[str, Any]) -> tuple[Attachment, ...]:
    return tuple(of_file(file) for file in message.get("files") or () if file.get("mode") != "tombstone")


def of_file(file: Mapping[str, Any]) -> Attachment:
    name = str(file.get("name") or file.get("title") or "file")
    # A snippet is often just "Untitled", with its language given apart.
    if file.get("mode") == "snippet" and (language := file.get("filetype")) and not PurePosixPath(name).suffix:
        name += f".{_SUFFIXES.get(language, language)}"
    # Whoever shares an external file chooses its address.
    address = None if file.get("is_external") else file.get("url_private_download") or file.get("url_private")
    return Attachment(name, int(file.get("size") or 0), str(address or ""))


async def download(client: AsyncWebClient, attachment: Attachment, limit: int) -> bytes:
    if not may_see_token(attachment.address, client.base_url):
        raise downloads.unreadable(
            attachment, "it is kept outside this Slack workspace", "Upload the file itself, or paste its text."
        )

    def refuse_sign_in_page(response: aiohttp.ClientResponse) -> None:
        # Slack turns a token away with a redirect or a page, not an error. Somebody's own page comes as a download.
        is_page = response.content_type == "text/html" and "Content-Disposition" not in response.headers
        if response.status in (302, 401) or (response.status == 200 and is_page):
            raise downloads.unreadable(
                attachment,
                "Slack asked me to sign in",
                "Paste its text instead, and ask the course staff to check that the app has the files:read scope.",
            )

    return await downloads.fetch(attachment, limit, token=client.token, proxy=client.proxy, inspect=refuse_sign_in_page)


def may_see_token(address: str, api_url: str) -> bool:
    try:
        return _origin(address) in (_origin(_FILE_HOST), _origin(api_url))
    except ValueError:
        return False


def _origin(address: str) -> tuple[str, str | None, int | None]:
    url = URL(address)
    return url.scheme, url.host, url.port
