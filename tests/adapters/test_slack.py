"""What only Slack does, and that the loopback Slack is as strict as the scenarios rely on."""

import asyncio
from dataclasses import replace

import aiohttp
import pytest
from aiohttp import web
from slack_sdk.web.async_client import AsyncWebClient

from adapters.cards import Part, card
from adapters.events import Attachment
from adapters.platform import AdapterError
from adapters.slack import attachments, connection, reactions, render
from storage.tables import Message, Outgoing
from tests.adapters.test_discord import CODE, DIFF, hear, overhear, platform_of
from tests.support.campus import ADMIN, TA
from tests.support.lines import OTHERING
from tests.support.loopback import Loopback
from tests.support.slack_server import APP_TOKEN, BOT_TOKEN


async def test_a_command_is_read_as_typed(slack):
    assert "/deskmate pair" in (await slack.command("Bo", "general", "")).text
    assert "no command called “dance”" in (await slack.command("Bo", "general", "dance")).text
    assert "team R&D <1>" in (await slack.command(ADMIN, "otters", " Add-Team ", name="R&D <1>")).text
    assert "Mention one person" in (await slack.command(ADMIN, "otters", "add-staff", who="tariq")).text
    assert "not in a thread or a direct message" in (await slack.command(ADMIN, None, "add-team")).text


async def test_an_admin_who_lost_the_role_cannot_send_an_open_form(slack):
    await slack.with_staff_channel()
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


async def test_a_mention_keeps_the_bots_name_when_no_look_up_works(slack):
    await slack.set_up_course()
    slack.server.faults["users.info"] += ["internal_error"] * 2
    await slack.say("Bo", "otters", "@Deskmate are you there?")
    assert [message.text for message in await slack.rows(Message)] == ["@Deskmate are you there?"]


async def test_it_reconnects_when_a_sockets_address_has_expired(slack, monkeypatch):
    monkeypatch.setattr(connection, "_WATCH_SECONDS", 0.05)
    platform = slack.bot.services.platforms["slack"]
    platform._socket.client.ping_interval = 2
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


def test_a_diff_is_preformatted():
    [block] = render.message_arguments(card(Part("diff", DIFF)))["blocks"]
    assert block["elements"] == [{"type": "rich_text_preformatted", "elements": [{"type": "text", "text": DIFF}]}]


async def share(slack, *files):
    heard = overhear(slack)
    message = {"subtype": "file_share", "ts": slack.server.new_ts(), "user": slack.users["Bo"], "files": files}
    await slack.server.message_event(slack.channels["otters"], **message)
    await slack.settle()
    return heard[0].attachments


async def test_a_snippet_is_an_attachment_named_for_its_language(slack):
    untitled, named, withheld = await share(
        slack,
        slack.server.add_file("Untitled", CODE, mode="snippet", filetype="python"),
        slack.server.add_file("Main.java", b"", mode="snippet", filetype="text"),
        {"id": "F0", "mode": "tombstone"},
        {"id": "F1", "mode": "file_access", "file_access": "check_file_info"},
    )
    assert (untitled.name, named.name) == ("Untitled.py", "Main.java")
    assert await platform_of(slack).download(untitled, 100) == CODE
    with pytest.raises(AdapterError, match="outside this Slack workspace"):
        await platform_of(slack).download(withheld, 100)


async def test_the_loopback_server_gives_a_file_only_for_the_token(slack):
    address = slack.server.add_file("mean.py", CODE)["url_private_download"]
    async with aiohttp.ClientSession() as session:
        for token, served in ((BOT_TOKEN, True), (APP_TOKEN, False), ("", False)):
            response = await session.get(address, headers={"Authorization": f"Bearer {token}"})
            assert (await response.read() == CODE) is served


async def test_a_sign_in_page_is_not_taken_for_the_file(slack):
    [attachment] = (await hear(slack, files={"mean.py": CODE})).attachments
    slack.server.scopes.discard("files:read")
    for address in (attachment.address, f"{slack.server.url}/signin"):
        with pytest.raises(AdapterError, match=r"sign in.*files:read"):
            await platform_of(slack).download(replace(attachment, address=address), 100)


