"""People using the loopback Slack, with slack-bolt on the other end."""

import asyncio
import html
import re
from contextlib import asynccontextmanager
from datetime import UTC, datetime

from adapters.slack.connection import SlackConnection
from bot.clock import ManualClock
from tests.support.campus import ADMIN, CHANNELS, STUDENTS, TA, Campus, Seen
from tests.support.slack_blocks import check_view, text_of
from tests.support.slack_server import APP_TOKEN, BOT_TOKEN, BOT_USER, TEAM, SlackServer


class SlackCampus(Campus):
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
        self.channels = {name: self.server.add_conversation(name) for name in CHANNELS}

    async def _start(self):
        await self._new_bot(self.now)
        connection = SlackConnection(self.bot, BOT_TOKEN, APP_TOKEN, f"{self.server.url}/api/")
        self._process.push_async_callback(connection.close)
        self.bot.attach(connection)
        await connection.connect()

    async def restart(self):
        await self._process.aclose()
        await self._start()

    async def _advance(self, duration):
        self.now.now += duration

    async def _events_handled(self):
        # Bolt acknowledges first, and runs the listener in a task of its own.
        await asyncio.gather(*(task for task in asyncio.all_tasks() if "run_ack_function" in repr(task.get_coro())))

    def _markup(self, text):
        names = {"Deskmate": BOT_USER, **self.users}
        return re.sub(f"@({'|'.join(names)})", lambda name: f"<@{names[name[1]]}>", html.escape(text, quote=False))

    def _seen(self, conversation, message):
        blocks = message.get("blocks", [])
        return Seen(
            text=text_of(blocks) or message["text"],
            handle=(conversation, message),
            buttons=[
                each["text"]["text"] for block in blocks if block["type"] == "actions" for each in block["elements"]
            ],
            files=message.get("files", {}),
            pings=bool(re.search("<[!@]", message["text"])),
        )

    async def _answer(self, conversation, interaction):
        await self.settle()
        async with asyncio.timeout(10):
            while not (answers := self.server.answers[interaction["trigger_id"]]):  # noqa: ASYNC110
                await asyncio.sleep(0.01)
        [answer] = answers
        if answer.get("type") == "modal":
            inputs = {block["block_id"]: block["element"] for block in answer["blocks"]}
            form = {name: each.get("initial_value") or each["initial_option"]["value"] for name, each in inputs.items()}
            return Seen(answer["title"]["text"], answer, form=form)
        assert answer["response_type"] == "ephemeral"
        assert answer["replace_original"] is False
        return self._seen(conversation, answer)

    def _conversation(self, user, channel):
        return self.channels[channel] if channel else self.server.inbox(self.users[user])

    async def command(self, user, channel, name, /, person=None, **options):
        assert "/deskmate" in self.server.commands
        conversation, interaction = self._conversation(user, channel), self.server.new_interaction()
        words = [name, *map(self._markup, options.values()), *([f"<@{self.users[person]}|x>"] if person else [])]
        payload = {"command": "/deskmate", "text": " ".join(words), "team_id": TEAM, "user_id": self.users[user]}
        await self.server.envelope("slash_commands", payload | interaction | {"channel_id": conversation.id})
        return await self._answer(conversation, interaction)

    def _interactive(self, kind, user, **details):
        return {"type": kind, "team": {"id": TEAM}, "user": {"id": self.users[user], "team_id": TEAM}, **details}

    async def press(self, user, seen, label):
        conversation, message = seen.handle
        buttons = [each for block in message["blocks"] if block["type"] == "actions" for each in block["elements"]]
        [button] = [each for each in buttons if each["text"]["text"] == label]
        interaction = self.server.new_interaction()
        # An ephemeral message is not sent back with its buttons' presses.
        source = {"message": message} if "ts" in message else {}
        payload = self._interactive("block_actions", user, channel={"id": conversation.id}, actions=[button], **source)
        await self.server.envelope("interactive", payload | interaction)
        return await self._answer(conversation, interaction)

    async def submit(self, user, form, values):
        state = {}
        for block in form.handle["blocks"]:
            element, value = block["element"], values[block["block_id"]]
            chosen = [option for option in element.get("options", []) if option["value"] == value]
            entry = {"selected_option": chosen[0]} if "options" in element else {"value": value}
            state[block["block_id"]] = {element["action_id"]: {"type": element["type"], **entry}}
        view = form.handle | {"id": "V1", "state": {"values": state}}
        ack = await self.server.envelope("interactive", self._interactive("view_submission", user, view=view))
        await self.settle()
        if ack["response_action"] == "errors":
            assert set(ack["errors"]) <= set(state)
            return Seen(" ".join(ack["errors"].values()))
        check_view(ack["view"])
        return Seen(text_of(ack["view"]["blocks"]))

    async def say(self, user, channel, text, thread=None, files=None):
        conversation = self._conversation(user, channel)
        message = {"ts": self.server.new_ts(), "user": self.users[user], "text": self._markup(text)}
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
            event = {"subtype": "message_deleted", "ts": self.server.new_ts(), "deleted_ts": message["ts"]}
            await self.server.message_event(conversation, **event)
            await self.settle()

    async def delete_channel(self, channel):
        assert "group_deleted" in self.server.subscriptions
        await self.server.event({"type": "group_deleted", "channel": self.channels[channel].id})
        await self.settle()

    async def make_noise(self, channel, user, text):
        conversation, user = self.channels[channel], self.users[user]
        for event in (
            {"subtype": "channel_join", "user": user, "text": f"<@{user}> has joined the channel"},
            {"subtype": "channel_topic", "user": user, "text": text},
            {"subtype": "bot_message", "bot_id": "B2", "text": text},
            {"user": "U999", "bot_id": "B2", "text": f"<@{BOT_USER}> {text}"},
            {"user": "USLACKBOT", "text": text},
        ):
            await self.server.message_event(conversation, ts=self.server.new_ts(), **event)
        await self._changed(conversation, {"ts": self.server.new_ts(), "user": "U999", "bot_id": "B2", "text": text})
        await self.server.event({"type": "app_mention", "user": user, "channel": conversation.id, "text": text})
        await self.settle()

    async def shut_bot_out(self, channel):
        self.channels[channel].has_bot = False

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
        own = [each for each in conversation.messages if each["user"] == BOT_USER and each["thread_ts"] == thread_ts]
        return [self._seen(conversation, message) for message in own]
