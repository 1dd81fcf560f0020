"""The real `deskmate setup` and `deskmate doctor`, against loopback servers."""

import asyncio
import json
import os
import re
import sqlite3
from contextlib import asynccontextmanager, closing
from datetime import timedelta
from pathlib import Path
from unittest.mock import patch

import pytest
from typer.testing import CliRunner

from adapters.discord.first_run import invite_url
from adapters.slack.first_run import manifest
from bot import env_file
from bot.cli.doctor import report
from bot.cli.main import app
from bot.clock import system_clock
from bot.doctor.installation import examine
from bot.doctor.results import Result
from bot.errors import Refusal
from bot.partner.sandbox import cache
from bot.settings import examine_settings
from storage import courses, reading
from storage.store import open_store
from tests.support.command import DESKMATE, ROOT, deskmate
from tests.support.discord_server import TOKEN
from tests.support.keys import pinned
from tests.support.sandbox import link_sandbox
from tests.support.slack_server import APP_TOKEN, BOT_TOKEN, SlackServer

ENV = Path(".env")


@pytest.fixture
def configure(monkeypatch, model_server):
    """No address is left at its default."""

    def put(**settings):
        for name, value in settings.items():
            monkeypatch.setenv(f"DESKMATE_{name}", str(value))

    nowhere = f"{model_server.url}/nothing"
    put(LLM_URL=f"{model_server.url}/v1", SLACK_API_URL=nowhere, DISCORD_API_URL=nowhere, SANDBOX="false")
    return put


class Terminal:
    def __init__(self, descriptor):
        self._descriptor, self._read, self.screen = descriptor, 0, ""

    async def see(self, text):
        async with asyncio.timeout(60):
            while text not in self.screen[self._read :]:
                try:
                    self.screen += os.read(self._descriptor, 65536).decode()
                except BlockingIOError:
                    await asyncio.sleep(0.02)
        self._read = self.screen.index(text, self._read) + len(text)

    async def answer(self, prompt, typed):
        await self.see(prompt)
        await self.see(": ")
        os.write(self._descriptor, f"{typed}\n".encode())


@asynccontextmanager
async def setup_in_terminal(status=0):
    ours, theirs = pytest.importorskip("pty").openpty()
    os.set_blocking(ours, False)
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    process = await asyncio.create_subprocess_exec(DESKMATE, "setup", start_new_session=True, **streams)
    try:
        yield Terminal(ours)
        assert await asyncio.wait_for(process.wait(), 60) == status
    finally:
        if process.returncode is None:
            process.kill()
        os.close(ours)
        os.close(theirs)


async def test_an_admin_is_led_through_both_platforms_past_a_faulty_file(discord_campus, configure):
    ENV.write_text("# ours\nOTHER=café\nDESKMATE_DISCORD_TOKEN: old\nDESKMATE_LLM_TIMEOUT=soon\n", encoding="utf-16")
    async with SlackServer(system_clock) as slack:
        configure(DISCORD_API_URL=discord_campus.api_url, SLACK_API_URL=f"{slack.url}/api/")
        async with setup_in_terminal(status=1) as terminal:
            await terminal.see("DESKMATE_LLM_TIMEOUT is not valid")
            await terminal.answer("Discord, Slack or both", "Both")
            await terminal.answer("Paste the Discord token", "123456789012345678")
            await terminal.see("the application's id")
            await terminal.answer("Paste the Discord token", "a.wrong.token")
            await terminal.see("Discord refused the token")
            with discord_campus.lacking("Message Content Intent"):
                await terminal.answer("Paste the Discord token", f' "Bot {TOKEN}" ')
                await terminal.see("Remedy: Switch on Message Content Intent")
            await terminal.answer("Check again?", "")
            await terminal.see("The bot is in Intro to Programming")
            await terminal.see("https://discord.com/oauth2/authorize")
            await terminal.see("https://api.slack.com/apps?new_app=1")
            await terminal.answer("Paste the Slack bot token", APP_TOKEN)
            await terminal.see("does not start with xoxb-")
            await terminal.answer("Paste the Slack bot token", BOT_TOKEN)
            await terminal.answer("Paste the Slack app token", "xapp-wrong")
            await terminal.see("Slack refused")
            await terminal.answer("Paste the Slack app token", "\x04")
            await terminal.see("Setup was stopped")
        assert not any(token in terminal.screen for token in (TOKEN, BOT_TOKEN, APP_TOKEN, "Traceback"))

        async with setup_in_terminal() as terminal:
            await terminal.answer("Discord, Slack or both", "slack")
            await terminal.answer("Your Slack bot token works. Keep it?", "")
            await terminal.answer("Paste the Slack app token", f"DESKMATE_SLACK_APP_TOKEN={APP_TOKEN}")
            await terminal.see("deskmate run")
        assert not slack.connected.is_set()
    assert ENV.read_text(encoding="utf-8").splitlines() == [
        *("# ours", "OTHER=café", f"DESKMATE_DISCORD_TOKEN={TOKEN}", "DESKMATE_LLM_TIMEOUT=soon"),
        *(f"DESKMATE_SLACK_BOT_TOKEN={BOT_TOKEN}", f"DESKMATE_SLACK_APP_TOKEN={APP_TOKEN}"),
    ]
    assert not env_file.open_to_others(ENV)


