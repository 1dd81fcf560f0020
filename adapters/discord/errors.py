"""discord.py's failures in neutral terms."""

from collections.abc import Iterator
from contextlib import contextmanager

import aiohttp
import discord

from adapters.platform import AdapterError, Busy, Failure, Undelivered

BAD_TOKEN = "Discord refused the token."
RESET_TOKEN = "Reset it in the developer portal, under Bot, and put the new one in DESKMATE_DISCORD_TOKEN."
NO_CONTENT = "Discord will not let the bot read messages."
ALLOW_CONTENT = "Switch on Message Content Intent in the developer portal, under Bot."
CHECK_NETWORK = "Check the network, the token and DESKMATE_DISCORD_API_URL."
_INBOX_CLOSED_CODES = (50007, 50278)
_OPENED_TOO_FAST_CODE = 40003


@contextmanager
def as_undelivered() -> Iterator[None]:
    try:
        yield
    except discord.HTTPException as error:
        if error.code in _INBOX_CLOSED_CODES:
            failure = Failure.INBOX_CLOSED
        elif error.status == 429 or error.code == _OPENED_TOO_FAST_CODE:
            failure = Failure.BUSY
        else:
            failure = Failure.IN_DOUBT if error.status >= 500 else Failure.REFUSED
        raise Undelivered(failure, _codes(error)) from error
    except (aiohttp.ClientError, OSError) as error:
        failure = Failure.BUSY if isinstance(error, aiohttp.ClientConnectorError) else Failure.IN_DOUBT
        raise Undelivered(failure, type(error).__name__) from error


@contextmanager
def trying_to(task: str, remedy: str = "Run /deskmate doctor to see what I lack.") -> Iterator[None]:
    """Turns a refusal into `AdapterError`, and an outage into `Busy`."""
    try:
        yield
    except discord.HTTPException as error:
        if error.status == 429 or error.status >= 500:
            raise Busy(f"Discord is too busy to let me {task} ({_codes(error)}). Try again in a minute.") from error
        if error.status == 401:
            raise AdapterError(f"{BAD_TOKEN} {RESET_TOKEN}") from error
        raise AdapterError(f"Discord would not let me {task} ({_codes(error)}). {remedy}") from error
    except (aiohttp.ClientError, OSError) as error:
        raise Busy(f"I could not reach Discord to {task}. Try again in a minute.") from error


@contextmanager
def while_connecting() -> Iterator[None]:
    try:
        yield
    except discord.LoginFailure as error:
        raise AdapterError(f"{BAD_TOKEN} {RESET_TOKEN}") from error
    except discord.PrivilegedIntentsRequired as error:
        raise AdapterError(f"{NO_CONTENT} {ALLOW_CONTENT}") from error
    except (discord.DiscordException, aiohttp.ClientError, OSError) as error:
        raise AdapterError(f"Cannot connect to Discord ({error}). {CHECK_NETWORK}") from error


def _codes(error: discord.HTTPException) -> str:
    return f"Discord error {error.code}, HTTP {error.status}"