def recording_host(requests, answer):
    async def serve(request):
        requests.append(request)
        return answer

    host = Loopback()
    host.app.router.add_get("/file", serve)
    return host


async def test_the_token_goes_to_no_other_host(slack):
    requests = []
    async with recording_host(requests, web.Response(body=CODE)) as foreign:
        shared_files = await share(
            slack,
            slack.server.add_file("a.py", CODE, url_private_download=f"{foreign.url}/file"),
            slack.server.add_file("b.py", CODE, mode="external", is_external=True),
        )
        assert len(shared_files) == 2
        for attachment in shared_files:
            with pytest.raises(AdapterError, match="outside this Slack workspace"):
                await platform_of(slack).download(attachment, 100)
    assert requests == slack.server.downloads == []


@pytest.mark.parametrize("status", [302, 307])
async def test_the_token_follows_no_redirect(status):
    at_home, abroad = [], []
    async with recording_host(abroad, web.Response(body=CODE)) as foreign:
        redirect = web.Response(status=status, headers={"Location": f"{foreign.url}/file"})
        async with recording_host(at_home, redirect) as home:
            client = AsyncWebClient(BOT_TOKEN, base_url=f"{home.url}/api/")
            with pytest.raises(AdapterError):
                await attachments.download(client, Attachment("mean.py", 1, f"{home.url}/file"), 100)
    assert [request.headers["Authorization"] for request in at_home] == [f"Bearer {BOT_TOKEN}"]
    assert abroad == []


@pytest.mark.parametrize(
    ("address", "trusted"),
    [
        ("https://files.slack.com/files-pri/T1-F1/download/mean.py", True),
        ("https://proxy.example/files-pri/T1-F1/mean.py", True),
        ("http://files.slack.com/mean.py", False),
        ("https://files.slack.com:8443/mean.py", False),
        ("https://files.slack.com.other.example/mean.py", False),
        ("https://files.slack.com@other.example/mean.py", False),
        ("https://[broken", False),
        ("", False),
    ],
)
def test_which_addresses_may_see_the_token(address, trusted):
    assert attachments.may_see_token(address, "https://proxy.example/api/") is trusted


@pytest.fixture
def patient(monkeypatch):
    """However busy the machine, a reaction is waited for."""
    monkeypatch.setattr(reactions, "_MOMENT_SECONDS", 20)


async def test_typing_is_a_reaction_that_goes_even_if_the_reply_fails(slack, patient):
    message = await hear(slack)
    async with platform_of(slack).typing(message.place):
        assert slack.typing_shown == 0
    with pytest.raises(ZeroDivisionError):
        async with platform_of(slack).typing(message.place, message.id):
            assert slack.server.reactions == {(message.place.channel, message.id, "writing_hand")}
            raise ZeroDivisionError
    assert slack.server.reactions == set()
    assert slack.server.refusals == []


@pytest.mark.parametrize("fault", ["ratelimited", "internal_error", "lose_answer"])
async def test_a_faulty_reaction_is_harmless_and_does_not_stay(slack, patient, fault):
    message = await hear(slack)
    slack.server.faults["reactions.add"].append(fault)
    async with platform_of(slack).typing(message.place, message.id):
        pass
    await slack.restart()
    assert slack.server.faults["reactions.add"] == []
    assert slack.server.reactions == set()


async def test_typing_survives_a_missing_message_and_a_missing_scope(slack, patient):
    message = await hear(slack)
    async with platform_of(slack).typing(message.place, "1.000000"):
        slack.server.scopes.discard("reactions:write")
    assert slack.server.refusals == [("reactions.add", "message_not_found"), ("reactions.remove", "missing_scope")]


async def test_a_stalled_slack_holds_up_no_reply_and_is_left_with_no_reaction(slack, patient, monkeypatch):
    message = await hear(slack)
    slack.server.stalls["reactions.add"] = answering = asyncio.Event()
    with monkeypatch.context() as patched:
        patched.setattr(reactions, "_MOMENT_SECONDS", 0.01)
        for _ in range(3):
            async with platform_of(slack).typing(message.place, message.id):
                assert slack.typing_shown == 0
    answering.set()
    await slack.restart()
    assert slack.typing_shown == 1
    assert slack.server.reactions == set()
    assert slack.server.refusals == []
