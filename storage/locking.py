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


@contextmanager
def database_alone(home: Path, file: Path) -> Iterator[None]:
    home.mkdir(parents=True, exist_ok=True, mode=0o700)
    if not file.parent.is_dir():
        raise StoreError(f"Cannot open the database {file}: its folder does not exist. Check DESKMATE_DATABASE_URL.")
    with sole_use(Path(f"{file.resolve()}.lock"), f"Another Deskmate is running on {file}. Stop it first."):
        yield
