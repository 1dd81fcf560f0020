"""That the app asks Slack for no more than it uses, and that the loopback Slack is as strict as the scenarios need."""

import json
from contextlib import suppress

import jsonschema
import pytest
from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient

from adapters.cards import MAX_CARD_LENGTH, Button, Field, File, Form, card
from adapters.platform import AdapterError
from adapters.slack import modals, render
from adapters.slack.first_run import manifest
from adapters.slack.messages import place_of
from bot.reports.digest import digest
from tests.bot.reports.test_showing import large_course
from tests.support import slack_listener
from tests.support.command import shared
from tests.support.slack_blocks import check_view
from tests.support.slack_directory import SCOPES, TEAM
from tests.support.slack_server import APP_TOKEN, BOT_TOKEN

bare = slack_listener.bare
SECTION = {"type": "section", "text": {"type": "mrkdwn", "text": "hi"}}
# The specification is older than these.
NEWER_METHODS = {"apps.connections.open", "files.completeUploadExternal", "files.getUploadURLExternal"}
RENAMED_SCOPES = {"channels:manage": "channels:write"}


def spec(path):
    return json.loads(shared(f"specs/{path}").read_text())


def test_the_manifest_passes_slacks_schema():
    schema = spec("slack-manifest/manifest.schema.1.0.0.json")
    jsonschema.validate(manifest(), schema)
    for section, mistake in (("display_information", {"name": "x" * 36}), ("settings", {"socket_mode_enabled": "yes"})):
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate(manifest() | {section: manifest()[section] | mistake}, schema)


async def use_everything(bare):
    platform = bare.platform
    await platform.create_channel(TEAM, "ours")
    for allowed in (False, True):
        await platform.set_access(bare.place("ours"), bare.users["Bo"], allowed=allowed)
    for channel in ("ours", "otters"):
        parent = await bare.say("Bo", channel, "parent")
        await bare.say("Bo", channel, "reply", thread=parent)
        assert len([each async for each in platform.history(bare.place(channel), bare.now())]) == 2
        await platform.readers(bare.place(channel))
    await bare.say("Bo", None, "hello", files={"a.py": b"1"})
    message = bare.bot.events[-1]
    assert await platform.download(message.attachments[0], 10) == b"1"
    async with platform.typing(message.place, message.id):
        await platform.send(message.place, card("Hello"), "key")
    bare.bot.replies["open"] = Form("Form", "save", (Field("name", "Name", "x"),))
    bare.bot.replies["save"] = card("Saved", buttons=(Button("Export", "export"),))
    bare.bot.replies["export"] = card("Here", files=(File("a.csv", b"a"),))
    await bare.press("Bo", await bare.submit("Bo", await bare.command("Bo", "otters", "open"), {}), "Export")
    await bare.add_person("Eve", email="eve@example.edu")
    assert list(await platform.people_by_email(TEAM)) == ["eve@example.edu"]
    await platform.channels(TEAM)
    await platform.diagnose(TEAM)
    await bare.restart()
    assert {method for method, _ in bare.server.calls} == set(SCOPES)


async def test_every_scope_in_the_manifest_is_used(bare):
    await use_everything(bare)
    assert bare.server.scopes_used == set(manifest()["oauth_config"]["scopes"]["bot"])


async def test_calls_and_the_loopbacks_scopes_agree_with_slacks_specification(bare):
    paths = spec("slack-api/slack_web_openapi_v2.json")["paths"]
    await use_everything(bare)
    assert set(SCOPES) <= set(spec("slack-samples/rate_limit_tiers.json"))
    for method, arguments in bare.server.calls:
        if method not in NEWER_METHODS:
            [operation] = paths[f"/{method}"].values()
            required = {each["name"] for each in operation["parameters"] if each.get("required")} - {"token"}
            assert required <= set(arguments) <= {each["name"] for each in operation["parameters"]}, method
            scopes = {each.removesuffix(":bot") for each in operation["security"][0]["slackAuth"]} - {"none"}
            assert {RENAMED_SCOPES.get(each, each) for each in SCOPES[method]} <= scopes, method
            assert bool(SCOPES[method]) == bool(scopes), method


