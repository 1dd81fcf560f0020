"""History, channels, people and diagnosis on Slack."""

import asyncio
import json
from datetime import timedelta
from types import SimpleNamespace
from urllib.parse import parse_qs, urlsplit

import pytest
from hypothesis import given, strategies
from slack_sdk.http_retry import builtin_async_handlers

from adapters.events import MessageEdited, Person
from adapters.platform import AdapterError, Busy
from adapters.slack import channels, diagnosis, first_run
from adapters.slack.connection import SlackConnection
from adapters.slack.messages import place_of
from tests.support import slack_listener
from tests.support.campus import ADMIN, CHANNELS
from tests.support.slack_directory import TEAM, Directory
from tests.support.slack_server import APP_TOKEN, BOT_TOKEN

bare = slack_listener.bare


async def read(bare, since, into=None):
    into = [] if into is None else into
    async for each in bare.platform.history(bare.place("otters"), since):
        into.append(each)
    return into


@pytest.mark.parametrize("page_size", [1, 3, 100])
async def test_history_has_every_page_and_new_replies_to_old_parents(bare, page_size):
    bare.server.page_size = page_size
    old, quiet = [await bare.say("Bo", "otters", text) for text in ("old parent", "quiet parent")]
    for parent in (old, quiet):
        await bare.say("Cleo", "otters", "old reply", thread=parent)
    await bare.wait(days=3)
    async with bare.offline():
        said = [await bare.say("Bo", "otters", f"new {number}") for number in range(7)]
        replies = [await bare.say("Dan", "otters", f"reply {number}", thread=old) for number in range(4)]
        replies[0].handle[1]["subtype"] = "thread_broadcast"
        await bare.say("Cleo", "otters", "@Deskmate ask @Ana Ruiz", thread=said[1], files={"a.py": b"1"})
        await bare.edit("Bo", said[0], "reworded")
        await bare.delete("Bo", said[1])
        await bare.delete("Bo", said[2])
        await bare.make_noise("otters", "Bo", "noise")
    heard = await read(bare, bare.now())
    [edit] = [each for each in heard if isinstance(each, MessageEdited)]
    assert (edit.message.text, edit.message.backfilled) == ("reworded", True)
    assert edit.edited_at > edit.message.sent_at == bare.now()
    heard.remove(edit)
    assert all(each.backfilled for each in heard)
    assert sorted((each.text, each.author.name, each.place) for each in heard) == [
        ("@Deskmate ask @Ana_Ruiz", "Cleo", bare.place("otters", said[1])),
        *((f"new {number}", "Bo", bare.place("otters")) for number in range(3, 7)),
        *((f"reply {number}", "Dan", bare.place("otters", old)) for number in range(4)),
    ]
    assert [each.attachments[0].name for each in heard if each.mentions_bot] == ["a.py"]
    threads_read = {arguments["ts"] for method, arguments in bare.server.calls if method == "conversations.replies"}
    assert quiet.handle[1]["ts"] not in threads_read


@pytest.mark.parametrize("lasting", [False, True])
async def test_history_raises_after_what_it_could_read(bare, lasting):
    await bare.say("Cleo", "otters", "reply", thread=await bare.say("Bo", "otters", "parent"))
    heard = []
    with bare.failing("history", after=1, lasting=lasting), pytest.raises(AdapterError) as raised:
        await read(bare, bare.now(), heard)
    assert isinstance(raised.value, Busy) is not lasting
    assert [each.text for each in heard] == ["parent"]


async def test_history_says_when_a_free_plan_hides_part_of_it(bare):
    await bare.say("Bo", "otters", "hidden")
    await bare.wait(days=100)
    bare.server.hidden_before = (await bare.say("Bo", "otters", "shown")).handle[1]["ts"]
    assert [each.text for each in await read(bare, bare.now() - timedelta(days=1))] == ["shown"]
    with pytest.raises(AdapterError, match="free plan"):
        await read(bare, bare.now() - timedelta(days=101))


async def test_while_one_call_waits_out_a_rate_limit_the_others_do_too(bare, monkeypatch):
    waits = []

    async def sleep(seconds):
        await bare.platform.readers(bare.place("otters"))  # time for another caller to jump in
        waits.append((int(seconds), sum(method == "conversations.history" for method, _ in bare.server.calls)))

    monkeypatch.setattr(builtin_async_handlers, "asyncio", SimpleNamespace(sleep=sleep))
    await bare.say("Bo", "otters", "hello")
    bare.server.retry_after = 37
    bare.server.faults["conversations.history"] += ["ratelimited"] * 2
    assert [len(each) for each in await asyncio.gather(*(read(bare, bare.now()) for _ in range(3)))] == [1, 1, 1]
    assert waits == [(37, 1), (37, 2)]
    bare.server.faults["conversations.history"] += ["ratelimited"] * 3
    with pytest.raises(Busy):
        await read(bare, bare.now())


