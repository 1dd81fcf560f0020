import asyncio
import sqlite3
from contextlib import closing

from sqlalchemy import text

from storage.sqlite_driver import ROWS_AHEAD

COUNTING = text("WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n LIMIT :count) SELECT i FROM n")


async def test_every_row_comes_once_however_it_is_fetched(store):
    async with store.read() as session:
        for count in (0, 1, ROWS_AHEAD - 1, ROWS_AHEAD, ROWS_AHEAD + 1, 3 * ROWS_AHEAD):
            expected, values = list(range(count)), {"count": count}
            assert list(await session.scalars(COUNTING, values)) == expected
            assert [each async for each in await session.stream_scalars(COUNTING, values)] == expected
            for size in (1, 100, ROWS_AHEAD, 1000):
                pages = (await session.stream_scalars(COUNTING, values)).partitions(size)
                assert [each async for page in pages for each in page] == expected


async def test_a_cancelled_query_leaves_the_file_unlocked(store):
    began = asyncio.Event()

    async def write():
        async with store.write() as session:
            await session.execute(text("DELETE FROM key_checks"))
            began.set()
            await session.execute(COUNTING, {"count": 10**6})

    writing = asyncio.create_task(write())
    await began.wait()
    writing.cancel()
    await asyncio.wait([writing])
    assert writing.cancelled()
    with closing(sqlite3.connect(store.database.file)) as other:
        other.execute("BEGIN IMMEDIATE")
        assert other.execute("SELECT count(*) FROM key_checks").fetchone() == (1,)
