"""Each loopback platform as the fault trial uses it. Nothing here waits for the bot."""

import asyncio
import html
import json
from contextlib import suppress
from dataclasses import dataclass

from aiohttp import web

from bot.clock import system_clock
from tests.support.discord_guilds import BOT
from tests.support.discord_server import DiscordServer, respond
from tests.support.slack_directory import BOT_USER, TEAM
from tests.support.slack_server import APP_TOKEN, BOT_TOKEN, SECONDS_TO_ANSWER, SlackServer

_SLACK_ATTEMPTS = 3
_SECONDS_TO_REFRESH = 30


@dataclass(frozen=True)
class Record:
    """A message that the platform holds."""

    channel: str
    thread: str | None
    id: str
    by_bot: bool
    text: str
    buttons: str = ""


class DiscordSite:
    name, spaces, mention = "discord", 2, f"<@{BOT['id']}>"

    def __init__(self, mischief):
        self.server = server = DiscordServer(shards=self.spaces)
        self._world, self._random = server.world, mischief.random
        self.add_user, self.inbox = self._world.add_user, self._world.inbox
        self.add_space, self.add_channel = self._world.add_guild, self._world.add_channel
        server.app.middlewares.append(mischief.middleware(self))
        emit = server.emit

        def emit_unreliably(name, payload):
            (mischief.shuffle if name.startswith("MESSAGE_") else _at_once)(lambda: emit(name, payload))

        server.emit = emit_unreliably

    @property
    def settings(self):
        return self.server.settings

    @staticmethod
    def is_post(request):
        return request.method == "POST" and request.path.endswith("/messages")

    @staticmethod
    def rate_limit():
        return respond({"message": "You are being rate limited.", "retry_after": 0.5}, 429, {"Via": "1.1 google"})

    def say(self, channel, user, text, thread=None):
        return self._world.post(thread or channel, user, text)["id"]

    def edit(self, channel, message_id, text):
        self._world.edit(channel, message_id, text)

    def delete(self, channel, message_id):
        self._world.delete(channel, message_id)

    def is_answered(self, _channel, thread):
        return bool(self._world.messages.get(thread))

    def command(self, user, channel, name):
        return self.server.command(user, channel, name)

    async def drop_socket(self):
        self.server.cut(self._random.randrange(self.spaces), resumable=self._random.random() < 0.5)

    def note_long_break(self):
        """Discord would forget the nonces, which otherwise hide a second post."""
        self.server.nonces.clear()

    def records(self):
        for channel, messages in self._world.messages.items():
            parent = self._world.channels[channel].get("parent_id")
            for each in messages.values():
                text = each["content"] + "".join(embed["description"] for embed in each["embeds"])
                place = (parent, channel) if parent else (channel, None)
                yield Record(*place, each["id"], each["author"] is BOT, text, json.dumps(each.get("components")))


class SlackSite:
    name, spaces, mention = "slack", 1, f"<@{BOT_USER}>"

    def __init__(self, mischief):
        self.server = server = SlackServer(system_clock)
        self._mischief, self.add_user = mischief, server.add_user
        server.page_size = 999
        self._no_refresh = asyncio.Event()
        self._no_refresh.set()
        server.app.middlewares.append(mischief.middleware(self))

    @property
    def settings(self):
        return {"SLACK_BOT_TOKEN": BOT_TOKEN, "SLACK_APP_TOKEN": APP_TOKEN, "SLACK_API_URL": f"{self.server.url}/api"}

    @staticmethod
    def is_post(request):
        return request.path.endswith(("chat.postMessage", "files.completeUploadExternal"))

    @staticmethod
    def rate_limit():
        return web.json_response({"ok": False, "error": "ratelimited"}, status=429, headers={"Retry-After": "1"})

    def add_space(self, _name, _owner):
        return TEAM

    def add_channel(self, _space, name, only_for=None):
        return self.server.add_conversation(name, "group" if only_for else "channel", members=only_for or ()).id

    def inbox(self, user):
        return self.server.inbox(user).id

    def say(self, channel, user, text, thread=None):
        message = {"ts": self.server.new_ts(), "user": user, "text": text} | ({"thread_ts": thread} if thread else {})
        self._messages(channel).append(message)
        self._announce(channel, **message)
        return message["ts"]

    def edit(self, channel, message_id, text):
        message, now = self._find(channel, message_id), self.server.new_ts()
        message |= {"text": text, "edited": {"ts": now}}
        self._announce(channel, subtype="message_changed", ts=now, message=dict(message))

    def delete(self, channel, message_id):
        self._messages(channel).remove(self._find(channel, message_id))
        self._announce(channel, subtype="message_deleted", ts=self.server.new_ts(), deleted_ts=message_id)

    def is_answered(self, channel, thread):
        return any(each.get("thread_ts") == thread for each in self._messages(channel))

    def command(self, user, channel, name):
        interaction = self.server.new_interaction()
        payload = {"command": "/deskmate", "text": name, "team_id": TEAM, "user_id": user, "channel_id": channel}
        self._mischief.meanwhile(self._offer("slash_commands", payload | interaction, attempts=1))
        return self.server.answers[interaction["trigger_id"]]

    async def drop_socket(self):
        if self.server.connected.is_set():
            rude = self._mischief.random.random() < 0.5
            await (self.server.drop_socket() if rude else self._refresh())

    async def _refresh(self):
        """Slack keeps what falls within a routine change of socket, and closes an old one that lingers."""
        self._no_refresh.clear()
        try:
            await self.server.ask_to_reconnect()
            async with asyncio.timeout(_SECONDS_TO_REFRESH):
                await self.server.connected.wait()
        except TimeoutError:
            await self.server.drop_socket()
        finally:
            self._no_refresh.set()

    def note_long_break(self):
        pass

    def records(self):
        for channel, conversation in self.server.conversations.items():
            for each in conversation.messages:
                by_bot, blocks = each["user"] == BOT_USER, json.dumps(each.get("blocks"))
                yield Record(channel, each.get("thread_ts"), each["ts"], by_bot, html.unescape(each["text"]), blocks)

    def _messages(self, channel):
        return self.server.conversations[channel].messages

    def _find(self, channel, message_id):
        return next(each for each in reversed(self._messages(channel)) if each["ts"] == message_id)

    def _announce(self, channel, **event):
        body = self.server.callback({"type": "message", "channel": channel, **event})
        self._mischief.shuffle(lambda: self._mischief.meanwhile(self._offer("events_api", body, _SLACK_ATTEMPTS)))

    async def _offer(self, kind, payload, attempts):
        """Slack resends what is not acknowledged. Here it gives up within seconds, so that breaks do lose events."""
        for _ in range(attempts):
            await self._no_refresh.wait()
            if not self.server.connected.is_set():
                await asyncio.sleep(1)
                continue
            with suppress(TimeoutError, ConnectionError):
                await self.server.envelope(kind, payload, SECONDS_TO_ANSWER)
                return


def _at_once(deliver):
    deliver()
