"""Encrypts all stored text again, under a new key."""

import os
from pathlib import Path
from typing import Any

from sqlalchemy import Column, LargeBinary, bindparam, select, type_coerce, update

from storage.base import Row
from storage.databases import Database, Use
from storage.encryption import Cipher, EncryptedText, write_keys
from storage.errors import StoreError
from storage.store import Session, open_database
from storage.tables import KeyCheck

_PAGE = 2000


async def rotate_key(home: Path, database: Database) -> int:
    """Returns how many values were encrypted again. The key file gains the new key first, so a crash loses nothing."""
    key_file, draft = home / "key", home / "key.new"
    if not await database.exists():
        raise StoreError(f"There is no database at {database.name}. Use the bot's settings here.")
    columns = [
        each for table in Row.metadata.tables.values() for each in table.c if isinstance(each.type, EncryptedText)
    ]
    async with database.claim(Use.UPKEEP), open_database(home, database) as store:
        new = store.cipher.successor()
        draft.unlink(missing_ok=True)
        write_keys(draft, [new, *Cipher.read_all(key_file)])
        draft.replace(key_file)
        _make_durable(home)
        async with store.write() as session:
            counts = [await _encrypt_again(session, column, store.cipher, new) for column in columns]
            await session.execute(update(KeyCheck).values(fingerprint=new.check))
        await store.scrub()
    return sum(counts)


def _make_durable(folder: Path) -> None:
    """Were the power to fail, the database must not have the new key while the folder has only the old."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


async def _encrypt_again(session: Session, column: Column[Any], old: Cipher, new: Cipher) -> int:
    row_id, count, last = column.table.c.id, 0, 0
    query = select(row_id, type_coerce(column, LargeBinary)).where(column.is_not(None)).order_by(row_id).limit(_PAGE)
    change = (
        update(column.table).where(row_id == bindparam("row")).values({column: bindparam("sealed", type_=LargeBinary)})
    )
    while page := (await session.execute(query.where(row_id > last))).all():
        # A damaged value stays as it is.
        opened = [(each, text) for each, sealed in page if (text := old.decrypt(sealed)) is not None]
        if opened:
            await session.execute(change, [{"row": each, "sealed": new.encrypt(text)} for each, text in opened])
        count, last = count + len(opened), page[-1][0]
    return count