@pytest.mark.parametrize(
    "before",
    [
        b"",
        b"A=1",
        b"\xef\xbb\xbfDESKMATE_DISCORD_TOKEN=old\r\nA=1\r\n",
        b"export deskmate_discord_token = 'old'\nDESKMATE_DISCORD_TOKEN=older\n",
        b'# caf\xe9\nDESKMATE_DISCORD_TOKEN="unclosed\n',
        (ROOT / ".env.example").read_bytes(),
    ],
)
def test_a_token_is_saved_once_into_a_file_as_people_leave_it(before):
    ENV.write_bytes(before)
    env_file.save({"DESKMATE_DISCORD_TOKEN": "new"})
    once = ENV.read_bytes()
    env_file.save({"DESKMATE_DISCORD_TOKEN": "new"})
    settings, faults = examine_settings()
    assert (settings.discord_token.get_secret_value(), faults, ENV.read_bytes()) == ("new", [], once)
    assert b"old\n" not in once and (b"A=1" in before) == (b"A=1" in once)
    assert list(Path().glob(".env*")) == [ENV]


def test_a_failed_save_leaves_the_old_file_and_no_copy_and_a_folder_is_named():
    ENV.write_text("A=1")
    with patch.object(Path, "replace", side_effect=OSError), pytest.raises(OSError):
        env_file.save({"DESKMATE_DISCORD_TOKEN": "new"})
    assert (list(Path().glob(".env*")), ENV.read_text()) == ([ENV], "A=1")
    ENV.unlink()
    ENV.mkdir()
    with pytest.raises(Refusal, match="is a folder"):
        env_file.save({})


def typed(line):
    with patch("bot.logs.configure"):  # it would take the log away from pytest
        return CliRunner().invoke(app, line)


def test_without_a_terminal_setup_prints_the_manifest_or_the_invitation():
    ENV.write_text("not a setting")
    assert json.loads(typed("setup --manifest").stdout) == manifest()
    assert typed("setup --invite 123").stdout == f"{invite_url('123')}\n"
    assert "id is a number" in str(typed("setup --invite Deskmate").exception)
    assert "use --manifest for Slack" in str(typed("setup").exception)


async def checks():
    found = [result async for _, results in examine() for result in results]
    assert all(result.detail and result.remedy for result in found if result.status != "ok")
    return found


def faults(found):
    return {result.subject: f"{result.detail} {result.remedy}" for result in found if result.status != "ok"}


def dump(home):
    with closing(sqlite3.connect(home / "deskmate.db")) as database:
        return list(database.iterdump())


async def test_the_doctor_passes_a_sound_course_beside_the_running_bot_and_changes_nothing(discord_campus, configure):
    campus = discord_campus
    await campus.set_up_course()
    configure(DISCORD_TOKEN=TOKEN, DISCORD_API_URL=campus.api_url)
    async with campus.store.write() as session:
        await reading.beat(session, "discord", system_clock() - timedelta(minutes=5))
    assert "It has not run since" in faults(await checks())["Running bot"]
    async with campus.store.write() as session:  # the campus has a clock of its own
        await reading.beat(session, "discord", system_clock())
    before = dump(campus.home)
    finished = await deskmate("doctor", "--json")
    told = pinned("doctor", finished.out)
    assert (finished.status, finished.err, told["ok"]) == (0, "", True)
    assert {check["status"] for check in told["checks"]} == {"ok"}
    subjects = {check["subject"] for check in told["checks"]}
    assert subjects > {"Database", "Key", "Classifier", "Chat model", "Team channels", "Report channel's readers"}
    assert dump(campus.home) == before
    assert "/deskmate" in (await campus.command("Bo", "otters", "help")).text


