import asyncio
import sqlite3
from contextlib import closing
from datetime import UTC, datetime

import pytest
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import String, column, create_engine, table, text

from storage import courses, pairings, students
from storage.base import PlainText, Row
from storage.encryption import CIPHER_OF, Cipher
from storage.errors import StoreError
from storage.store import open_store
from storage.tables import Course, Outgoing, Pairing, Student, Turn
from storage.upgrading import migrations
from tests.support.dump import IN_EXPORT, NOT_IN_EXPORT
from tests.support.rows import rows

IMPERSONAL = {"courses", "deletions", "exercises", "key_checks", "model_use", "reports", "staff", "teams"}
IMPERSONAL |= {"changes", "duties", "gaps", "prompts", "heartbeats", "backlogs", "absences"}
IMPERSONAL |= {"roster_watches", "chores"}
IMPERSONAL |= {"ratings", "staff_notes"}
PLAIN_COLUMNS = {
    *("platform", "space", "channel", "thread", "user", "external_id", "message_id", "key", "fingerprint", "wording"),
    *("time_zone", "report_channel", "report_day", "choice", "context", "label", "kind", "model_version"),
    *("move", "worded_by", "state", "failure", "courses.name", "exercises.name", "teams.name"),
    *("nudges", "breaks", "consent_mode", "reason", "roster_key"),
}


async def add_student(store, name):
    async with store.write() as session:
        session.add(Student(course_id=(await courses.ensure(session, "slack", "T1", "Intro")).id, name=name))


@pytest.fixture
def opening(tmp_path, database_url):
    return lambda: open_store(tmp_path / "home", database_url, durable=False)


@pytest.fixture
async def store(opening):
    async with opening() as opened:
        yield opened


async def test_the_migrations_build_exactly_the_tables(store):
    async with store.read() as session:
        connection = await session.connection()
        assert (
            await connection.run_sync(lambda it: compare_metadata(MigrationContext.configure(it), Row.metadata)) == []
        )


async def test_a_database_of_the_first_schema_opens_whole(tmp_path):
    now, cipher = datetime(2027, 3, 10, tzinfo=UTC), Cipher.create(tmp_path / "key")
    course = {"platform": "slack", "space": "T1", "name": "Intro", "time_zone": "UTC", "report_day": "Friday"}
    turn = {"pairing_id": 1, "student_id": 1, "said_at": now, "awaits_reply": False}
    card = {"key": "turn:2", "course_id": 1, "turn_id": 2, "card": "{}", "state": "pending", "attempts": 0}
    written = [
        ("key_checks", {"fingerprint": cipher.fingerprint("")}),
        ("courses", course | {"report_hour": 9}),
        ("students", {"course_id": 1, "name": "Zoë"}),
        ("pairings", {"student_id": 1, "channel": "D1", "task": "Sum.", "starter": "x = 1", "last_turn_at": now}),
        ("turns", turn | {"text": "hello"}),
        ("turns", turn | {"text": "Hi.", "move": "ask_idea", "reply_to_id": 1}),
        ("outbox", card | {"not_before": now, "give_up_at": now}),
    ]
    engine = create_engine(f"sqlite:///{tmp_path}/deskmate.db")
    CIPHER_OF[engine.dialect] = cipher
    with engine.begin() as connection:
        command.upgrade(migrations(connection), "0001")
        for name, values in written:
            columns = [column(each, Row.metadata.tables[name].c[each].type) for each in values]
            connection.execute(table(name, *columns).insert().values(values))
    engine.dispose()

    async with open_store(tmp_path) as store:
        assert [(each.name, each.contacts) for each in await rows(store, Course)] == [("Intro", None)]
        assert [each.name for each in await rows(store, Student)] == ["Zoë"]
        assert [(each.task, each.starter, each.tests) for each in await rows(store, Pairing)] == [
            ("Sum.", "x = 1", None)
        ]
        turns = [(each.text, each.overheard, each.code, each.said_at) for each in await rows(store, Turn)]
        assert turns == [("hello", False, None, now), ("Hi.", False, None, now)]
        assert [each.turn_id for each in await rows(store, Outgoing)] == [2]
        async with store.write() as session:
            await session.execute(text("delete from students"))
        assert await rows(store, Turn) == await rows(store, Outgoing) == []


def going_with(owner):
    def owned(table):
        owners = {key.column.table for key in table.foreign_keys if key.ondelete == "CASCADE"} - {table}
        return table.name == owner or any(map(owned, owners))

    return {table.name for table in Row.metadata.tables.values() if owned(table)}


