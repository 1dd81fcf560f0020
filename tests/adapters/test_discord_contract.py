"""The checks that every Discord scenario runs under can fail, and the bot needs all that it asks for."""

import logging
from contextlib import suppress

import discord
import pytest
from simcord.enums import MessageType

from adapters.cards import File, card
from adapters.discord import render, shards
from adapters.discord.permissions import USES
from adapters.events import MessagePosted
from adapters.platform import AdapterError, Undelivered
from bot.reports.digest import digest
from tests.adapters.test_discord import overhear
from tests.bot.reports.test_showing import large_course
from tests.support import discord_contract
from tests.support.command import shared
from tests.support.discord_campus import DiscordCampus
from tests.support.discord_contract import breaches

QUIET = {"allowed_mentions": {"parse": []}}
MESSAGES, CALLBACK = "/channels/1/messages", "/interactions/1/token/callback"


def row(**button):
    return {"components": [{"type": 1, "components": [{"type": 2, "style": 1, "custom_id": "a"} | button]}]}


def modal(**label):
    field = {"type": 18, "label": "A", "component": {"type": 4, "custom_id": "a", "style": 1}} | label
    return {"type": 9, "data": {"custom_id": "a", "title": "A", "components": [field]}}


def overwrite(target):
    return {"name": "a", "permission_overwrites": [{"id": target, "type": 1, "allow": "1024", "deny": 0}]}


@pytest.mark.parametrize(
    ("method", "path", "right", "wrong"),
    [
        ("POST", MESSAGES, {"nonce": "x" * 25}, {"nonce": "x" * 26}),
        ("POST", MESSAGES, row(label="x" * 80), row(label="x" * 81)),
        ("POST", CALLBACK, modal(description="x" * 100), modal(description="x" * 101)),
        ("POST", "/guilds/1/channels", {"name": "a"}, {"type": 0}),
        ("POST", "/guilds/1/channels", overwrite(7), overwrite("Bo")),
        ("GET", MESSAGES, {"limit": 100}, {"limit": 101}),
        ("GET", MESSAGES, {"after": 7}, {"since": 7}),
    ],
)
def test_a_request_that_the_openapi_file_forbids_is_a_breach(method, path, right, wrong):
    shared("specs/discord/openapi.json")

    def check(sent):
        return breaches(method, path, *((sent, None) if method == "GET" else ({}, sent)))

    assert (len(check(right)), len(check(wrong))) == (0, 1)


def test_so_is_a_route_that_it_lacks():
    shared("specs/discord/openapi.json")
    assert breaches("GET", "/channels/1", {}, None) == []
    assert all(breaches("GET", path, {}, None) for path in ("/channels/1/history", "/channels/otters"))


async def test_a_scenarios_requests_are_held_to_that_file(discord_campus):
    shared("specs/discord/openapi.json")
    campus = discord_campus
    with suppress(discord.HTTPException):
        await campus.env.bot.http.logs_from(campus.channels["otters"].id, limit=101)
    assert "101 is greater than the maximum" in campus.rules.breaches.pop()


def test_long_content_and_possible_pings_are_breaches_without_the_file(monkeypatch, tmp_path):
    monkeypatch.setattr(discord_contract, "SPEC", tmp_path / "absent.json")
    assert breaches("POST", MESSAGES, {}, {"content": "x" * 2000} | QUIET) == []
    for message in ({"content": "x" * 2001} | QUIET, {"content": "x"}, {"embeds": [{"description": "x" * 3001}] * 2}):
        assert len(breaches("POST", MESSAGES, {}, message)) == 1
        assert len(breaches("POST", CALLBACK, {}, {"type": 4, "data": message})) == 1