async def test_people_are_found_by_email_only_with_the_scope(bare):
    bare.server.page_size = 2
    await bare.add_person("Eve", email="Eve@Example.edu")
    bare.server.add_user("Gone", "gone@example.edu", deleted=True)
    bare.server.add_user("Robot", "robot@example.edu", is_bot=True)
    assert await bare.platform.people_by_email(TEAM) == {"eve@example.edu": Person(bare.users["Eve"], "Eve")}
    assert bare.platform.finds_by_email
    with bare.lacking("users:read.email"):
        await bare.restart()
        assert not bare.platform.finds_by_email
        assert await bare.platform.people_by_email(TEAM) == {}


async def test_channels_are_listed_past_an_empty_page(bare):
    bare.server.page_size = 1
    bare.channels["herons"].is_archived = True
    await bare.add_channel("secret", private=True, with_bot=False)
    await bare.add_channel("ours", private=True)
    listed = {each.name: each.private for each in await bare.platform.channels(TEAM)}
    assert listed == {name: False for name in CHANNELS if name != "herons"} | {"ours": True}
    with pytest.raises(AdapterError, match="archived"):
        await bare.platform.check_channel(bare.place("herons"))


@pytest.mark.parametrize(
    ("title", "name"),
    [
        ("Team 7: R&D", "team-7-r-d"),
        ("  Ana’s Otters ❤️ ", "anas-otters"),
        ("Équipe_A", "équipe_a"),
        ("टीम एक", "टीम-एक"),
        ("🦦!", "team"),
        ("a" * 79 + " b", "a" * 79),
    ],
)
def test_a_title_becomes_a_name(title, name):
    assert channels.name_for(title) == name


@given(strategies.text(max_size=120))
def test_slack_takes_any_name_made_and_it_stays_the_same(title):
    name = channels.name_for(title)
    assert Directory().conversations_create({"name": name, "is_private": True})["channel"]["name"] == name
    assert channels.name_for(name) == name


async def test_a_new_channel_is_private_until_people_are_let_in(bare):
    made = await bare.platform.create_channel(TEAM, "Team 1")
    assert (made.name, made.private) == ("team-1", True)
    place = bare.place("team-1")
    assert (await bare.platform.readers(place)).people == ()
    for allowed in (True, True, False, False):
        for user in (bare.users["Bo"], "U404", bare.server.add_user("Gone", deleted=True)):
            await bare.platform.set_access(place, user, allowed=allowed)
        assert await bare.can_read("Bo", "team-1") is allowed


async def test_what_cannot_be_done_to_a_channel_comes_with_a_remedy(bare):
    platform, bo = bare.platform, bare.users["Bo"]
    await bare.add_channel("secret", private=True, with_bot=False)
    await bare.add_channel("ours", private=True)
    with pytest.raises(AdapterError, match=r"#secret is taken.*rename it"):
        await platform.create_channel(TEAM, "secret")
    with pytest.raises(AdapterError, match="/invite @Deskmate"):
        await platform.set_access(bare.place("secret"), bo, allowed=False)
    await platform.set_access(bare.place("general"), bo, allowed=True)
    with pytest.raises(AdapterError, match=r"#general is public.*Make it private"):
        await platform.set_access(bare.place("general"), bo, allowed=False)
    with bare.lacking("groups:write"), pytest.raises(AdapterError, match=r"lacks the scope groups:write.*reinstall"):
        await platform.create_channel(TEAM, "new")
    with bare.lacking("groups:history"), pytest.raises(AdapterError, match="lacks the scope groups:history"):
        await platform.check_channel(bare.place("ours"))
    with bare.failing("set_access", lasting=True), pytest.raises(AdapterError, match="An owner can"):
        await platform.set_access(bare.place("ours"), bo, allowed=True)
    with bare.failing("set_access"), pytest.raises(Busy):
        await platform.set_access(bare.place("ours"), bo, allowed=True)
    with pytest.raises(AdapterError, match="this course is in another"):
        await platform.create_channel("T2", "new")
    assert "new" not in await bare.channel_names()


async def test_sixty_channels_are_made_across_an_outage(bare):
    async def make_the_rest():
        known = {each.name for each in await bare.platform.channels(TEAM)}
        for name in sorted({f"team-{number}" for number in range(60)} - known):
            await bare.platform.create_channel(TEAM, name)

    bare.server.page_size = 7
    with bare.failing("create_channel", after=25), pytest.raises(Busy):
        await make_the_rest()
    assert len(await bare.channel_names()) == len(CHANNELS) + 25
    await bare.restart()
    await make_the_rest()
    assert len(await bare.channel_names()) == len(CHANNELS) + 60


