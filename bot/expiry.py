"""The job that deletes old text."""

from collections.abc import Sequence
from datetime import timedelta

from bot.services import Services
from storage import expiry

LOOK_EVERY = timedelta(minutes=10)
# Waiting until something is this overdue makes one sweep an hour, not one for each message.
_LEEWAY = timedelta(hours=1) - LOOK_EVERY


async def due(services: Services) -> Sequence[int]:
    overdue = services.clock() - _LEEWAY
    async with services.store.read() as session:
        return [0] if await expiry.anything_expired(session, overdue) else []


async def sweep(services: Services, _key: int) -> None:
    now = services.clock()
    async with services.store.write() as session:
        await expiry.expire(session, now)
    await services.store.scrub()
