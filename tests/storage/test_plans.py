"""What runs all day must not slow down as a term's rows pile up. SQLite counts its steps, so nothing is timed."""

import asyncio
import sqlite3
from contextlib import closing
from datetime import timedelta

from sqlalchemy import Engine, event

from adapters.events import Connected, Invocation
from tests.bot.test_batches import BO, TARIQ, jumble, open_course, said
from tests.support.lines import OTHERING

ROWS = 1000
FINISHED = {"scored": 1, "awaits_reply": 0, "state": "sent", "expires_at": "2999-01-01 00:00:00.000000"}


async def an_ordinary_day(course):
    bot, staff = course.bot, course.channel("staff")
    form = {"zone": "UTC", "day": "Monday", "hour": "09:00"}
    await bot.on_invocation(Invocation("save-reports", staff, TARIQ, is_admin=True, fields=form))
    await bot.on_event(Connected(staff.platform, frozenset([staff.space])))
    await bot.runner.drain()
    await bot.on_event(said(course, 0, BO, OTHERING))
    await bot.runner.drain()
    await asyncio.gather(*map(bot.on_event, jumble(course, 0)[:60]))
    bot.services.clock.now += timedelta(hours=1)
    for command in ("help", "pair", "me"):
        await course.ask(BO, course.channel("otters"), command)
    await course.ask(TARIQ, staff, "report", is_admin=True)


def add_other_courses_past(database, table):
    database.row_factory = sqlite3.Row
    model = dict(database.execute(f"SELECT * FROM {table}").fetchone())
    model |= {name: "2020-01-01 00:00:00.000000" for name in model if name.endswith("_at")}
    model |= {name: value for name, value in FINISHED.items() if name in model}
    own = [name for name in model if name.endswith("_id") or name in ("id", "key", "channel", "fingerprint")]
    rows = [list((model | dict.fromkeys(own, 10**6 + number)).values()) for number in range(ROWS)]
    database.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(model))})", rows)


def steps(database, query, values):
    taken = []
    database.set_progress_handler(lambda: taken.append(1), 1)
    database.execute(query, values).fetchall()
    return len(taken)


async def test_no_query_of_an_ordinary_day_walks_other_courses_rows(store, tools):
    course, queries = await open_course(store, tools), {}

    def note(_connection, _cursor, query, values, _context, _many):
        if query.startswith("SELECT"):
            queries[query] = values

    event.listen(Engine, "before_cursor_execute", note)
    try:
        await an_ordinary_day(course)
    finally:
        event.remove(Engine, "before_cursor_execute", note)

    with closing(sqlite3.connect(store.database.file)) as database:
        assert database.execute("SELECT built FROM reports").fetchall() == [(1,)]
        before = {query: steps(database, query, values) for query, values in queries.items()}
        for table in ("messages", "utterances", "outbox", "nudges", "nudge_causes", "pairings", "turns", "deletions"):
            add_other_courses_past(database, table)
        assert [
            query for query, values in queries.items() if steps(database, query, values) > before[query] + ROWS
        ] == []