def test_every_personal_table_goes_with_its_student_and_is_in_their_export():
    assert Row.metadata.tables.keys() - going_with("students") == IMPERSONAL
    assert going_with("students") | {"model_use"} == IN_EXPORT.keys() | NOT_IN_EXPORT.keys()


def test_every_table_goes_with_its_course():
    assert Row.metadata.tables.keys() - going_with("courses") == {"deletions", "heartbeats", "key_checks"}


@pytest.mark.parametrize("owner", ["students", "teams", "messages"])
def test_no_row_points_at_something_deleted(owner):
    links = [key for table in Row.metadata.tables.values() for key in table.foreign_keys]
    kept = {str(key.parent) for key in links if key.column.table.name == owner and key.ondelete != "CASCADE"}
    assert kept <= {"model_use.student_id", "nudge_causes.message_id"}
    columns = [table.c.get(f"{owner[:-1]}_id") for table in Row.metadata.tables.values()]
    assert {str(each) for each in columns if each is not None and not each.foreign_keys} <= {"outbox.message_id"}


def test_a_new_text_column_is_encrypted_or_listed_as_plain():
    plain = [
        each for table in Row.metadata.tables.values() for each in table.c if isinstance(each.type, String | PlainText)
    ]
    assert [str(each) for each in plain if not {each.name, str(each)} & PLAIN_COLUMNS] == []


async def test_the_key_is_private_and_opens_the_text_again(opening, tmp_path):
    async with opening() as store:
        await add_student(store, "Zoë 王")
    assert (tmp_path / "home" / "key").stat().st_mode & 0o077 == 0
    async with opening() as store:
        assert [student.name for student in await rows(store, Student)] == ["Zoë 王"]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda key: key.unlink(), "is missing"),
        (lambda key: key.write_text("hello"), "is damaged"),
        (lambda key: (key.unlink(), Cipher.create(key)), "belongs to another database"),
    ],
)
async def test_without_its_key_a_database_is_refused_and_left_whole(opening, tmp_path, spoil, cause):
    async with opening() as store:
        await add_student(store, "Bo")
    key = tmp_path / "home" / "key"
    original = key.read_bytes()
    spoil(key)
    with pytest.raises(StoreError, match=cause):
        async with opening():
            pass
    key.write_bytes(original)
    async with opening() as store:
        assert [student.name for student in await rows(store, Student)] == ["Bo"]


async def test_a_database_from_a_newer_release_is_refused(store, opening):
    async with store.write() as session:
        await session.execute(text("update alembic_version set version_num = '9999'"))
    with pytest.raises(StoreError, match="newer Deskmate"):
        async with opening():
            pass


async def test_concurrent_writers_lose_no_update(store, opening):
    await add_student(store, "Bo")

    async def increment(through):
        async with through.write() as session:
            (await courses.get(session, 1)).report_hour += 1

    async with opening() as another:
        await asyncio.gather(*(increment(through) for _ in range(50) for through in (store, another)))
    assert (await rows(store, Course))[0].report_hour == 109


async def test_a_reader_sees_one_moment(store):
    await add_student(store, "Bo")
    async with store.read() as session:
        before = await students.names(session, 1)
        await add_student(store, "Cleo")
        assert await students.names(session, 1) == before == ["Bo"]


async def test_any_name_and_any_number_from_a_button_can_be_stored_and_looked_for(store):
    async with store.write() as session:
        await courses.ensure(session, "slack", "T\0", "Intro\0 王")
    async with store.read() as session:
        assert (await courses.find(session, "slack", "T\0")).name == "Intro\ufffd 王"
        assert await pairings.find(session, 10**18 - 1) is None


async def test_a_damaged_text_is_read_as_empty_and_fails_no_query(store, caplog):
    for name in ("Ana", "Bo", "Cleo"):
        await add_student(store, name)
    async with store.write() as session:
        await session.execute(text("update students set name = substr(name, 1, 20) where id = 1"))
        await session.execute(text("update students set name = substr(name, 1, 3) where id = 2"))
    assert [student.name for student in await rows(store, Student)] == ["", "", "Cleo"]
    assert "damaged" in caplog.text


@pytest.mark.parametrize("database_url", [None])
async def test_scrubbing_leaves_no_trace_of_a_deleted_row(store, tmp_path):
    def on_disk():
        return b"".join(file.read_bytes() for file in (tmp_path / "home").iterdir())

    await add_student(store, "Bo")
    with closing(sqlite3.connect(tmp_path / "home" / "deskmate.db")) as database:
        [(sealed,)] = database.execute("select name from students")
    assert sealed in on_disk()
    async with store.write() as session:
        await session.execute(text("delete from courses"))
    await store.scrub()
    assert sealed not in on_disk()
