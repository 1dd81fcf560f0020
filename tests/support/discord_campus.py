"""People using simcord's Discord, with discord.py on the other end."""

import re
from contextlib import asynccontextmanager
from unittest.mock import patch

import discord
import simcord
from aiohttp import web
from simcord.backend import serializers
from simcord.enums import MessageType

from adapters.discord.connection import DiscordConnection
from tests.support.campus import ADMIN, CHANNELS, STUDENTS, TA, Campus, Seen
from tests.support.loopback import Loopback


class FileHost(Loopback):
    """Serves simcord's attachments over HTTP. It keeps them in memory, at addresses that lead nowhere."""

    def __init__(self, find):
        super().__init__()
        self.find, self.requests = find, []
        self.app.router.add_get("/attachments/{path:.*}", self._download)

    async def _download(self, request):
        self.requests.append(request)
        content = self.find(self.url + request.path)
        return web.Response(status=404) if content is None else web.Response(body=content)


class DiscordCampus(Campus):
    @asynccontextmanager
    async def open(self):
        async with FileHost(lambda address: self.env.backend.cdn.get(address)) as self.file_host:
            with patch("simcord.backend.cdn.CDN_BASE", self.file_host.url):
                async with self._simulation():
                    yield self

    @asynccontextmanager
    async def _simulation(self):
        # Not simcord.run, which cannot be entered and left in two tasks, as a fixture is.
        self.env = simcord.Env(await self._new_client(), settle_timeout=20)
        await self.env.start()
        try:
            self.guild = guild = self.env.create_guild("Intro to Programming")
            admins = guild.create_role("Admins", permissions=discord.Permissions(manage_guild=True))
            self.users = {
                name: guild.add_member(self.env.create_user(name), roles=[admins] if name == ADMIN else [])
                for name in (ADMIN, TA, *STUDENTS)
            }
            self.channels = {name: guild.create_text_channel(name) for name in CHANNELS}
            await self.settle()
            yield
        finally:
            await self.env.shutdown()
            await self._process.aclose()
        self.env.raise_errors()

    def now(self):
        return self.env.now()

    async def _new_client(self):
        await self._new_bot(self.now)
        connection = DiscordConnection(self.bot, "unused: simcord stands in for the network")
        self.bot.attach(connection)
        return connection.client

    async def restart(self):
        await self._process.aclose()
        await self.env.restart_bot(await self._new_client())

    async def _advance(self, duration):
        await self.env.advance_time(duration.total_seconds())

    async def _events_handled(self):
        await self.env.settle(idle=0.001)

    def _markup(self, text):
        names = {"Deskmate": self.env.bot.user.id} | {name: member.id for name, member in self.users.items()}
        return re.sub(f"@({'|'.join(names)})", lambda name: f"<@{names[name[1]]}>", text)

    async def _seen(self, message):
        assert len(message.content) <= 2000
        markdown = message.content or "".join(embed.description for embed in message.embeds)
        return Seen(
            text=re.sub(r"\\(.)|\*\*", lambda mark: mark[1] or "", markdown),
            handle=message,
            buttons=[button.label for row in message.components for button in row.children],
            files={file.filename: await file.read() for file in message.attachments},
            pings=bool(message.mention_everyone or message.mentions or message.role_mentions),
        )

    async def _answer(self, result):
        await self.settle()
        if result.modal:
            inputs = [label["component"] for label in result.modal["components"]]
            form = {
                each["custom_id"]: each.get("value") or next(o["value"] for o in each["options"] if o["default"])
                for each in inputs
            }
            return Seen(result.modal["title"], result, form=form)
        [response] = result.followups or [result.response]
        assert response.ephemeral
        return await self._seen(response.message)

    async def command(self, user, channel, name, /, **options):
        member = self.users[user]
        options = {key: self.users[value] if key == "person" else value for key, value in options.items()}
        if channel is None:
            return await self._answer(await member.user.slash(f"deskmate {name}", **options))
        return await self._answer(await member.slash(self.channels[channel], f"deskmate {name}", **options))

    def _actor(self, user, message):
        return self.users[user] if message.guild else self.users[user].user

    async def press(self, user, seen, label):
        return await self._answer(await self._actor(user, seen.handle).click(seen.handle, label=label))

    async def submit(self, user, form, values):
        selects = [label["component"]["custom_id"] for label in form.handle.modal["components"][1:]]
        values = {name: [value] if name in selects else value for name, value in values.items()}
        return await self._answer(await self.users[user].submit_modal(form.handle, values))

    def _thread(self, channel, parent):
        return next((each for each in self.channels[channel].threads if each.id == parent.handle.id), None)

    async def say(self, user, channel, text, thread=None, files=None):
        member, text, uploads = self.users[user], self._markup(text), list((files or {}).items())
        if thread and not self._thread(channel, thread):
            await self.env.bot.http.start_thread_with_message(
                self.channels[channel].id, thread.handle.id, name="A thread", auto_archive_duration=1440
            )
        if channel is None:
            stored = self.env.backend.store_attachments(member.user.dm_channel.id, uploads)
            message = await member.send_dm(text, attachments=stored)
        else:
            place = self._thread(channel, thread) if thread else self.channels[channel]
            message = await member.send(place, text, attachments=uploads)
        await self.settle()
        seen = await self._seen(message)
        seen.payload = serializers.message_payload(
            self.env.backend, self.env.backend.get_message(message.channel.id, message.id)
        )
        return seen

    async def redeliver(self, seen):
        self.env.backend.emit("MESSAGE_CREATE", dict(seen.payload))
        await self.settle()

    async def add_link_preview(self, seen):
        self.env.backend.emit("MESSAGE_UPDATE", dict(seen.payload) | {"embeds": [{"type": "link", "title": "A page"}]})
        await self.settle()

    async def edit(self, user, seen, text):
        await self._actor(user, seen.handle).edit(seen.handle, self._markup(text))
        await self.settle()

    async def delete(self, user, seen):
        await self._actor(user, seen.handle).delete(seen.handle)
        await self.settle()

    async def delete_channel(self, channel):
        await self.env.bot.http.delete_channel(self.channels[channel].id)
        await self.settle()

    async def make_noise(self, channel, user, text):
        channel = self.channels[channel]
        other_bot = self.guild.add_member(self.env.create_user("Builder", bot=True))
        await other_bot.edit(await other_bot.send(channel, self._markup(f"@Deskmate {text}")), text)
        await self.guild.create_webhook(channel).send(text)
        self.guild.create_system_message(channel, MessageType.NEW_MEMBER, author=self.users[user])
        await self.settle()

    async def shut_bot_out(self, channel):
        denied = {self.guild.default_role: discord.PermissionOverwrite(view_channel=False)}
        allowed = {self.users[ADMIN]: discord.PermissionOverwrite(view_channel=True)}
        self.channels[channel] = self.guild.create_text_channel(f"{channel}-private", overwrites=denied | allowed)
        await self.settle()

    @property
    def typing_shown(self):
        """How many times the bot has shown that it is typing. Discord is told again every five seconds."""
        return sum(each.path.endswith("/typing") for each in self.env.http_requests)

    @property
    def downloads(self):
        """How many times the bot has asked for a file."""
        return len(self.file_host.requests)

    def lose_files(self):
        self.file_host.find = lambda _address: None

    def close_inbox(self, user):
        path = f"/channels/{self.users[user].user.dm_channel.id}/messages"
        self.env.inject_error("POST", path, status=403, code=50007, times=None)

    def fail_next_post(self):
        self.env.inject_error("POST", "/channels/*/messages", status=503)

    async def posts(self, channel, thread=None):
        place = self._thread(channel, thread) if thread else self.channels[channel]
        return await self._bot_messages(place) if place else []

    async def inbox(self, user):
        return await self._bot_messages(self.users[user].user.dm_channel)

    async def _bot_messages(self, channel):
        own = [each for each in channel.history() if each.author.id == self.env.bot.user.id]
        return [
            await self._seen(each)
            for each in own
            if each.type is discord.MessageType.default and not each.flags.ephemeral
        ]