@pytest.mark.parametrize(
    ("change", "error"),
    [
        ({"token": "xoxb-wrong"}, "invalid_auth"),
        ({"token": APP_TOKEN}, "not_allowed_token_type"),
        ({"scope": "chat:write"}, "missing_scope"),
        ({"channel": "C404"}, "channel_not_found"),
        ({"public_without_bot": True}, "not_in_channel"),
        ({"text": "é" * 2001}, "msg_too_long"),
        ({"blocks": [SECTION] * 51}, "invalid_blocks"),
        ({"blocks": [{"type": "section", "text": {"type": "mrkdwn", "text": "x" * 3001}}]}, "invalid_blocks"),
    ],
)
async def test_the_loopback_server_refuses_what_slack_refuses(bare, change, error):
    change = dict(change)
    bare.server.scopes.discard(change.pop("scope", None))
    channel = bare.server.add_conversation("public", "channel", has_bot=not change.pop("public_without_bot", False))
    client = AsyncWebClient(change.pop("token", BOT_TOKEN), base_url=bare.api_url)
    with pytest.raises(SlackApiError, match=error):
        await client.chat_postMessage(**{"channel": channel.id, "text": "hi", "blocks": [SECTION]} | change)
    assert bool(bare.server.breaches) is (error in ("msg_too_long", "invalid_blocks"))
    bare.server.breaches.clear()


@pytest.mark.parametrize(
    ("method", "arguments", "breach"),
    [
        ("conversations.create", {"name": "public"}, "channels:manage is not in the manifest"),
        ("conversations.join", {}, "conversations.join has no known scope"),
    ],
)
async def test_a_call_beyond_the_manifest_fails_a_scenario_even_if_it_is_handled(method, arguments, breach):
    with pytest.raises(AssertionError, match=breach):
        async with slack_listener.BareSlack().open() as bare:
            with suppress(AdapterError):
                await bare.platform.api.call(method, **arguments)


async def test_a_form_past_a_limit_fails_a_scenario_even_though_the_caller_gets_an_answer():
    with pytest.raises(AssertionError, match="24 at most"):
        async with slack_listener.BareSlack().open() as bare:
            bare.bot.replies["open"] = Form("t" * 25, "save", (Field("name", "Name"),))
            await bare.command("Bo", "otters", "open")


@pytest.mark.parametrize(
    ("fields", "argument"),
    [
        ([Field("a", "")], ""),
        ([Field("a", "A", hint="h" * 2001)], ""),
        ([Field("a", "A", "v" * 3001)], ""),
        ([Field("a", "A", choices=tuple(map(str, range(101))))], ""),
        ([Field("a", "A", choices=("c" * 151,))], ""),
        ([Field("a", "A")] * 2, ""),
        ([Field(str(number), "A") for number in range(101)], ""),
        ([Field("a", "A")], "x" * 255),
    ],
)
def test_each_limit_on_a_view_can_fail(fields, argument):
    place = place_of(TEAM, "C1")
    check_view(modals.of_form(Form("Form", "save", (Field("a", "A"),)), place))
    with pytest.raises(ValueError):
        check_view(modals.of_form(Form("Form", "save", tuple(fields), argument), place))


async def test_a_report_on_forty_teams_is_one_whole_message(bare):
    report = digest(large_course(40), 1)
    await bare.platform.send(bare.place("general"), report, "key")
    [post] = await bare.posts("general")
    assert post.text.endswith("Not for grading.") and post.buttons == [button.label for button in report.buttons]


@pytest.mark.parametrize("letters", ["x", "語", "🦦", "&<", "<!channel> <@U1> "])
async def test_the_longest_card_in_any_script_arrives_once_whole_and_pings_nobody(bare, letters):
    longest = card((letters * MAX_CARD_LENGTH)[:MAX_CARD_LENGTH])
    await bare.platform.send(bare.place("general"), longest, "key")
    [post] = await bare.posts("general")
    assert (post.text, post.pings) == (longest.plain_text, False)
    assert render.escaped_text(longest).count("&") == render.escaped_text(longest).count(";")
