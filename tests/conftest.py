import os

import pytest
from hypothesis import settings

from bot.partner.models.client import ServerModel
from bot.partner.sandbox.runner import Sandbox
from bot.partner.tools import Tools
from bot.partner.workbench import Workbench
from classifier.model import Classifier
from storage.store import open_store
from tests.support.discord_campus import DiscordCampus
from tests.support.model_server import ModelServer
from tests.support.sandbox import sandbox_folder
from tests.support.slack_campus import SlackCampus

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """No test sees the developer's tokens, .env or database."""
    for name in [name for name in os.environ if name.upper().startswith("DESKMATE_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("DESKMATE_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def classifier():
    return Classifier()


@pytest.fixture
async def store(tmp_path):
    async with open_store(tmp_path / "home", durable=False) as opened:
        yield opened


@pytest.fixture
async def model_server():
    async with ModelServer() as server:
        yield server


@pytest.fixture(params=[DiscordCampus, SlackCampus], ids=["discord", "slack"])
async def campus(request, tmp_path, classifier, model_server, caplog):
    async with request.param(tmp_path / "home", classifier, model_server).open() as opened:
        yield await opened.with_staff_channel()
    assert [record.getMessage() for record in caplog.get_records("call") if record.levelname == "ERROR"] == []


@pytest.fixture
async def slack(tmp_path, classifier, model_server):
    async with SlackCampus(tmp_path / "home", classifier, model_server).open() as opened:
        yield await opened.with_staff_channel()


@pytest.fixture
async def discord_campus(tmp_path, classifier, model_server):
    async with DiscordCampus(tmp_path / "home", classifier, model_server).open() as opened:
        yield await opened.with_staff_channel()


@pytest.fixture
async def tools(model_server, classifier):
    model = ServerModel(f"{model_server.url}/v1", "test", None)
    tools = Tools(model, Workbench(Sandbox(sandbox_folder())), classifier)
    yield tools
    await tools.close()
