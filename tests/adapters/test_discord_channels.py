"""Team channels on Discord: making them, letting people in, and knowing who can read."""

import asyncio
from collections import Counter

import discord
import pytest
from hypothesis import given
from hypothesis import strategies as st
from simcord.backend.models import Overwrite
from simcord.enums import ChannelType, OverwriteType

from adapters.cards import card
from adapters.discord import channels, servers
from adapters.platform import AdapterError, Busy, Channel
from tests.support.campus import ADMIN, CHANNELS, TA
from tests.support.discord_admin import VIEW

EXISTING = (*CHANNELS, "staff")
OWNER = "Intro to Programming Owner"
SEES, BLIND = discord.PermissionOverwrite(view_channel=True), discord.PermissionOverwrite(view_channel=False)


@pytest.fixture
def campus(discord_campus):
    return discord_campus


async def create(campus, name):
    return await campus.platform.create_channel(campus.space, name)


async def set_access(campus, channel, user, allowed):
    await campus.platform.set_access(campus.place(channel), str(campus.users[user].id), allowed=allowed)


def fill(campus, count, parent=None, hidden=False):
    overwrites = [Overwrite(campus.guild.id, OverwriteType.ROLE, 0, VIEW)] if hidden else []
    for number in range(count):
        campus.env.backend.create_channel(
            campus.guild.id, f"old-{number}", parent_id=parent, overwrites=overwrites, announce=False
        )


def categories(campus):
    return [each.name for each in campus.env.backend.channels.values() if each.type == ChannelType.CATEGORY]


def changes(campus):
    return [each for each in campus.env.http_requests if "/permissions/" in each.path]


async def channel_for_role(campus, *people):
    role = campus.guild.create_role("Tutors")
    for name in people:
        campus.env.backend.add_member_role(campus.guild.id, campus.users[name].id, role.id)
    overwrites = {campus.guild.default_role: BLIND, role: SEES, campus.guild.me: SEES, campus.users["Dan"]: SEES}
    campus.guild.create_text_channel("tutors", overwrites=overwrites)
    await campus.settle()
    return campus.place("tutors")


@pytest.mark.parametrize(
    ("title", "name"),
    [
        ("Team 7: Ana's  Otters!", "team-7-anas-otters"),
        ("#@everyone", "everyone"),
        ("Équipe / टीम 🦦", "équipe-टीम-🦦"),
        ("?!", "team"),
    ],
)
def test_a_title_becomes_a_channel_name(title, name):
    assert channels.name_for(title) == name


@given(st.text(max_size=150))
def test_any_title_gives_a_name_that_fits_and_stays_as_it_is(title):
    name = channels.name_for(title)
    assert 1 <= len(name) <= 100
    assert channels.name_for(name) == name


async def test_sixty_teams_overflow_into_a_second_category_across_an_interruption(campus):
    names = [f"team-{number}" for number in range(60)]
    with campus.failing("create_channel", after=50), pytest.raises(Busy):
        for name in names:
            await create(campus, name)
    assert categories(campus) == ["Teams", "Teams 2"]
    await campus.restart()
    done = {each.name for each in await campus.platform.channels(campus.space)}
    await asyncio.gather(*(create(campus, name) for name in names if name not in done))
    assert await campus.channel_names() == [*EXISTING, *names]
    assert Counter([await campus.category_of(name) for name in names]) == {"Teams": 50, "Teams 2": 10}
    assert categories(campus) == ["Teams", "Teams 2"]


async def test_a_new_channel_is_the_bots_alone_until_people_are_let_in(campus):
    made = await create(campus, "Sea Lions")
    assert made == Channel(str(campus.channels["sea-lions"].id), "sea-lions", private=True, category="Teams")
    assert not any([await campus.can_read(name, "sea-lions") for name in campus.users])
    await campus.platform.check_channel(campus.place("sea-lions"))
    await campus.platform.send(campus.place("sea-lions"), card("Welcome"), "key")
    for allowed in (False, True, True):
        await set_access(campus, "sea-lions", "Bo", allowed)
    assert [name for name in campus.users if await campus.can_read(name, "sea-lions")] == ["Bo"]
    await campus.say("Bo", "sea-lions", "hello")
    for _ in range(2):
        await set_access(campus, "sea-lions", "Bo", False)
    assert not await campus.can_read("Bo", "sea-lions")
    assert [each.method for each in changes(campus)] == ["PUT", "DELETE"]


