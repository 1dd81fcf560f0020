"""What another program can do to the bot's database."""

import asyncio
import sqlite3
from contextlib import asynccontextmanager, closing

import psycopg

from storage.postgresql import WRITERS_TURN
from tests.support.postgres import name_in


class Sqlite:
    url = None

    def __init__(self, home):
        self._file = home / "deskmate.db"

    @asynccontextmanager
    async def locked(self):
        with closing(sqlite3.connect(self._file, timeout=60, check_same_thread=False)) as connection:
            await asyncio.to_thread(connection.execute, "BEGIN IMMEDIATE")
            yield

    async def end_connections(self):
        """Returns how many there were. A file has none."""
        return 0


class Postgresql:
    def __init__(self, server, url):
        self._server, self.url = server, url

    @asynccontextmanager
    async def locked(self):
        connection = await psycopg.AsyncConnection.connect(self.url)
        try:
            await connection.execute(WRITERS_TURN)
            yield
        finally:
            await connection.close()

    async def end_connections(self):
        """Returns how many there were."""
        ending = f"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '{name_in(self.url)}'"
        return len(await asyncio.to_thread(self._server.execute, ending))