async def test_a_channel_made_by_a_call_whose_answer_was_lost_is_listed(bare):
    bare.server.faults["conversations.create"].append("lose_answer")
    with pytest.raises(Busy):
        await bare.platform.create_channel(TEAM, "team-1")
    assert [each.name for each in await bare.platform.channels(TEAM) if each.private] == ["team-1"]


async def test_readers_are_people_and_the_workspace_is_listed_once(bare):
    bare.server.page_size = 2
    assert (await bare.platform.readers(bare.place("general"))).everyone
    bare.server.calls.clear()
    await bare.add_person("Newcomer")
    await bare.add_channel("tas", private=True, members=[ADMIN, "Bo", "Newcomer"])
    others = [{"is_stranger": True}, {"is_bot": True}, {"deleted": True}]
    bare.channels["tas"].members |= {"USLACKBOT", *(bare.server.add_user("Guest", **traits) for traits in others)}
    readers = await bare.platform.readers(bare.place("tas"))
    assert sorted(person.name for person in readers.people) == ["Bo", "Guest", "Newcomer", ADMIN]
    assert (readers.admins, readers.everyone) == ({bare.users[ADMIN]}, False)
    assert "users.list" not in dict(bare.server.calls)


def problems(findings):
    assert all(finding.remedy for finding in findings if finding.problem)
    return {finding.subject: finding.problem for finding in findings if finding.problem}


async def test_each_missing_scope_is_diagnosed(bare):
    assert list(diagnosis.SCOPES) == first_run.manifest()["oauth_config"]["scopes"]["bot"]
    assert problems(await bare.platform.diagnose(TEAM)) == {}
    for scope in diagnosis.SCOPES:
        with bare.lacking(scope):
            assert list(problems(await bare.platform.diagnose(TEAM))) == [f"Slack scope {scope}"]
    assert "another workspace" in problems(await bare.platform.diagnose("T2"))["Slack bot token"]
    await bare.remove_bot()
    assert "account_inactive" in problems(await bare.platform.diagnose(TEAM))["Slack bot token"]


@pytest.mark.parametrize(
    ("bot_token", "app_token", "wrong"),
    [
        (BOT_TOKEN, APP_TOKEN, []),
        ("xoxb-wrong", APP_TOKEN, ["bot"]),
        (BOT_TOKEN, "xapp-wrong", ["app"]),
        (APP_TOKEN, BOT_TOKEN, ["bot", "app"]),
        ("", "", ["bot", "app"]),
        ("xoxb-“te\nst”", APP_TOKEN, ["bot"]),
    ],
)
async def test_an_inspection_names_the_wrong_token_and_opens_no_socket(bare, bot_token, app_token, wrong):
    inspection = await first_run.inspect(bot_token, app_token, f"{bare.server.url}/api")
    assert list(problems(inspection.findings)) == [f"Slack {kind} token" for kind in wrong]
    assert inspection.spaces == ({} if "bot" in wrong else {TEAM: "Intro to Programming"})
    assert bare.server.sockets_opened == 1


async def test_tokens_of_two_apps_are_told_apart(bare):
    bare.server.app_id = "A2"
    assert "different apps" in problems(await bare.platform.diagnose(TEAM))["Slack app token"]


async def test_an_inspection_of_a_wrong_address_names_the_setting(bare):
    inspection = await first_run.inspect(BOT_TOKEN, APP_TOKEN, f"{bare.server.url}/typo/")
    assert ["DESKMATE_SLACK_API_URL" in finding.remedy for finding in inspection.findings] == [True, True]


async def test_a_quiet_connection_works_beside_a_running_bot_even_with_a_scope_missing(bare):
    doctor = SlackConnection(None, BOT_TOKEN, APP_TOKEN, f"{bare.server.url}/api/")
    with bare.lacking("im:write"):
        await doctor.connect_quietly()
        assert list(problems(await doctor.diagnose(TEAM))) == ["Slack scope im:write"]
    place = place_of(TEAM, (await doctor.channels(TEAM))[0].id)
    assert (await doctor.check_channel(place)).space == await doctor.space_name(TEAM) == "Intro to Programming"
    assert len((await doctor.readers(place)).people) == len(bare.users)
    assert not doctor.is_listening
    await doctor.close()
    assert bare.server.sockets_opened == 1


def test_the_creation_link_carries_the_manifest():
    query = parse_qs(urlsplit(first_run.creation_url()).query)
    assert query["new_app"] == ["1"]
    assert json.loads(query["manifest_json"][0]) == first_run.manifest()
