"""Setting up and checking a Discord application, by REST alone."""

from urllib.parse import parse_qs, urlsplit

import discord
import pytest

from adapters.discord.connection import DiscordConnection
from adapters.discord.first_run import PERMISSIONS, inspect, invite_url
from adapters.discord.permissions import USES
from adapters.platform import AdapterError
from tests.support.campus import TA
from tests.support.discord_server import TOKEN
from tests.support.loopback import Loopback


@pytest.fixture
def campus(discord_campus):
    return discord_campus


def problems(findings):
    assert all(bool(each.problem) == bool(each.remedy) for each in findings)
    return [each.subject for each in findings if each.problem]


def test_the_invitation_asks_for_the_permissions_that_are_explained():
    query = parse_qs(urlsplit(invite_url("42")).query)
    assert query == {"client_id": ["42"], "scope": ["bot applications.commands"], "permissions": ["309506198544"]}
    assert discord.Permissions(**dict.fromkeys(USES, True)) == PERMISSIONS


async def test_inspection_finds_the_application_its_servers_and_its_faults(campus):
    found = await inspect(f" {TOKEN}\n", campus.api_url)
    assert found.application_id == str(campus.env.backend.application_id)
    assert (found.spaces, problems(found.findings)) == ({campus.space: "Intro to Programming"}, [])
    campus.rules.application = {"interactions_endpoint_url": campus.host.url, "bot_require_code_grant": True}
    campus.rules.application["bot_public"] = True
    with campus.lacking("Message Content Intent"):
        found = await inspect(TOKEN, campus.api_url)
    assert problems(found.findings) == [
        "Message Content Intent",
        "Interactions Endpoint URL",
        "Requires OAuth2 Code Grant",
        "Public Bot",
    ]
    for token in ("wrong", "", "two\nlines", "“quoted”"):
        found = await inspect(token, campus.api_url)
        assert (problems(found.findings), found.application_id) == (["Discord token"], None)


async def test_inspection_tells_a_wrong_address_from_a_wrong_token(monkeypatch):
    async with Loopback() as server:
        monkeypatch.setattr(discord.http.Route, "BASE", server.url)
        [finding] = (await inspect(TOKEN, server.url)).findings
        assert finding.problem == "Discord answered HTTP 404."
    [finding] = (await inspect(TOKEN, server.url)).findings
    assert finding.problem == "Discord cannot be reached."


async def test_diagnosis_names_each_missing_permission(campus):
    assert problems(await campus.platform.diagnose(campus.space)) == []
    for name, _ in USES.values():
        with campus.lacking(name):
            assert problems(await campus.platform.diagnose(campus.space)) == [f"{name} permission"]
    campus.env.inject_error("GET", "/oauth2/*", status=401)
    assert problems(await campus.platform.diagnose(campus.space)) == ["Discord token"]
    await campus.remove_bot()
    assert problems(await campus.platform.diagnose(campus.space)) == ["Discord server"]


async def test_a_quiet_connection_sees_what_the_bot_sees_and_changes_nothing(campus):
    await campus.add_channel("marking", private=True, members=[TA], category="Staff")
    await campus.add_channel("hidden", private=True, with_bot=False)
    campus.env.http_requests.clear()
    quiet, place = DiscordConnection(campus.bot, TOKEN, campus.api_url), campus.place("marking")
    try:
        await quiet.connect_quietly()
        for method, argument in (
            ("check_channel", place),
            ("readers", place),
            ("channels", campus.space),
            ("diagnose", campus.space),
        ):
            assert await getattr(quiet, method)(argument) == await getattr(campus.platform, method)(argument)
        with pytest.raises(AdapterError, match="View Channel"):
            await quiet.check_channel(campus.place("hidden"))
        with campus.lacking("Attach Files"), pytest.raises(AdapterError, match="in #marking: Attach Files"):
            await quiet.check_channel(place)
        assert (quiet.is_listening, quiet.client.ws) == (False, None)
    finally:
        await quiet.close()
    assert {each.method for each in campus.env.http_requests} == {"GET"}
