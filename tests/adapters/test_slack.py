"""What only Slack does, and that the loopback Slack is as strict as the scenarios rely on."""

import asyncio
import json

import jsonschema
import pytest
from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient

from adapters.platform import AdapterError
from adapters.slack import connection
from adapters.slack.connection import MANIFEST
from storage.tables import Message, Outgoing
from tests.support.campus import ADMIN, TA
from tests.support.command import shared
from tests.support.lines import OTHERING
from tests.support.slack_server import APP_TOKEN, BOT_TOKEN

SECTION = {"type": "section", "text": {"type": "mrkdwn", "text": "hi"}}


def test_the_manifest_passes_slacks_schema():
    schema = json.loads(shared("specs/slack-manifest/manifest.schema.1.0.0.json").read_text())
    jsonschema.validate(json.loads(MANIFEST.read_text()), schema)


@pytest.mark.parametrize(
    ("change", "error"),
    [
        ({"token": "xoxb-wrong"}, "invalid_auth"),
        ({"token": APP_TOKEN}, "not_allowed_token_type"),
        ({"scope": "chat:write"}, "missing_scope"),
        ({"channel": "C404"}, "channel_not_found"),
        ({"public_without_bot": True}, "not_in_channel"),
        ({"text": "x" * 4001}, "msg_too_long"),
        ({"blocks": [SECTION] * 51}, "invalid_blocks"),
        ({"blocks": [{"type": "section", "text": {"type": "mrkdwn", "text": "x" * 3001}}]}, "invalid_blocks"),
    ],
)
async def test_the_loopback_server_refuses_what_slack_refuses(slack, change, error):
    change = dict(change)
    slack.server.scopes.discard(change.pop("scope", None))
    channel = slack.server.add_conversation("public", "channel", has_bot=not change.pop("public_without_bot", False))
    client = AsyncWebClient(change.pop("token", BOT_TOKEN), base_url=f"{slack.server.url}/api/")
    with pytest.raises(SlackApiError, match=error):
        await client.chat_postMessage(**{"channel": channel.id, "text": "hi", "blocks": [SECTION]} | change)


async def test_a_command_is_read_as_typed(slack):
    assert "/deskmate pair" in (await slack.command("Bo", "general", "")).text
    assert "no command called “dance”" in (await slack.command("Bo", "general", "dance")).text
    assert "team R&D <1>" in (await slack.command(ADMIN, "otters", " Add-Team ", name="R&D <1>")).text
    assert "Mention one person" in (await slack.command(ADMIN, "otters", "add-staff", who="tariq")).text
    assert "not in a thread or a direct message" in (await slack.command(ADMIN, None, "add-team")).text


async def test_an_admin_who_lost_the_role_cannot_send_an_open_form(slack):
    form = await slack.command(ADMIN, "staff", "reports")
    slack.server.users[slack.users[ADMIN]]["is_admin"] = False
    assert "That is for admins" in (await slack.submit(ADMIN, form, form.form)).text


async def test_the_digest_stands_alone_where_uploads_are_refused(slack, caplog):
    await slack.set_up_course()
    slack.server.scopes.discard("files:write")
    await slack.command(TA, "staff", "report")
    [digest] = await slack.posts("staff")
    assert "Team report" in digest.text
    assert "missing_scope" in caplog.text


async def test_a_rate_limited_nudge_waits_and_one_whose_answer_was_lost_is_not_repeated(slack):
    await slack.set_up_course()
    for student, faults in (("Bo", ["ratelimited"] * 3), ("Cleo", ["lose_answer"])):
        await slack.say(student, "otters", OTHERING)
        slack.server.faults["chat.postMessage"] += faults
        await slack.wait(minutes=1)
        await slack.wait(minutes=1)
        assert len(await slack.inbox(student)) == 1
    assert [(row.state, row.attempts) for row in (await slack.rows(Outgoing))[1:]] == [("sent", 2), ("failed", 1)]


async def test_a_failed_look_up_loses_no_message(slack):
    await slack.set_up_course()
    slack.server.faults["users.info"].append("internal_error")
    await slack.say("Bo", "otters", "still here")
    assert [message.text for message in await slack.rows(Message)] == ["still here"]


async def test_it_reconnects_when_a_sockets_address_has_expired(slack, monkeypatch):
    monkeypatch.setattr(connection, "_WATCH_SECONDS", 0.05)
    platform = slack.bot.services.platforms["slack"]
    platform._socket.client.ping_interval = 0.2
    watching = asyncio.create_task(platform.stay_connected())
    slack.server.faults["socket"].append("expired")
    await slack.server.ask_to_reconnect()
    await asyncio.wait_for(slack.server.connected.wait(), 20)
    watching.cancel()
    assert "/deskmate pair" in (await slack.command("Bo", "general", "help")).text


async def test_a_socket_that_will_not_open_at_start_is_refused_quietly(slack, monkeypatch, caplog):
    monkeypatch.setattr(connection, "_CONNECT_SECONDS", 0.3)
    slack.server.faults["socket"].append("blocked")
    with pytest.raises(AdapterError, match="allows WebSockets"):
        await slack.restart()
    assert caplog.text == ""
