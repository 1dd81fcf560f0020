import asyncio
import logging
import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import settings
from sqlalchemy import delete

from bot.partner.models.client import ServerModel
from bot.partner.sandbox.runner import Sandbox
from bot.partner.tools import Tools
from bot.partner.workbench import Workbench
from classifier.model import Classifier
from storage.store import open_store
from storage.tables import KeyCheck
from tests.support import postgres as postgres_support
from tests.support.discord_campus import DiscordCampus
from tests.support.model_server import ModelServer
from tests.support.sandbox import sandbox_folder
from tests.support.slack_campus import SlackCampus

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("seeded")

_SLOWEST = (
    *("classifier/test_training", "faults/", "bot/test_workers", "bot/test_run.", "bot/test_cli", "bot/test_study"),
    *("bot/test_embedded_model", "classifier/test_model", "bot/test_exercises", "bot/test_analyze", "scenarios/"),
    *("storage/", "bot/"),
)


def pytest_collection_modifyitems(items):
    """Slow files go first, so that no core is left to finish one alone."""

    def place(item):
        return [not item.nodeid.startswith(f"tests/{each}") for each in _SLOWEST]

    items.sort(key=place)


def pytest_addoption(parser):
    parser.addoption("--every-pairing", action="store_true", help="Run scenarios with each platform on each database.")


def pytest_generate_tests(metafunc):
    """Adapters and databases know nothing of each other, so two pairings meet all four in half the time."""
    chosen = any("campus" in mark.args[0] for mark in metafunc.definition.iter_markers("parametrize"))
    if "campus" not in metafunc.fixturenames or chosen:
        return
    pairings = ["discord-sqlite", "slack-postgresql"]
    if metafunc.config.getoption("every_pairing"):
        pairings += ["slack-sqlite", "discord-postgresql"]
    elif not postgres_support.programs():
        pairings += ["slack-sqlite"]
    metafunc.parametrize("campus", pairings, indirect=True)


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """No test sees the developer's tokens, .env or database."""
    for name in [name for name in os.environ if name.upper().startswith("DESKMATE_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("DESKMATE_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def logging_restored():
    """A test that sets up Deskmate's log would otherwise hide records from whichever tests came after it."""
    root = logging.getLogger()
    handlers, levels = root.handlers.copy(), {each: each.level for each in (root, logging.getLogger("bot"))}
    yield
    root.handlers = handlers
    for logger, level in levels.items():
        logger.setLevel(level)


@pytest.fixture(scope="session")
def classifier():
    return Classifier()


@pytest.fixture(scope="session")
def postgres():
    if not postgres_support.programs():
        pytest.skip(postgres_support.MISSING)
    with postgres_support.PostgresServer() as server:
        yield server


def migrated(home, url=None):
    """Tests copy such a database, since migrating takes longer than many of them do. It fits any key."""

    async def migrate():
        async with open_store(home, url, durable=False) as store, store.write() as session:
            await session.execute(delete(KeyCheck))

    with ThreadPoolExecutor(1) as thread:
        thread.submit(asyncio.run, migrate()).result()
    return url or home / "deskmate.db"


@pytest.fixture(scope="session")
def migrated_postgresql(postgres, tmp_path_factory):
    return migrated(tmp_path_factory.mktemp("template"), postgres.new_database())


@pytest.fixture(scope="session")
def migrated_sqlite(tmp_path_factory):
    return migrated(tmp_path_factory.mktemp("template"))


@pytest.fixture
def postgresql_url(postgres, migrated_postgresql):
    yield (url := postgres.new_database(like=migrated_postgresql))
    postgres.drop(url)


@pytest.fixture
def sqlite_url(migrated_sqlite, tmp_path):
    """None, as for a user who sets no URL."""
    (tmp_path / "home").mkdir(mode=0o700, exist_ok=True)
    shutil.copy(migrated_sqlite, tmp_path / "home")


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request):
    return request.getfixturevalue(f"{request.param}_url")


@pytest.fixture
async def store(tmp_path, sqlite_url):
    async with open_store(tmp_path / "home", durable=False) as opened:
        yield opened


@pytest.fixture
async def model_server():
    async with ModelServer() as server:
        yield server


@pytest.fixture
async def campus(request, tmp_path, classifier, model_server, caplog):
    platform, database = request.param.split("-")
    kind, url = {"discord": DiscordCampus, "slack": SlackCampus}[platform], request.getfixturevalue(f"{database}_url")
    async with kind(tmp_path / "home", classifier, model_server, url).open() as opened:
        yield await opened.with_staff_channel()
    assert [record.getMessage() for record in caplog.get_records("call") if record.levelname == "ERROR"] == []


@pytest.fixture
async def slack(tmp_path, classifier, model_server, sqlite_url):
    async with SlackCampus(tmp_path / "home", classifier, model_server).open() as opened:
        yield await opened.with_staff_channel()


@pytest.fixture
async def discord_campus(tmp_path, classifier, model_server, sqlite_url):
    async with DiscordCampus(tmp_path / "home", classifier, model_server).open() as opened:
        yield await opened.with_staff_channel()


@pytest.fixture
async def tools(model_server, classifier):
    model = ServerModel(f"{model_server.url}/v1", "test", None)
    tools = Tools(model, Workbench(Sandbox(sandbox_folder())), classifier)
    yield tools
    await tools.close()
