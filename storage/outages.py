"""Waits out a database that is locked or out of reach."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from typing import ParamSpec, TypeVar

from sqlalchemy import exc

OUTAGES = (exc.OperationalError, exc.InterfaceError, exc.TimeoutError)
"""The fault is not in what was being stored."""
_PATIENCE_SECONDS = 60
_RETRY_SECONDS = 0.5
_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")
_log = logging.getLogger(__name__)


def patiently(write: Callable[_Arguments, Awaitable[_Result]]) -> Callable[_Arguments, Awaitable[_Result]]:
    """`write` must be safe to repeat. Calls share their patience, so a long outage fails each of them at once."""
    out_since: float | None = None

    async def writing(*arguments: _Arguments.args, **named: _Arguments.kwargs) -> _Result:
        nonlocal out_since
        while True:
            try:
                result = await write(*arguments, **named)
            except OUTAGES:
                if out_since is None:
                    _log.warning("The database is locked or out of reach. Waiting for it.")
                    out_since = time.monotonic()
                if time.monotonic() - out_since >= _PATIENCE_SECONDS:
                    raise
                await asyncio.sleep(_RETRY_SECONDS)
            else:
                out_since = None
                return result

    return writing