async def test_somebody_who_left_is_not_let_in_and_does_not_get_back_in(campus):
    await campus.add_channel("seals", private=True, members=["Bo"])
    for name in ("Bo", "Cleo"):
        campus.env.backend.remove_member(campus.guild.id, campus.users[name].id)
    assert [each.name for each in (await campus.platform.readers(campus.place("seals"))).people] == [OWNER]
    await set_access(campus, "seals", "Bo", False)
    await set_access(campus, "seals", "Cleo", True)
    for name in ("Bo", "Cleo"):
        campus.env.backend.add_member(campus.guild.id, campus.users[name].id)
        assert not await campus.can_read(name, "seals")


async def test_somebody_who_reads_by_a_role_can_be_taken_out_and_let_in_again(campus):
    await channel_for_role(campus, "Bo", "Cleo")
    await set_access(campus, "tutors", "Bo", False)
    assert [await campus.can_read(name, "tutors") for name in ("Bo", "Cleo")] == [False, True]
    await set_access(campus, "tutors", "Bo", True)
    assert await campus.can_read("Bo", "tutors")


async def test_a_category_is_used_in_any_letter_case_unless_it_is_closed_to_the_bot(campus):
    await campus.add_channel("secret", category="Teams")
    await campus.add_channel("open", category="TEAMS 2")
    closed = campus.env.backend.get_channel(campus.guild.channels["Teams"].id)
    await campus.add_channel("hidden", with_bot=False)
    closed.overwrites = campus.env.backend.get_channel(campus.channels["hidden"].id).overwrites
    assert (await create(campus, "seals")).category == "TEAMS 2"


async def test_channels_hidden_from_the_bot_count_toward_both_limits(campus):
    fill(campus, 50, campus.guild.create_category("Teams").id, hidden=True)
    assert (await create(campus, "seals")).category == "Teams 2"
    fill(campus, 500 - 53 - len(EXISTING), hidden=True)
    with pytest.raises(AdapterError, match="limit of 500 channels"):
        await create(campus, "walruses")


async def test_a_full_server_is_named_as_the_cause_and_gets_no_empty_category(campus):
    fill(campus, 499 - len(EXISTING))
    with pytest.raises(AdapterError, match="limit of 500 channels"):
        await create(campus, "seals")
    assert categories(campus) == []
    await campus.delete_channel("general")
    await create(campus, "seals")
    with pytest.raises(AdapterError, match="limit of 500 channels"):
        await create(campus, "walruses")


async def test_a_refusal_names_the_permission_and_an_outage_is_only_busy(campus):
    await create(campus, "seals")
    for permission, attempt in (
        ("Manage Channels", lambda: create(campus, "walruses")),
        ("Manage Roles", lambda: set_access(campus, "seals", "Bo", True)),
    ):
        with campus.lacking(permission), pytest.raises(AdapterError, match=permission) as refusal:
            await attempt()
        assert not isinstance(refusal.value, Busy)
    with campus.failing("set_access", after=1):
        await set_access(campus, "seals", "Bo", True)
        with pytest.raises(Busy):
            await set_access(campus, "seals", "Cleo", True)


async def test_only_text_channels_that_the_bot_sees_are_listed(campus):
    await campus.add_channel("seals", private=True, category="Projects")
    await campus.add_channel("marking", private=True, with_bot=False)
    campus.guild.create_voice_channel("lounge")
    listed = [(each.name, each.private, each.category) for each in await campus.platform.channels(campus.space)]
    assert listed == [*((name, name == "staff", "") for name in EXISTING), ("seals", True, "Projects")]
    assert await campus.platform.space_name(campus.space) == "Intro to Programming"


async def test_readers_of_a_public_channel_a_private_one_and_its_thread(campus):
    assert (await campus.platform.readers(campus.place("general"))).everyone
    await campus.add_channel("marking", private=True, members=[ADMIN, TA])
    readers = await campus.platform.readers(campus.place("marking"))
    assert {each.name: each.id in readers.admins for each in readers.people} == {OWNER: True, ADMIN: True, TA: False}
    assert (readers.everyone, readers.unlisted_roles) == (False, ())
    parent = await campus.say(TA, "marking", "week one")
    await campus.say(TA, "marking", "done", thread=parent)
    assert await campus.platform.readers(campus.place("marking", parent)) == readers


async def test_a_roles_members_are_listed_once_the_members_intent_is_switched_on(campus, monkeypatch):
    monkeypatch.setattr(servers, "_MEMBERS_A_PAGE", 2)
    place = await channel_for_role(campus, TA, "Cleo")
    readers = await campus.platform.readers(place)
    assert ({each.name for each in readers.people}, readers.unlisted_roles) == ({OWNER, "Dan"}, ("Tutors",))
    campus.rules.intents.add("Server Members Intent")
    readers = await campus.platform.readers(place)
    assert ({each.name for each in readers.people}, readers.unlisted_roles) == ({OWNER, "Dan", TA, "Cleo"}, ())
