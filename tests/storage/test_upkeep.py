"""Backups, restoring and key rotation."""

import asyncio
import os
from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import text

from storage import backups, courses, gaps, health, rosters, rotation, students
from storage.databases import Use, database_at
from storage.encryption import Cipher
from storage.errors import StoreError
from storage.store import open_store
from storage.tables import Choice, ConsentMode, Context, Course, Gap, GapReason, HelpRequest, Message, Student, Team
from tests.support.command import deskmate
from tests.support.rows import rows

THEN = datetime(2027, 3, 10, tzinfo=UTC)
LATER = THEN + timedelta(days=1)
sqlite_only = pytest.mark.parametrize("database_url", [None])
USERS = ("ana", "bo", "cleo", "dan")


async def write(store, user, text):
    async with store.write() as session:
        student = await students.find(session, 1, user)
        said = {"external_id": text, "text": text, "words": 1, "sent_at": THEN, "expires_at": LATER}
        said |= {"backfilled": False, "context": Context.PLAIN, "is_question": False}
        session.add(Message(team_id=1, student_id=student.student_id, **said))


def url():
    return os.environ.get("DESKMATE_DATABASE_URL")


def database(home):
    return database_at(home, url())


def opening(home):
    return open_store(home, url(), durable=False)


async def back_up(home, file):
    await backups.back_up(home, database(home), file)


async def texts(home):
    async with opening(home) as store:
        return [message.text for message in await rows(store, Message)]


@pytest.fixture
async def home(tmp_path, database_url, monkeypatch):
    if database_url:
        monkeypatch.setenv("DESKMATE_DATABASE_URL", database_url)
    async with opening(tmp_path / "home") as store:
        async with store.write() as session:
            course = await courses.ensure(session, "slack", "T1", "Intro")
            session.add(Team(course_id=course.id, channel="C1", name="Otters", registered_at=THEN))
            for user in USERS:
                await students.opt_in(session, course.id, user, user.title(), Choice.WITH_TIPS, THEN)
        for user in USERS:
            await write(store, user, user)
    return tmp_path / "home"


async def restore(home, file):
    return await backups.restore(home, database(home), file, LATER)


async def test_the_commands_back_up_rotate_and_restore(home, tmp_path):
    assert (await deskmate("backup", "monday #1?.db")).status == 0
    assert (tmp_path / "monday #1?.db").stat().st_mode & 0o077 == 0
    assert (tmp_path / "monday #1?.db").read_bytes()[18] == 1  # SQLite's mark of a file with no write-ahead log
    assert "Encrypted 8 values" in (await deskmate("rotate-key")).out
    async with opening(home) as store:
        await write(store, "bo", "later")
    assert "kept, with 0 erasures" in (await deskmate("restore", "monday #1?.db")).out
    assert await texts(home) == list(USERS)
    [replaced] = home.glob("replaced-*")
    async with open_store(home, f"sqlite:///{replaced}/deskmate.db") as store:
        assert (await rows(store, Message))[-1].text == "later"


async def test_a_backup_taken_amid_writes_is_one_moment(home, tmp_path):
    async with opening(home) as store:
        await write(store, "bo", "0")
        copying = asyncio.create_task(back_up(home, tmp_path / "copy.db"))
        for number in range(1, 40):
            await write(store, "bo", str(number))
        await copying
    written = await texts(home)
    await restore(home, tmp_path / "copy.db")
    restored = await texts(home)
    assert len(restored) > len(USERS)
    assert restored == written[: len(restored)]


async def test_a_restore_undoes_no_choice(home, tmp_path):
    await back_up(home, tmp_path / "copy.db")
    async with opening(home) as store, store.write() as session:
        await students.opt_out(session, 1, "ana", LATER)
        await students.opt_out(session, 1, "bo", LATER)
        await students.opt_in(session, 1, "bo", "Bo", Choice.WITH_TIPS, LATER)
        await students.opt_in(session, 1, "cleo", "Cleo", Choice.WITHOUT_TIPS, LATER)
        await students.opt_in(session, 1, "eve", "Eve", Choice.WITH_TIPS, LATER)
    assert (await restore(home, tmp_path / "copy.db")).erased == 2
    assert await texts(home) == ["cleo", "dan"]
    async with opening(home) as store, store.read() as session:
        consents = [(await students.find(session, 1, user)).consent for user in (*USERS, "eve")]
        assert "Ana" not in await students.names(session, 1)
    assert [(each.choice, each.since) for each in consents] == [
        (Choice.OUT, LATER),
        (Choice.WITH_TIPS, LATER),
        (Choice.WITHOUT_TIPS, THEN),
        (Choice.WITH_TIPS, THEN),
        (Choice.WITH_TIPS, LATER),
    ]


async def test_a_restore_erases_the_roster_entry_of_a_student_who_linked_and_left_since(home, tmp_path):
    async with opening(home) as store:
        async with store.write() as session:
            session.add(Student(course_id=1, name="Eve Moss", email="eve@example.edu", roster_key="name=1"))
        await back_up(home, tmp_path / "copy.db")
        async with store.write() as session:
            await rosters.link(session, *await rosters.unlinked(session, 1), "eve", LATER)
            await students.opt_out(session, 1, "eve", LATER)
    await restore(home, tmp_path / "copy.db")
    async with opening(home) as store:
        assert [(each.name, each.email) for each in await rows(store, Student) if each.roster_key] == [(None, None)]


