"""People using the loopback Slack, with slack-bolt on the other end."""

import asyncio
import html
import re
from contextlib import asynccontextmanager, contextmanager
from datetime import UTC, datetime
from itertools import repeat

from adapters.slack.connection import SlackConnection
from adapters.slack.messages import place_of
from adapters.slack.modals import WORKING
from adapters.slack.work import TASK_NAME
from bot.clock import ManualClock
from tests.support.campus import ADMIN, CHANNELS, STUDENTS, TA, Campus, Seen
from tests.support.slack_blocks import text_of
from tests.support.slack_directory import BOT_USER, FAMILIES, TEAM
from tests.support.slack_server import APP_TOKEN, BOT_TOKEN, SlackServer

# For each operation: its methods, and a refusal that Slack has for them.
OPERATIONS = {
    "create_channel": (["conversations.create"], "restricted_action"),
    "set_access": (["conversations.invite", "conversations.kick"], "restricted_action"),
    "history": (["conversations.history", "conversations.replies"], "channel_not_found"),
}


async def until(condition):
    async with asyncio.timeout(20):
        while not (found := condition()):  # noqa: ASYNC110
            await asyncio.sleep(0.01)
    return found


def buttons_of(message):
    return [each for block in message.get("blocks", []) if block["type"] == "actions" for each in block["elements"]]


