"""People using simcord's Discord, with discord.py on the other end."""

import re
from contextlib import asynccontextmanager
from unittest.mock import patch

import discord
import simcord
from simcord.backend import serializers
from simcord.enums import MessageType

from adapters.discord.answering import OPEN_FORM
from adapters.discord.connection import DiscordConnection
from adapters.events import Place
from tests.support.campus import ADMIN, CHANNELS, STUDENTS, TA, Campus, Seen
from tests.support.discord_admin import Administration
from tests.support.discord_host import Host
from tests.support.discord_rules import Rules
from tests.support.discord_server import TOKEN

_SWITCHED_ON = discord.Intents(message_content=True)
_SELECT = discord.ComponentType.select.value


def _inputs(result):
    return [label["component"] for label in result.modal["components"]]


def _shown(field):
    return field.get("value") or "".join(each["value"] for each in field.get("options", []) if each["default"])


class DiscordCampus(Administration, Campus):
    @asynccontextmanager
    async def open(self):
        self.rules = Rules()
        async with Host() as self.host:
            # With `TOKEN`, another client or process reaches this campus here, by REST alone.
            self.api_url = f"{self.host.url}/api/v10"
            with (
                patch("simcord.backend.cdn.CDN_BASE", self.host.url),
                patch("simcord.http.router.dispatch", self.rules.dispatch),
                patch("discord.http.Route.BASE", self.api_url),
            ):
                async with self._simulation():
                    yield self

    @asynccontextmanager
    async def _simulation(self):
        # Not simcord.run, which cannot be entered and left in two tasks, as a fixture is.
        self.env = simcord.Env(
            await self._new_client(), settle_timeout=20, approved_intents=_SWITCHED_ON, shard_count=1
        )
        self.host.backend = self.env.backend
        self.rules.confine(self.env.backend)
        await self.env.start()
        try:
            self._found_server("Intro to Programming")
            for name in (ADMIN, TA, *STUDENTS):
                await self.add_person(name, admin=name == ADMIN)
            self.channels.update({name: self.guild.create_text_channel(name) for name in CHANNELS})
            await self.settle()
            yield
        finally:
            await self.env.shutdown()
            await self._process.aclose()
        assert not self.rules.breaches, "\n".join(self.rules.breaches)
        self.env.raise_errors()

    def now(self):
        return self.env.now()

    @property
    def space(self):
        return str(self.guild.id)

    def place(self, channel, thread=None):
        return Place("discord", self.space, str(self.channels[channel].id), thread and str(thread.handle.id))

    async def _new_client(self):
        await self._new_bot(self.now)
        self.platform = connection = DiscordConnection(self.bot, TOKEN)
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
        markdown = message.content or "".join(embed.description for embed in message.embeds)
        stored = self.env.backend.get_message(message.channel.id, message.id)
        return Seen(
            text=re.sub(r"\\(.)|\*\*", lambda mark: mark[1] or "", markdown),
            handle=message,
            buttons=[button.label for row in message.components for button in row.children],
            files={file.filename: await file.read() for file in message.attachments},
            pings=bool(stored.mention_everyone or stored.ping_user_ids or stored.ping_role_ids),
        )

    async def _answer(self, user, result):
        await self.settle()
        if result.modal:
            return Seen(
                result.modal["title"], result, form={each["custom_id"]: _shown(each) for each in _inputs(result)}
            )
        responses = {each.id: each for each in (result.response, *result.followups) if each}.values()
        assert responses and all(each.ephemeral for each in responses)
        pages = [await self._seen(each.message) for each in responses]
        seen = next((page for page in pages if page.buttons), pages[-1])
        if seen.buttons == [OPEN_FORM]:  # Discord's way to a form that comes late, or after another
            return await self.press(user, seen, OPEN_FORM)
        seen.pages = [page.text for page in pages]
        seen.text, seen.pings = "\n".join(seen.pages), any(page.pings for page in pages)
        seen.files = {name: content for page in pages for name, content in page.files.items()}
        return seen

    async def command(self, user, channel, name, /, **options):
        member = self.users[user]
        options = {key: self.users[value] if key == "person" else value for key, value in options.items()}
        if channel is None:
            return await self._answer(user, await member.user.slash(f"deskmate {name}", **options))
        return await self._answer(user, await member.slash(self.channels[channel], f"deskmate {name}", **options))

    def _actor(self, user, message):
        return self.users[user] if message.guild else self.users[user].user

    async def press(self, user, seen, label):
        return await self._answer(user, await self._actor(user, seen.handle).click(seen.handle, label=label))

    async def submit(self, user, form, values, files=None):
        """A form can be sent again, and by somebody else, as one left open on Slack can."""
        shown, entered = form.handle._interaction, form.form | values
        shown.modal_consumed, shown.user_id = False, self.users[user].id
        kinds = {each["custom_id"]: each["type"] for each in _inputs(form.handle)}
        entered = {name: [value] if kinds[name] == _SELECT else value for name, value in entered.items() if value}
        actor = self.users[user] if shown.guild_id else self.users[user].user
        return await self._answer(user, await actor.submit_modal(form.handle, entered | (files or {})))

    def _thread(self, channel, parent):
        return next((each for each in self.channels[channel].threads if each.id == parent.handle.id), None)

    async def say(self, user, channel, text, thread=None, files=None):
        member, text, uploads = self.users[user], self._markup(text), list((files or {}).items())
        if thread and not self._thread(channel, thread):
            self.env.backend.create_thread(
                self.channels[channel].id, "A thread", member.id, message_id=thread.handle.id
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

    async def make_noise(self, channel, user, text):
        channel = self.channels[channel]
        other_bot = self.guild.add_member(self.env.create_user("Builder", bot=True), roles=[self._members])
        await other_bot.edit(await other_bot.send(channel, self._markup(f"@Deskmate {text}")), text)
        await self.guild.create_webhook(channel).send(text)
        self.guild.create_system_message(channel, MessageType.NEW_MEMBER, author=self.users[user])
        await self.settle()

    @property
    def typing_shown(self):
        """How many times the bot has shown that it is typing. Discord is told again every five seconds."""
        return sum(each.path.endswith("/typing") for each in self.env.http_requests)

    @property
    def downloads(self):
        """How many times the bot has asked for a file."""
        return len(self.host.downloads)

    def lose_files(self):
        self.host.has_files = False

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