async def test_a_restore_keeps_a_pause_and_a_return_to_opt_in(home, tmp_path):
    async with opening(home) as store:
        async with store.write() as session:
            (await courses.get(session, 1)).consent_mode = ConsentMode.NOTICE
            await students.join_team(session, 1, [(await students.enrol(session, 1, "eve")).student_id], THEN)
        await write(store, "eve", "presumed")
        await back_up(home, tmp_path / "copy.db")
        async with store.write() as session:
            course = await courses.get(session, 1)
            course.consent_mode, course.paused = ConsentMode.OPT_IN, True
            gaps.add(session, 1, None, GapReason.PAUSED, LATER, None)
    await restore(home, tmp_path / "copy.db")
    assert await texts(home) == list(USERS)
    async with opening(home) as store:
        assert [(each.paused, each.consent_mode) for each in await rows(store, Course)] == [(True, "opt-in")]
        assert [(each.starts_at, each.ends_at) for each in await rows(store, Gap)] == [(LATER, None)]


@pytest.mark.parametrize("ruined", [False, True])
async def test_no_id_from_after_the_backup_is_given_out_again(home, tmp_path, ruined, monkeypatch, request):
    async def new_request():
        async with opening(home) as store, store.write() as session:
            session.add(request := HelpRequest(student_id=1, written_at=LATER))
        return request.id

    await back_up(home, tmp_path / "copy.db")
    lost = await new_request()
    if ruined and url():
        monkeypatch.setenv("DESKMATE_DATABASE_URL", request.getfixturevalue("postgres").new_database())
    elif ruined:
        (home / "deskmate.db").write_text("ruined" * 1000)
    await restore(home, tmp_path / "copy.db")
    assert await new_request() > lost


@sqlite_only
async def test_a_ruined_database_is_replaced_and_kept(home, tmp_path):
    await back_up(home, tmp_path / "copy.db")
    (home / "deskmate.db").write_text("ruined" * 1000)
    done = await restore(home, tmp_path / "copy.db")
    assert (done.erased, (done.replaced / "deskmate.db").read_text()[:6]) == (None, "ruined")
    assert await texts(home) == list(USERS)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda copy: copy.unlink(), "There is no file"),
        (lambda copy: copy.write_text(""), "no such table"),
        (lambda copy: copy.write_text("name,team\n" * 500), "not a database"),
        (lambda copy: copy.write_bytes(copy.read_bytes()[:50_000]), "malformed"),
    ],
)
async def test_a_bad_backup_changes_nothing(home, tmp_path, spoil, cause):
    await back_up(home, tmp_path / "copy.db")
    spoil(tmp_path / "copy.db")
    with pytest.raises(StoreError, match=cause):
        await restore(home, tmp_path / "copy.db")
    assert await texts(home) == list(USERS)
    assert list(home.glob("replaced-*")) == []


@sqlite_only
async def test_a_new_machine_needs_the_key(home, tmp_path):
    await back_up(home, tmp_path / "copy.db")
    with pytest.raises(StoreError, match="is missing"):
        await restore(tmp_path / "new", tmp_path / "copy.db")
    (tmp_path / "new" / "key").write_bytes((home / "key").read_bytes())
    assert await restore(tmp_path / "new", tmp_path / "copy.db") == backups.Restored(None, None)
    assert await texts(tmp_path / "new") == list(USERS)


async def test_a_backup_overwrites_nothing(home):
    with pytest.raises(StoreError, match="exists already"):
        await back_up(home, home / "key")
    assert await texts(home) == list(USERS)


async def test_a_database_in_use_is_neither_replaced_nor_rewritten(home, tmp_path):
    async with database(home).claim(Use.BOT):
        await back_up(home, tmp_path / "copy.db")
        for change in (restore(home, tmp_path / "copy.db"), rotation.rotate_key(home, database(home))):
            with pytest.raises(StoreError, match="Another Deskmate is running"):
                await change


async def test_after_rotation_the_old_key_opens_nothing_and_fingerprints_still_match(home, monkeypatch):
    monkeypatch.setattr(rotation, "_PAGE", 3)
    [old] = Cipher.read_all(home / "key")
    async with opening(home) as store, store.read() as session:
        sealed = (await session.scalars(text("select text from messages"))).all()
    await rotation.rotate_key(home, database(home))
    await rotation.rotate_key(home, database(home))
    assert not any(each in file.read_bytes() for file in home.iterdir() for each in sealed)
    assert (home / "key").stat().st_mode & 0o077 == 0

    newest, _, _ = (home / "key").read_bytes().split()
    (home / "key").write_bytes(old.line)
    with pytest.raises(StoreError, match="belongs to another database"):
        await texts(home)
    (home / "key").write_bytes(newest)
    assert await texts(home) == list(USERS)
    async with opening(home) as store:
        assert [each.name for each in await rows(store, Student)] == [user.title() for user in USERS]
        assert store.fingerprint("a roster id") == old.fingerprint("a roster id")
        assert await health.key_fits(store)


async def test_a_rotation_that_stops_midway_loses_nothing(home, monkeypatch):
    left, encrypt = iter(range(5)), Cipher.encrypt

    def failing(cipher, text):
        if next(left, None) is None:
            raise OSError("disk full")
        return encrypt(cipher, text)

    with monkeypatch.context() as patch:
        patch.setattr(Cipher, "encrypt", failing)
        with pytest.raises(OSError, match="disk full"):
            await rotation.rotate_key(home, database(home))
    assert await texts(home) == list(USERS)
    assert await rotation.rotate_key(home, database(home)) == 8
    assert await texts(home) == list(USERS)


async def test_a_rotation_passes_over_a_damaged_value(home):
    async with opening(home) as store, store.write() as session:
        await session.execute(text("update messages set text = substr(text, 1, 20) where id = 2"))
    assert await rotation.rotate_key(home, database(home)) == 7
    assert await texts(home) == ["ana", "", "cleo", "dan"]