class SlackCampus(Campus):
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
        assert not self.server.breaches, self.server.breaches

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

    async def add_person(self, name, email=None, admin=False):
        self.users[name] = self.server.add_user(name, email, is_admin=admin)

    async def add_channel(self, name, private=False, members=(), category=None, with_bot=True):
        members = [self.users[member] for member in members]
        self.server.add_conversation(name, "group" if private else "channel", with_bot, members)

    async def channel_names(self):
        return [name for name, channel in self.channels.items() if not channel.is_deleted]

    async def can_read(self, user, channel):
        conversation = self.channels[channel]
        return not conversation.is_deleted and (
            conversation.kind == "channel" or self.users[user] in conversation.members
        )

    async def category_of(self, _channel):
        return None

    async def _start(self):
        await self._new_bot(self.now)
        connection = self.platform = SlackConnection(self.bot, BOT_TOKEN, APP_TOKEN, self.api_url)
        self._process.push_async_callback(connection.close)
        self.bot.attach(connection)
        await connection.connect()

    async def restart(self):
        await self._process.aclose()
        await self._start()

    @asynccontextmanager
    async def offline(self):
        await self._process.aclose()
        self.server.connected.clear()
        self._is_down = True
        try:
            yield
        finally:
            self._is_down = False
        await self._start()
        await self.settle()

    @asynccontextmanager
    async def disconnected(self):
        self.server.stalls["apps.connections.open"] = reachable = asyncio.Event()
        await self.server.drop_socket()
        await until(lambda: not self.platform.is_listening)
        try:
            yield
        finally:
            reachable.set()
        await until(lambda: self.platform.is_listening)
        await self.settle()

    @contextmanager
    def failing(self, operation, after=0, lasting=False):
        methods, refusal = OPERATIONS[operation]
        outage = refusal if lasting else "service_unavailable", repeat(True, after)
        self.server.outages |= dict.fromkeys(methods, outage)
        try:
            yield
        finally:
            for method in methods:
                del self.server.outages[method]

    @contextmanager
    def lacking(self, what):
        self.server.scopes.remove(what)
        try:
            yield
        finally:
            self.server.scopes.add(what)

    async def remove_bot(self):
        assert "app_uninstalled" in self.server.subscriptions
        self.server.is_installed = False
        await self.server.event({"type": "app_uninstalled"})
        await self.settle()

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

    def _seen(self, conversation, message):
        blocks = message.get("blocks", [])
        return Seen(
            text=text_of(blocks) or message.get("text", ""),
            handle=(conversation, message),
            buttons=[button["text"]["text"] for button in buttons_of(message)],
            files=message.get("uploads", {}),
            pings=bool(re.search("<[!@]", message.get("text", ""))),
        )

    def _seen_reply(self, conversation, pages, files):
        whole = pages[-1] | {"blocks": [block for page in pages for block in page["blocks"]]}
        seen = self._seen(conversation, whole)
        seen.pages, seen.files = [text_of(page["blocks"]) for page in pages], files
        seen.pings = any(self._seen(conversation, page).pings for page in pages)
        return seen

    def _seen_modal(self, view, files):
        if inputs := [block["element"] for block in view["blocks"] if block["type"] == "input"]:
            form = {
                each["action_id"]: each.get("initial_value") or each.get("initial_option", {}).get("value", "")
                for each in inputs
            }
            return Seen(text_of(view["blocks"]) or view["title"]["text"], view, form=form)
        pages = [[]]
        for block in view["blocks"]:
            if block["type"] == "divider":
                pages.append([])
            else:
                pages[-1].append(block)
        return self._seen_reply(None, [view | {"blocks": blocks} for blocks in pages], files)

    async def _interact(self, user, kind, payload):
        """Returns the acknowledgement, and the files that reached the user's inbox as part of the reply."""
        inbox = self.server.inbox(self.users[user]).messages
        earlier = len(inbox)
        ack = await self.server.envelope(kind, payload)
        if ack and ack["response_action"] == "update":
            self.server.show_view(payload["view"]["id"], ack["view"])
        await self._events_handled()
        files = {name: content for each in inbox[earlier:] for name, content in each.get("uploads", {}).items()}
        await self.settle()
        return ack, files

    async def _answer(self, user, conversation, kind, payload):
        interaction = self.server.new_interaction()
        _, files = await self._interact(user, kind, payload | interaction)
        sent = self.server.answers[interaction["trigger_id"]]
        answers = await until(lambda: [each for each in sent if each.get("text") != WORKING.plain_text])
        if answers[0].get("type") == "modal":
            return self._seen_modal(answers[0], files)
        assert all(each["response_type"] == "ephemeral" and each["replace_original"] is False for each in answers)
        return self._seen_reply(conversation, answers, files)

    def _conversation(self, user, channel):
        return self.channels[channel] if channel else self.server.inbox(self.users[user])

    async def command(self, user, channel, name, /, person=None, **options):
        assert "/deskmate" in self.server.commands and self.server.grants("commands")
        conversation = self._conversation(user, channel)
        words = [name, *map(self._markup, options.values()), *([f"<@{self.users[person]}|x>"] if person else [])]
        payload = {"command": "/deskmate", "text": " ".join(words), "team_id": TEAM, "user_id": self.users[user]}
        return await self._answer(user, conversation, "slash_commands", payload | {"channel_id": conversation.id})

    def _interactive(self, kind, user, **details):
        return {"type": kind, "team": {"id": TEAM}, "user": {"id": self.users[user], "team_id": TEAM}, **details}

    async def press(self, user, seen, label):
        conversation, message = seen.handle
        [button] = [each for each in buttons_of(message) if each["text"]["text"] == label]
        payload = self._interactive("block_actions", user, actions=[button])
        if conversation is None:  # in a modal, where Slack names no channel and gives no response URL
            _, files = await self._interact(user, "interactive", payload | {"view": message})
            return self._seen_modal(self.server.views[message["id"]], files)
        # An ephemeral message is not sent back with its buttons' presses.
        source = {"message": message} if "ts" in message else {}
        return await self._answer(
            user, conversation, "interactive", payload | source | {"channel": {"id": conversation.id}}
        )

    async def submit(self, user, form, values, files=None):
        payload = self.submission(user, form, values, files)
        ack, uploads = await self._interact(user, "interactive", payload)
        if ack["response_action"] == "errors":
            assert set(ack["errors"]) <= set(payload["view"]["state"]["values"])
            seen = Seen(" ".join(ack["errors"].values()))
            seen.pages = [seen.text]
            return seen
        return self._seen_modal(self.server.views[form.handle["id"]], uploads)

    def submission(self, user, form, values, files=None):
        assert {*values, *(files or {})} <= set(form.form), "the form has no such field"
        state = {}
        for block in (block for block in form.handle["blocks"] if block["type"] == "input"):
            element, name = block["element"], block["element"]["action_id"]
            value = values.get(name, form.form[name])
            if element["type"] == "file_input":
                entry = {"files": [self.server.add_file(*files[name])] if name in (files or {}) else []}
            elif "options" in element:
                entry = {
                    "selected_option": {each["value"]: each for each in element["options"]}[value] if value else None
                }
            else:
                assert len(value) <= 3000, "Slack takes no more"
                entry = {"value": value or None}
            assert block["optional"] or any(entry.values()), f"Slack sends no form without its required {name}"
            state[block["block_id"]] = {name: {"type": element["type"], **entry}}
        return self._interactive("view_submission", user, view=form.handle | {"state": {"values": state}})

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

    async def delete_channel(self, channel):
        conversation = self.channels[channel]
        conversation.is_deleted, event = True, f"{conversation.kind}_deleted"
        assert event in self.server.subscriptions
        if f"{FAMILIES[conversation.kind]}:read" in self.server.scopes:
            await self.server.event({"type": event, "channel": conversation.id})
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
            conversation.messages.append(event | {"ts": self.server.new_ts()})
            await self.server.message_event(conversation, **conversation.messages[-1])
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
        own = [
            each for each in conversation.messages if each.get("user") == BOT_USER and each["thread_ts"] == thread_ts
        ]
        return [self._seen(conversation, message) for message in own]
