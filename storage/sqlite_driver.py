"""aiosqlite, with one visit to a connection's thread for each query.

Left alone it makes four: to open a cursor, execute, fetch and close. Each waits for a turn of the event loop,
and together they cost more than the query.
"""

import sqlite3
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

import aiosqlite

ROWS_AHEAD = 256


class Connection(aiosqlite.Connection):
    def __init__(self, file: Path) -> None:
        super().__init__(partial(sqlite3.connect, file, check_same_thread=False), ROWS_AHEAD)
        self._thread.daemon = True

    def cursor(self) -> "_Cursor":  # type: ignore[override]
        return _Cursor(self, self._conn.cursor())


class _Cursor(aiosqlite.Cursor):
    def __init__(self, connection: Connection, cursor: sqlite3.Cursor) -> None:
        super().__init__(connection, cursor)
        self._ahead: list[Any] = []
        self._is_spent = False

    async def execute(self, sql: str, parameters: Any = None) -> "_Cursor":
        def first_rows() -> list[Any]:
            return self._cursor.execute(sql, parameters or ()).fetchmany(ROWS_AHEAD)

        self._is_spent = False
        self._ahead = await self._execute(first_rows)  # type: ignore[no-untyped-call]
        self._is_spent = len(self._ahead) < ROWS_AHEAD
        return self

    async def fetchone(self) -> Any:
        return next(iter(await self.fetchmany(1)), None)

    async def fetchmany(self, size: int | None = None) -> Iterable[Any]:
        size = size or self.arraysize
        rows, self._ahead = self._ahead[:size], self._ahead[size:]
        return rows if self._is_spent or len(rows) == size else [*rows, *await super().fetchmany(size - len(rows))]

    async def fetchall(self) -> Iterable[Any]:
        rows, self._ahead = self._ahead, []
        return rows if self._is_spent else [*rows, *await super().fetchall()]

    async def close(self) -> None:
        if not self._is_spent:  # a statement that has run to its end holds no lock
            await super().close()