async def test_a_breach_fails_its_scenario_even_if_the_bot_shrugs_it_off(
    tmp_path, classifier, model_server, monkeypatch
):
    monkeypatch.setattr(render, "_MAX_CONTENT", 4000)
    with pytest.raises(AssertionError) as failure:
        async with DiscordCampus(tmp_path / "home", classifier, model_server).open() as campus:
            http, message = campus.env.bot.http, (await campus.say("Bo", "otters", "hello")).handle
            for overreach in (
                campus.platform.send(campus.place("otters"), card("x" * 2001), "key"),
                http.delete_message(message.channel.id, message.id),
                http.get_members(campus.guild.id, 1, None),
            ):
                with suppress(Undelivered, discord.Forbidden):
                    await overreach
    assert all(each in str(failure.value) for each in ("longer than 2000", "manage_messages", "Server Members Intent"))


async def test_a_bot_that_wants_another_privileged_intent_cannot_start(discord_campus, monkeypatch):
    monkeypatch.setattr(shards, "INTENTS", shards.INTENTS | discord.Intents(members=True))
    with pytest.raises(discord.PrivilegedIntentsRequired):
        await discord_campus.restart()


async def test_something_fails_without_each_permission_that_is_asked_for(discord_campus):
    campus, platform = discord_campus, discord_campus.platform

    async def do_everything(parent):
        place = campus.place("otters")
        await platform.send(place, card("x" * 3000, files=(File("a.txt", b"a"),)), "key")
        await platform.send(campus.place("otters", parent), card("hello"), "key")
        assert [each async for each in platform.history(place, campus.now())]
        made = await platform.create_channel(campus.space, f"team-{parent.handle.id}")
        await platform.set_access(campus.place(made.name), str(campus.users["Bo"].id), allowed=True)

    await do_everything(await campus.say("Bo", "otters", "hello"))
    for permission in USES:
        parent = await campus.say("Bo", "otters", "hello")
        with campus.lacking(permission), pytest.raises((AdapterError, Undelivered)):
            await do_everything(parent)


async def test_a_report_on_forty_teams_is_one_message_that_discord_can_tell_from_a_repeat(discord_campus):
    campus, report = discord_campus, digest(large_course(40), 1)
    for key in ("report 1", "report 1", "report 2"):
        await campus.platform.send(campus.place("staff"), report, key)
    first, retry, other = (each.json for each in campus.env.http_requests if each.path.endswith("/messages"))
    assert first["enforce_nonce"] and first["nonce"] == retry["nonce"] != other["nonce"]
    assert (await campus.posts("staff"))[0].text.endswith("Not for grading.")


async def test_joins_pins_renames_and_bots_are_not_heard(discord_campus):
    campus, heard = discord_campus, overhear(discord_campus)
    message = await campus.say("Bo", "otters", "pin me")
    await campus.make_noise("otters", "Bo", "beep")
    for kind in (MessageType.PINS_ADD, MessageType.CHANNEL_NAME_CHANGE, MessageType.THREAD_CREATED):
        campus.env.backend.emit(
            "MESSAGE_CREATE", message.payload | {"id": str(campus.env.backend.snowflake()), "type": kind}
        )
    campus.env.backend.emit("MESSAGE_UPDATE", message.payload | {"pinned": True})
    await campus.add_link_preview(message)
    assert [(type(each), each.text) for each in heard] == [(MessagePosted, "pin me")]


async def test_an_author_who_is_no_member_is_tolerated_and_no_text_is_logged(discord_campus, caplog):
    campus = discord_campus
    caplog.set_level(logging.INFO)
    await campus.set_up_course()
    since, message = campus.now(), await campus.say("Bo", "otters", "my secret, for <@404> and <@&404>")
    campus.env.backend.remove_member(campus.guild.id, campus.users["Bo"].id)
    stranger = {"id": "404", "username": "Deleted User", "discriminator": "0000", "avatar": None}
    payload = {key: value for key, value in message.payload.items() if key != "member"}
    campus.env.backend.emit("MESSAGE_CREATE", payload | {"id": str(campus.env.backend.snowflake()), "author": stranger})
    await campus.settle()
    [read] = [each async for each in campus.platform.history(campus.place("otters"), since)]
    assert (read.author.name, read.text) == ("Bo", "my secret, for @someone and @someone")
    assert "secret" not in caplog.text
