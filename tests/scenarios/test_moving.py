"""A course moves from SQLite to PostgreSQL in the middle of its term."""

import pytest

from storage import transfer
from storage.databases import database_at
from storage.errors import StoreError
from storage.tables import Message
from tests.support.command import deskmate
from tests.support.dump import dump
from tests.support.lines import OTHERING


async def test_every_row_is_copied_and_old_buttons_work(slack, postgres):
    await slack.set_up_course()
    await slack.say("Ana Ruiz", "otters", OTHERING)
    await slack.delete("Bo", await slack.say("Bo", "otters", "a typo"))
    await slack.wait(minutes=5)
    greeting = await slack.pair_with_deskmate("Bo", "palindrome")
    await slack.say("Bo", None, "where do we start?")
    before, url = await dump(slack.store), postgres.new_database()

    copied = await deskmate("copy-from-sqlite", DATABASE_URL=url)
    assert "Copied 1 course, 1 team and 1 message" in copied.out
    slack.database_url = url
    await slack.restart()
    after = await dump(slack.store)
    # Starting is a break in the connection, which these record.
    changing = dict.fromkeys(("heartbeats", "backlogs", "gaps"))
    assert after | changing == before | changing
    assert before.keys() >= {"nudges", "turns", "utterances", "outbox"}

    await slack.press("Bo", greeting, "Hint")
    assert (await slack.moves())[-1] == "hint"
    await slack.say("Cleo", "otters", "the parser is done")
    assert [each.id for each in await slack.rows(Message)] == [1, 3]
    with pytest.raises(StoreError, match="holds a course already"):
        await transfer.copy_from_sqlite(slack.home, slack.home / "deskmate.db", database_at(slack.home, url))
