"""People using the loopback Slack, with slack-bolt on the other end."""

import asyncio
import html
import re
from contextlib import asynccontextmanager
from datetime import UTC, datetime

from adapters.slack.connection import SlackConnection
from adapters.slack.messages import place_of
from adapters.slack.work import TASK_NAME
from bot.clock import ManualClock
from tests.support.campus import ADMIN, CHANNELS, STUDENTS, TA, Campus
from tests.support.slack_admin import Administration
from tests.support.slack_directory import BOT_USER, TEAM
from tests.support.slack_replies import Interacting
from tests.support.slack_server import APP_TOKEN, BOT_TOKEN, SlackServer


class SlackCampus(Administration, Interacting, Campus):
    space = TEAM
    _is_down = False

    @asynccontextmanager
    async def open(self):
        self.now = ManualClock(datetime(2027, 3, 10, 12, tzinfo=UTC))
        async with SlackServer(self.now) as self.server:
            self.populate()
            await self._start()
            try:
                yield self
            finally:
                await self._process.aclose()

    def populate(self):
        self.users = {name: self.server.add_user(name, is_admin=name == ADMIN) for name in (ADMIN, TA, *STUDENTS)}
        for name in CHANNELS:
            self.server.add_conversation(name, "channel", members=self.users.values())

    @property
    def channels(self):
        return {each.name: each for each in self.server.conversations.values() if each.kind != "im"}

    @property
    def api_url(self):
        return f"{self.server.url}/api/"

    def place(self, channel, thread=None):
        return place_of(TEAM, self.channels[channel].id, thread and thread.handle[1]["ts"])

    async def _start(self):
        await self._new_bot(self.now)
        connection = self.platform = SlackConnection(self.bot, BOT_TOKEN, APP_TOKEN, self.api_url)
        self._process.push_async_callback(connection.close)
        self.bot.attach(connection)
        await connection.connect()

    async def restart(self):
        await self._process.aclose()
        await self._start()

    async def settle(self):
        if not self._is_down:
            await super().settle()

    async def _advance(self, duration):
        self.now.now += duration

    async def _events_handled(self):
        # Bolt runs a listener in a task of its own, and slow work outlasts its acknowledgement.
        while busy := [
            task
            for task in asyncio.all_tasks()
            if task.get_name() == TASK_NAME or "run_ack_function" in repr(task.get_coro())
        ]:
            await asyncio.wait(busy)

    def _markup(self, text):
        names = {"Deskmate": BOT_USER, **self.users}
        longest_first = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
        return re.sub(f"@({longest_first})", lambda name: f"<@{names[name[1]]}>", html.escape(text, quote=False))

    def _conversation(self, user, channel):
        return self.channels[channel] if channel else self.server.inbox(self.users[user])

    async def say(self, user, channel, text, thread=None, files=None):
        conversation = self._conversation(user, channel)
        message = {"ts": self.server.new_ts(), "user": self.users[user], "text": self._markup(text)}
        if conversation.kind == "channel":  # nobody writes in a public channel without joining it
            conversation.members.add(self.users[user])
        if thread:
            message["thread_ts"] = thread.handle[1]["ts"]
        if files:
            message |= {"subtype": "file_share", "files": [self.server.add_file(*file) for file in files.items()]}
        conversation.messages.append(message)
        seen = self._seen(conversation, message)
        seen.files = dict(files or {})
        await self.redeliver(seen)
        return seen

    async def redeliver(self, seen):
        conversation, message = seen.handle
        await self.server.message_event(conversation, **message)
        await self.settle()

    async def _changed(self, conversation, message):
        conversation.messages[:] = [message if each["ts"] == message["ts"] else each for each in conversation.messages]
        await self.server.message_event(
            conversation, subtype="message_changed", ts=self.server.new_ts(), message=message
        )
        await self.settle()

    async def edit(self, _user, seen, text):
        conversation, message = seen.handle
        await self._changed(
            conversation, message | {"text": self._markup(text), "edited": {"ts": self.server.new_ts()}}
        )

    async def add_link_preview(self, seen):
        conversation, message = seen.handle
        await self._changed(conversation, message | {"attachments": [{"title": "A page"}]})

    async def delete(self, _user, seen):
        conversation, message = seen.handle
        if any(each.get("thread_ts") == message["ts"] for each in conversation.messages):
            tombstone = {"subtype": "tombstone", "user": "USLACKBOT", "text": "This message was deleted."}
            await self._changed(conversation, tombstone | {"ts": message["ts"]})
        else:
            conversation.messages[:] = [each for each in conversation.messages if each["ts"] != message["ts"]]
            event = {"subtype": "message_deleted", "ts": self.server.new_ts(), "deleted_ts": message["ts"]}
            await self.server.message_event(conversation, **event)
            await self.settle()

    async def make_noise(self, channel, user, text):
        conversation, user = self.channels[channel], self.users[user]
        for event in (
            {"subtype": "channel_join", "user": user, "text": f"<@{user}> has joined the channel"},
            {"subtype": "channel_topic", "user": user, "text": text},
            {"subtype": "channel_name", "user": user, "text": text},
            {"subtype": "pinned_item", "user": user, "text": text},
            {"subtype": "bot_message", "bot_id": "B2", "text": text},
            {"user": "U999", "bot_id": "B2", "text": f"<@{BOT_USER}> {text}"},
            {"user": "USLACKBOT", "text": text},
        ):
            conversation.messages.append(event | {"ts": self.server.new_ts()})
            await self.server.message_event(conversation, **conversation.messages[-1])
        await self._changed(conversation, {"ts": self.server.new_ts(), "user": "U999", "bot_id": "B2", "text": text})
        await self.server.event({"type": "app_mention", "user": user, "channel": conversation.id, "text": text})
        await self.settle()

    @property
    def typing_shown(self):
        """How many times the bot has shown that it is typing."""
        return len(self.server.reactions_added)

    @property
    def downloads(self):
        """How many times the bot has asked for a file."""
        return len(self.server.downloads)

    def lose_files(self):
        self.server.files.clear()

    def close_inbox(self, user):
        self.server.closed_inboxes.add(self.users[user])

    def fail_next_post(self):
        self.server.faults["chat.postMessage"].append("internal_error")

    async def posts(self, channel, thread=None):
        return self._bot_messages(self.channels[channel], thread and thread.handle[1]["ts"])

    async def inbox(self, user):
        return self._bot_messages(self.server.inbox(self.users[user]), None)

    def _bot_messages(self, conversation, thread_ts):
        own = [
            each for each in conversation.messages if each.get("user") == BOT_USER and each["thread_ts"] == thread_ts
        ]
        return [self._seen(conversation, message) for message in own]
