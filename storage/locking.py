"""Keeps a database to one bot, or to one command that replaces or rewrites it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from storage.errors import StoreError


@contextmanager
def sole_use(lock_file: Path, refusal: str) -> Iterator[None]:
    """The system lets go of the lock when the process dies, so a crash leaves nothing to clean up."""
    lock_file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    try:
        held = FileLock(lock_file).acquire(blocking=False)
    except Timeout as error:
        raise StoreError(refusal) from error
    with held:
        yield
