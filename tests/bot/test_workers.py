"""The real `deskmate run` and `deskmate worker` processes, on a real PostgreSQL."""

import asyncio
from collections import Counter
from contextlib import AsyncExitStack

import pytest

from bot.clock import system_clock
from bot.workers import WorkFailed, workers_on
from storage import rotation
from storage.databases import Use, database_at
from storage.errors import StoreError
from storage.store import open_store
from storage.tables import Delivery, Message, Outgoing, Turn
from tests.support.campus import ADMIN, TA
from tests.support.command import deskmate, eventually, finish, start
from tests.support.rows import rows
from tests.support.sandbox import link_sandbox
from tests.support.slack_campus import SlackCampus
from tests.support.slack_server import APP_TOKEN, BOT_TOKEN, SlackServer

STUDENTS = [f"Student {letter}" for letter in "ABCDEFGHIJKL"]
WORKERS = ("first", "second", "third")


async def logs(process, words):
    async with asyncio.timeout(120):
        while words not in (line := (await process.stderr.readline()).decode()):
            assert line, f"it ended before it logged {words!r}"


@pytest.fixture
async def slack():
    async with SlackServer(system_clock) as server:
        campus = SlackCampus(None, None, None)
        campus.server, campus.runs_jobs = server, False
        campus.populate()
        for name in STUDENTS:
            campus.users[name] = server.add_user(name)
        yield await campus.with_staff_channel()


@pytest.fixture
async def processes(slack, model_server, postgresql_url, tmp_path):
    """By name. The model's server knows them by it too, as their key."""
    link_sandbox(tmp_path / "home")
    shared = {"DATABASE_URL": postgresql_url, "LLM_URL": f"{model_server.url}/v1", "LLM_TIMEOUT": 120}
    tokens = {"SLACK_BOT_TOKEN": BOT_TOKEN, "SLACK_APP_TOKEN": APP_TOKEN, "SLACK_API_URL": slack.api_url}
    started = {name: await start("worker", **shared, LLM_KEY=f"{name}-key") for name in WORKERS}
    started["bot"] = await start("run", **shared, **tokens, LLM_KEY="bot-key")
    try:
        for process in started.values():
            await logs(process, "The partner is ready")
        yield started
    finally:
        for process in started.values():
            if process.returncode is None:
                process.kill()
                await process.communicate()


async def test_with_one_of_three_workers_killed_every_job_is_done_and_every_card_sent_once(
    slack, processes, model_server, postgres, postgresql_url, tmp_path
):
    await slack.command(ADMIN, "otters", "add-team")
    await slack.command(ADMIN, "staff", "add-staff", person=TA)
    await slack.schedule_distant_reports()
    [notice] = await eventually(lambda: slack.posts("otters"))
    for name in STUDENTS:
        await slack.press(name, notice, "Take part")

    model_server.released.clear()
    for name in STUDENTS:
        await slack.say(name, None, "what is a dict?")
        await slack.say(name, "otters", "the parser is done")

    async def requests():
        return model_server.keys

    holders = Counter(key.split()[1].removesuffix("-key") for key in await eventually(requests, len(STUDENTS)))
    victim = max(WORKERS, key=holders.__getitem__)
    assert holders[victim]
    processes[victim].kill()
    await processes.pop(victim).communicate()
    model_server.released.set()
    for name in STUDENTS:
        await eventually(lambda name=name: slack.inbox(name))

    await asyncio.to_thread(postgres.end_connections, postgresql_url)
    for name in STUDENTS:
        await slack.say(name, None, "are you a bot?")
    await slack.command(TA, "staff", "report")
    digest, _files = await eventually(lambda: slack.posts("staff"), 2)
    assert f"{len(STUDENTS)} messages in 1 team" in digest.text
    for name in STUDENTS:
        await eventually(lambda name=name: slack.inbox(name), 2)

    for process in processes.values():
        process.terminate()
    assert [(await finish(process)).status for process in processes.values()] == [0, 0, 0]
    assert [len(await slack.inbox(name)) for name in STUDENTS] == [2] * len(STUDENTS)
    assert [len(await slack.posts(channel)) for channel in ("otters", "staff")] == [1, 2]
    async with open_store(tmp_path / "home", postgresql_url) as store:
        assert [each.scored for each in await rows(store, Message)] == [True] * len(STUDENTS)
        assert {each.state for each in await rows(store, Outgoing)} == {Delivery.SENT}
        turns = await rows(store, Turn)
    for pairing_id in {turn.pairing_id for turn in turns}:
        assert [turn.move for turn in turns if turn.pairing_id == pairing_id] == [None, "explain", None, "say_ai"]


async def test_work_on_one_key_never_overlaps_and_a_failure_reaches_whoever_asked(postgresql_url, tmp_path):
    under_way, overlaps, done = set(), [], []

    async def work(key, number):
        overlaps.append(key in under_way)
        under_way.add(key)
        await asyncio.sleep(0.05)
        under_way.remove(key)
        done.append(1 / number)

    async with AsyncExitStack() as stack:
        for _ in range(2):
            workers = await stack.enter_async_context(workers_on(database_at(tmp_path, postgresql_url)))
            have_done = workers.share("work", work, at_once=4)
            working = asyncio.create_task(workers.work())
            stack.push_async_callback(asyncio.wait, [working])
            stack.callback(working.cancel)
        await asyncio.gather(*(have_done(key, 1) for key in (1, 1, 2, 1, 2)))
        assert (len(done), any(overlaps)) == (5, False)
        with pytest.raises(WorkFailed):
            await have_done(1, 0)
        await have_done(1, 2)
        assert done[-1] == 0.5


@pytest.mark.parametrize(
    ("first", "refused"),
    [(Use.BOT, {Use.BOT, Use.UPKEEP}), (Use.WORKER, {Use.UPKEEP}), (Use.UPKEEP, set(Use))],
)
async def test_who_may_share_a_database(postgresql_url, tmp_path, first, refused):
    database, met = database_at(tmp_path, postgresql_url), set()
    async with database.claim(first):
        for second in Use:
            try:
                async with database.claim(second):
                    pass
            except StoreError:
                met.add(second)
    assert met == refused


async def test_a_worker_that_was_cut_off_during_a_rotation_stops(postgres, postgresql_url, tmp_path):
    database = database_at(tmp_path, postgresql_url)
    async with database.claim(Use.WORKER) as keep, open_store(tmp_path, postgresql_url) as store:
        postgres.end_connections(postgresql_url)
        await rotation.rotate_key(tmp_path, database)
        with pytest.raises(StoreError, match="has changed"):
            await asyncio.wait_for(keep(store.cipher.check), 60)


async def test_a_worker_refuses_sqlite_and_a_wrong_password_in_one_line(postgresql_url):
    assert "Workers need PostgreSQL" in (await deskmate("worker")).refusal
    refusal = (await deskmate("worker", DATABASE_URL=postgresql_url.replace("test-password", "hunter2"))).refusal
    assert "password authentication failed" in refusal
    assert "hunter2" not in refusal