async def test_many_faults_at_once_are_all_told(slack, configure, tmp_path, capsys):
    await slack.set_up_course()
    await slack.shut_bot_out("otters")
    async with slack.store.write() as session:
        (await courses.get(session, 1)).report_channel = slack.channels["general"].id
        await courses.ensure(session, "slack", "T404", "Last year")
        await reading.beat(session, "slack", system_clock())
        await reading.note_spaces(session, "slack", {(await courses.get(session, 1)).space}, slack.now())
    ENV.write_text("DESKMATE_LLM_MODLE=x\nDESKMATE_DISCORD_GATEWAY_URL=nonsense\n")
    ENV.chmod(0o644)
    configure(SLACK_BOT_TOKEN=BOT_TOKEN, SLACK_APP_TOKEN=APP_TOKEN, SLACK_API_URL=f"{slack.server.url}/api/")
    configure(CLASSIFIER=tmp_path)
    slack.model_server.status = 401
    with slack.lacking("im:write"):
        assert not await report(as_json=False)
    told = capsys.readouterr().out
    for cause in (
        *("Did you mean DESKMATE_LLM_MODEL?", "DESKMATE_DISCORD_GATEWAY_URL is not valid", "chmod 600 .env"),
        *("Cannot load the classifier", "HTTP 401", "lacks im:write", "/invite @Deskmate", "students included"),
        *("No token that works reaches it", "will be deleted on 17 Mar"),
    ):
        assert told.count(cause) == 1
    assert len(re.findall(r"^  (failed|warning) ", told, re.MULTILINE)) == told.count("Remedy: ") == 10
    assert BOT_TOKEN not in told
    await slack.say("Bo", "general", "@Deskmate are you still there?")
    assert await slack.posts("general")


async def test_before_the_first_run_nothing_is_made_or_fetched(configure, tmp_path):
    configure(LLM_URL="", SANDBOX="true")
    found = faults(await checks())
    assert set(found) == {"Tokens", "Database", "Sandbox", "Chat model"}
    assert "not downloaded yet" in found["Chat model"]
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("key", None, "key is missing"),
        ("key", b"short", "key is damaged"),
        ("key", b"A" * 43 + b"=", "belongs to another database"),
        ("deskmate.db", b"not a database" * 100, "home/deskmate.db (file is not a database)"),
    ],
)
async def test_a_lost_or_damaged_file_is_named(configure, tmp_path, file, content, cause):
    async with open_store(tmp_path / "home", durable=False):
        path = tmp_path / "home" / file
    path.write_bytes(content) if content else path.unlink()
    assert cause in faults(await checks())["Database and key"]
    assert (path.read_bytes() if path.exists() else None) == content


async def test_a_damaged_sandbox_or_model_is_reported_and_left_as_it_is(configure, tmp_path):
    built, model = cache.file_in(tmp_path / "home" / "sandbox"), tmp_path / "model.gguf"
    built.parent.mkdir(parents=True)
    for file in (built, model):
        file.write_bytes(b"damaged")
    configure(LLM_URL="", LLM_MODEL=model, SANDBOX="true")
    found = faults(await checks())
    assert "Cannot start the sandbox" in found["Sandbox"] and "not a GGUF model" in found["Chat model"]
    assert built.read_bytes() == b"damaged"


async def test_a_built_sandbox_is_run(configure, tools, tmp_path):
    await tools.workbench.prepare()
    link_sandbox(tmp_path / "home")
    configure(SANDBOX="true")
    assert Result("Sandbox") in await checks()


async def test_a_bot_that_is_in_no_server_gets_its_invitation(discord_campus, configure):
    await discord_campus.remove_bot()
    configure(DISCORD_TOKEN=TOKEN, DISCORD_API_URL=discord_campus.api_url)
    assert "Invite it: https://discord.com/oauth2/authorize?" in faults(await checks())["Invitation"]
