"""The real `deskmate run` process, against loopback servers."""

import asyncio
import json

import aiohttp
import pytest

from bot.clock import system_clock
from tests.support.campus import ADMIN, TA
from tests.support.command import deskmate, eventually, finish, start
from tests.support.discord_server import DiscordServer
from tests.support.sandbox import link_sandbox
from tests.support.slack_campus import SlackCampus
from tests.support.slack_server import APP_TOKEN, BOT_TOKEN, SlackServer


@pytest.fixture
async def slack_server():
    async with SlackServer(system_clock) as server:
        yield server


@pytest.fixture
async def discord_server():
    async with DiscordServer() as server:
        yield server


@pytest.fixture
def settings(slack_server, discord_server, model_server, tmp_path):
    link_sandbox(tmp_path / "home")
    slack = {"SLACK_BOT_TOKEN": BOT_TOKEN, "SLACK_APP_TOKEN": APP_TOKEN, "SLACK_API_URL": f"{slack_server.url}/api"}
    return slack | discord_server.settings | {"LLM_URL": f"{model_server.url}/v1"}


async def test_one_process_serves_both_platforms_and_stops_cleanly(
    slack_server, discord_server, settings, unused_tcp_port
):
    process = await start("run", **settings, LOG_FORMAT="json", HEALTH_PORT=unused_tcp_port)
    try:
        await asyncio.wait_for(asyncio.gather(slack_server.connected.wait(), discord_server.connected.wait()), 60)
        await discord_server.direct_message("hello")
        answer = await asyncio.wait_for(discord_server.posted.get(), 60)
        assert "/deskmate join" in answer["content"]
        assert answer["allowed_mentions"] == {"parse": []}
        assert discord_server.intents == 37377

        slack = SlackCampus(None, None, None)
        slack.server, slack.runs_jobs = slack_server, False
        slack.populate()
        await slack.with_staff_channel()
        await slack.command(ADMIN, "otters", "add-team")
        await slack.command(ADMIN, "staff", "add-staff", person=TA)
        await slack.schedule_distant_reports()
        [notice] = await eventually(lambda: slack.posts("otters"))
        await slack.press("Bo", notice, "Take part")
        await slack.say("Bo", "otters", "the parser is done")
        mention = await slack.say("Bo", "otters", "@Deskmate we need a private parser")
        await eventually(lambda: slack.posts("otters", thread=mention))
        await slack.command(TA, "staff", "report")
        digest, _files = await eventually(lambda: slack.posts("staff"), 2)
        assert "1 message in 1 team" in digest.text
        assert slack_server.refusals == []

        async with aiohttp.ClientSession(f"http://127.0.0.1:{unused_tcp_port}") as client:
            assert (await (await client.get("/health")).json())["connected"] == {"discord": True, "slack": True}
            assert "deskmate_model_seconds_count" in await (await client.get("/metrics")).text()
        assert "Another Deskmate is running on" in (await deskmate("run", **settings)).refusal
        assert "with this Discord token" in (await deskmate("run", **settings, HOME="another")).refusal
    finally:
        process.terminate()
        finished = await finish(process)
    assert finished.status == 0
    assert {json.loads(line)["level"] for line in finished.err.splitlines()} == {"INFO"}
    assert not any(secret in finished.err for secret in ("private parser", BOT_TOKEN, APP_TOKEN))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"DISCORD_TOKEN": "wrong"}, "Discord refused the token"),
        (
            {"DISCORD_TOKEN": "", "SLACK_BOT_TOKEN": "xoxb-wrong"},
            "Slack refused DESKMATE_SLACK_BOT_TOKEN (invalid_auth)",
        ),
        ({"DISCORD_TOKEN": "", "SLACK_APP_TOKEN": BOT_TOKEN}, "Slack refused DESKMATE_SLACK_APP_TOKEN"),
        ({"DATABASE_URL": "mysql://me:secret@127.0.0.1/db"}, "must name a SQLite file or a PostgreSQL database"),
        ({"DATABASE_URL": "sqlite:///absent/folder.db"}, "Cannot open the database absent/folder.db"),
    ],
)
async def test_a_wrong_setting_gets_one_line(settings, change, cause):
    assert cause in (await deskmate("run", **settings | change)).refusal


async def test_a_mistyped_gateway_gets_one_line(settings):
    settings["DISCORD_GATEWAY_URL"] += "-typo"
    assert "Cannot open Discord's gateway" in (await deskmate("run", **settings)).refusal


async def test_a_missing_intent_gets_one_line(discord_server, settings):
    discord_server.allows_message_content = False
    assert "Switch on Message Content Intent" in (await deskmate("run", **settings)).refusal


async def test_a_missing_scope_gets_one_line(slack_server, settings):
    slack_server.scopes -= {"im:write", "files:write"}
    assert "lacks these scopes: files:write, im:write" in (await deskmate("run", **settings)).refusal
