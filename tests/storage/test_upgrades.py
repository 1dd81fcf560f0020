"""A database that any released schema wrote opens whole."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from adapters.cards import Card
from bot.course.roster import codes
from storage import rosters
from storage.store import NEWEST_SCHEMA, open_store
from storage.tables import Outgoing
from tests.storage.make_fixture import FIXTURES, head_schema, record_of
from tests.support.rows import rows


def test_the_head_schema_has_a_fixture():
    assert head_schema() == NEWEST_SCHEMA, "A migration's file name starts with its revision."
    assert (FIXTURES / f"{head_schema()}.zip").exists(), "Run: python -m tests.storage.make_fixture"


@pytest.mark.parametrize("archive", sorted(FIXTURES.glob("*.zip")), ids=lambda archive: archive.stem)
async def test_every_value_is_there_after_migration(archive, tmp_path):
    def query(statement):
        with closing(sqlite3.connect(tmp_path / "deskmate.db")) as database:
            return database.execute(statement).fetchall()

    shutil.unpack_archive(archive, tmp_path)
    written = json.loads(archive.with_suffix(".json").read_text())
    assert query("select version_num from alembic_version") == [(archive.stem,)]
    last_ids = query("select name, seq from sqlite_sequence")

    async with open_store(tmp_path) as store:
        found = await record_of(store)
        for table, by_id in written.items():
            columns = next(iter(by_id.values()))
            assert {key: {each: row[each] for each in columns} for key, row in found[table].items()} == by_id, table

        owed = [Card.from_json(each.card) for each in await rows(store, Outgoing) if each.card]
        assert any("your turn to drive" in card.plain_text for card in owed)
        [mailed] = written["link_codes"].values()
        async with store.read() as session:
            entry = await rosters.with_code(session, "slack", None, codes.fingerprint(store, mailed["code"]))
        assert entry.name == "Finn Lund"

    assert query("select version_num from alembic_version") == [(head_schema(),)]
    assert query("pragma foreign_key_check") == []
    # An old button must not come to mean a new row.
    assert set(query("select name, seq from sqlite_sequence")) >= set(last_ids)
