"""What a server's admins, and Discord itself, can do to the simulated campus."""

from contextlib import asynccontextmanager, contextmanager

import discord
from simcord.backend import serializers
from simcord.backend.access import channel_accessible
from simcord.backend.models import Overwrite
from simcord.builders import ChannelHandle
from simcord.enums import ChannelType, OverwriteType

from adapters.discord.permissions import PERMISSIONS, USES
from tests.support.discord_rules import Fault

VIEW = discord.Permissions.view_channel.flag


class Channels(dict):
    """By name. Those that the bot made are found when first asked for."""

    def __init__(self, guild):
        self._guild = guild

    def __missing__(self, name):
        return text_channels(self._guild)[name]


def text_channels(guild):
    stored = (guild._env.backend.channels[each] for each in guild._guild.channel_ids)
    return {each.name: ChannelHandle(guild._env, guild, each) for each in stored if each.type == ChannelType.TEXT}


class Administration:
    def _found_server(self, name):
        """People get their permissions from a role, so that the bot has only those that it was invited with."""
        self.guild = guild = self.env.create_guild(name)
        self._bot_role = guild.roles[self.env.bot.user.name]
        usual = self.env.backend.get_role(guild.id, guild.id).permissions
        self._members = guild.create_role("Members", permissions=discord.Permissions(usual & ~VIEW))
        self._admins = guild.create_role("Admins", permissions=discord.Permissions(manage_guild=True))
        self._grant(guild.default_role, VIEW)
        self._grant(self._bot_role, PERMISSIONS.value)
        self.users, self.channels = {}, Channels(guild)

    def _grant(self, role, permissions):
        self.env.backend.edit_role(self.guild.id, role.id, {"permissions": permissions})

    async def add_person(self, name, email=None, admin=False):
        roles = [self._members, self._admins] if admin else [self._members]
        self.users[name] = self.guild.add_member(self.env.create_user(name), roles=roles)

    async def add_channel(self, name, private=False, members=(), category=None, with_bot=True):
        backend, bot = self.env.backend, self.env.bot.user.id
        overwrites = [Overwrite(self.users[each].id, OverwriteType.MEMBER, VIEW, 0) for each in members]
        if private:
            overwrites.append(Overwrite(self.guild.id, OverwriteType.ROLE, 0, VIEW))
        if private == with_bot:
            overwrites.append(Overwrite(bot, OverwriteType.MEMBER, *((VIEW, 0) if with_bot else (0, VIEW))))
        parent = self._category(category).id if category else None
        stored = backend.create_channel(self.guild.id, name, overwrites=overwrites, parent_id=parent)
        self.channels[name] = ChannelHandle(self.env, self.guild, stored)
        await self._events_handled()

    def _category(self, name):
        stored = self.env.backend.channels.values()
        namesakes = (each for each in stored if each.type == ChannelType.CATEGORY and each.name == name)
        return next(namesakes, None) or self.guild.create_category(name)

    async def channel_names(self):
        stored = (self.env.backend.channels[each] for each in self.guild._guild.channel_ids)
        return [each.name for each in stored if each.type == ChannelType.TEXT]

    async def can_read(self, user, channel):
        return channel_accessible(self.env.backend, self.channels[channel].id, self.users[user].id, history=True)

    async def category_of(self, channel):
        stored = self.env.backend.channels
        parent = stored[self.channels[channel].id].parent_id
        return stored[parent].name if parent else None

    async def delete_channel(self, name):
        self.env.backend.delete_channel(self.channels[name].id)
        await self.settle()

    async def shut_bot_out(self, channel):
        hidden = Overwrite(self.env.bot.user.id, OverwriteType.MEMBER, 0, VIEW)
        self.env.backend.set_overwrite(self.channels[channel].id, hidden)
        await self._events_handled()

    async def remove_bot(self):
        self.env.backend.remove_guild(self.guild.id)
        await self.settle()

    @contextmanager
    def lacking(self, what):
        """Takes "Manage Roles", "manage_roles" or "Message Content Intent"."""
        if what in self.rules.intents:
            self.rules.intents.remove(what)
            try:
                yield
            finally:
                self.rules.intents.add(what)
            return
        [flag] = [flag for flag, (name, _) in USES.items() if what.lower() in (flag, name.lower())]
        bit = getattr(discord.Permissions, flag).flag
        roles = (self._bot_role, self.guild.default_role, self._members)
        before = [self.env.backend.get_role(self.guild.id, role.id).permissions for role in roles]
        for role, held in zip(roles, (before[0] & ~bit, before[1] & ~bit, before[2] | bit & VIEW), strict=True):
            self._grant(role, held)
        try:
            yield
        finally:
            for role, held in zip(roles, before, strict=True):
                self._grant(role, held)

    @contextmanager
    def failing(self, operation, after=0, lasting=False):
        self.rules.faults.append(Fault(operation, after, lasting))
        try:
            yield
        finally:
            self.rules.faults.pop()

    @contextmanager
    def unheard(self):
        subscribers = self.env.backend.subscribers
        feeds = list(subscribers)
        subscribers.clear()
        try:
            yield
        finally:
            subscribers[:] = subscribers or feeds

    @asynccontextmanager
    async def offline(self):
        runs_jobs, self.runs_jobs = self.runs_jobs, False
        with self.unheard():
            yield
        await self.restart()
        self.runs_jobs = runs_jobs
        await self.settle()

    @asynccontextmanager
    async def disconnected(self):
        """Ends in a new session, to which Discord replays nothing."""
        backend = self.env.backend
        with self.env._bot_scope():
            self.env.bot.dispatch("shard_disconnect", 0)
        await self._events_handled()
        with self.unheard():
            yield
        guilds = [{"id": str(each), "unavailable": True} for each in backend.guilds]
        backend.emit("READY", {"user": serializers.user_payload(backend.bot_user), "guilds": guilds, "shard": [0, 1]})
        for guild in backend.guilds.values():
            backend.emit("GUILD_CREATE", serializers.guild_create_payload(backend, guild) | {"unavailable": False})
        await self.settle()
