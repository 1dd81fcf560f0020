"""Calls Slack's Web API, within its rate limits, and says in plain words why a call failed."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator
from typing import Any

import aiohttp
from slack_sdk.errors import SlackApiError
from slack_sdk.http_retry.builtin_async_handlers import AsyncRateLimitErrorRetryHandler
from slack_sdk.web.async_client import AsyncWebClient

from adapters.platform import AdapterError, Busy

Json = dict[str, Any]

NOT_IN_CHANNEL = "I am not in this channel. Type /invite @Deskmate there, then try again."
ADD_SCOPE = "Add it under OAuth & Permissions in the app's settings, and reinstall the app."
_NEW_TOKEN = "Copy the xoxb- token under OAuth & Permissions to DESKMATE_SLACK_BOT_TOKEN, and restart Deskmate."
_PAGE_SIZE = 200
_PASSING = frozenset(
    ("ratelimited", "rate_limited", "service_unavailable", "fatal_error", "internal_error", "request_timeout")
) | {"fetch_members_failed", "team_added_to_org"}
_EXPLANATIONS = {
    # To a bot that is not in it, a private channel does not exist.
    "channel_not_found": NOT_IN_CHANNEL,
    "not_in_channel": NOT_IN_CHANNEL,
    "is_archived": "This channel is archived. Unarchive it, or use another.",
    "restricted_action": "The workspace's settings forbid it. An owner can let members create private channels "
    "and remove people from them, under the workspace's permissions.",
    "ura_max_channels": "That person is a single-channel guest. Make them a multi-channel guest or a member.",
    "account_inactive": f"The app was removed from the workspace. Install it again. {_NEW_TOKEN}",
    "token_revoked": f"Slack has revoked my token. {_NEW_TOKEN}",
    "invalid_auth": f"Slack does not accept my token. {_NEW_TOKEN}",
}


class Refused(AdapterError):
    def __init__(self, code: str, message: str, needed: str = "") -> None:
        super().__init__(message)
        self.code, self.needed = code, needed


class Api:
    def __init__(self, token: str, url: str | None) -> None:
        self.client = AsyncWebClient(
            token,
            base_url=url or AsyncWebClient.BASE_URL,
            # Waits out Retry-After. Not the default handlers: they repeat a post whose answer was lost.
            retry_handlers=[AsyncRateLimitErrorRetryHandler(max_retry_count=2)],
        )
        self.scopes: frozenset[str] | None = None
        """As of the latest answer. Unknown behind a proxy that drops the header."""
        self._turns: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    def lacks(self, scope: str) -> bool:
        return self.scopes is not None and scope not in self.scopes

    def require(self, scope: str) -> None:
        if self.lacks(scope):
            raise _lacking(scope)

    async def call(self, method: str, **arguments: Any) -> Json:
        """Raises `Refused` or `Busy`."""
        try:
            response = await self.client.api_call(method, params=arguments)
        except SlackApiError as error:
            raise _explained(method, error) from error
        except (aiohttp.ClientError, OSError) as error:
            raise Busy(f"Cannot connect to Slack ({type(error).__name__}). Try again in a minute.") from error
        headers = {name.lower(): value for name, value in response.headers.items()}
        if "x-oauth-scopes" in headers and "token" not in arguments:
            self.scopes = frozenset(scope.strip() for scope in headers["x-oauth-scopes"].split(","))
        return dict(response.data)  # type: ignore[arg-type]

    async def call_in_turn(self, method: str, **arguments: Any) -> Json:
        """For work in bulk. Slack limits each method apart, so while one call waits out a limit, the rest do too."""
        async with self._turns[method]:
            return await self.call(method, **arguments)

    async def pages(self, method: str, **arguments: Any) -> AsyncIterator[Json]:
        """A short or empty page is not the last: only an empty cursor says so."""
        arguments = {"limit": _PAGE_SIZE, **arguments}
        while True:
            page = await self.call_in_turn(method, **arguments)
            yield page
            if not (cursor := page.get("response_metadata", {}).get("next_cursor")):
                return
            arguments["cursor"] = cursor

    async def listed(self, method: str, key: str, **arguments: Any) -> list[Any]:
        return [each async for page in self.pages(method, **arguments) for each in page[key]]


def code_of(error: SlackApiError) -> str:
    data = getattr(error.response, "data", None)
    return str(data.get("error") or "internal_error") if isinstance(data, dict) else "internal_error"


def _explained(method: str, error: SlackApiError) -> AdapterError:
    code = code_of(error)
    if code in _PASSING:
        return Busy(f"Slack is busy or out of order ({code}). Try again in a minute.")
    if code == "missing_scope":
        return _lacking(str(error.response["needed"]))
    return Refused(code, _EXPLANATIONS.get(code, f"Slack refused {method} ({code}). Run deskmate doctor."))


def _lacking(scope: str) -> Refused:
    return Refused("missing_scope", f"The Slack app lacks the scope {scope}. {ADD_SCOPE}", scope)
