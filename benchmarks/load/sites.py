"""A course's people and channels on the tests' loopback Slack and Discord, driven without waiting for the bot."""

import asyncio
import html
import time
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any, NamedTuple
from unittest.mock import patch

from bot.clock import system_clock
from tests.support.discord_guilds import BOT
from tests.support.discord_server import DiscordServer
from tests.support.slack_directory import BOT_USER, TEAM
from tests.support.slack_server import APP_TOKEN, BOT_TOKEN, SlackServer

TEAM_SIZE = 4


class Group(NamedTuple):
    channel: str
    users: list[str]


class Waited(NamedTuple):
    """Seconds from a command."""

    acknowledged: float
    answered: float


class _Answers(list):
    def __init__(self) -> None:
        self.came = asyncio.Event()

    def append(self, answer: Any) -> None:
        self.came.set()


class Slack:
    name, space = "slack", TEAM

    def __init__(self, server: SlackServer, teams: int) -> None:
        self._server, self._sending = server, set()
        self.settings = {"SLACK_BOT_TOKEN": BOT_TOKEN, "SLACK_APP_TOKEN": APP_TOKEN}
        self.settings["SLACK_API_URL"] = f"{server.url}/api"
        self.groups = []
        for team in range(teams):
            users = [server.add_user(f"Student {team}-{member}") for member in range(TEAM_SIZE)]
            self.groups.append(Group(server.add_conversation(f"team-{team}", members=users).id, users))
        self.admin = server.add_user("Admin", is_admin=True)
        self.staff_channel = server.add_conversation("staff", members=[self.admin]).id

    def inbox(self, user: str) -> str:
        return self._server.inbox(user).id

    def posts(self, channel: str) -> int:
        return sum(each["user"] == BOT_USER for each in self._server.conversations[channel].messages)

    def say(self, channel: str, user: str, text: str, thread: str | None = None) -> str:
        message = {"ts": self._server.new_ts(), "user": user, "thread_ts": thread} | _written(text)
        self._server.conversations[channel].messages.append(message)
        self._send(channel, message)
        return message["ts"]

    def edit_last(self, channel: str, text: str) -> None:
        messages = self._server.conversations[channel].messages
        messages[-1] = messages[-1] | _written(text)
        self._send(channel, {"subtype": "message_changed", "ts": self._server.new_ts(), "message": messages[-1]})

    def _send(self, channel: str, event: dict[str, Any]) -> None:
        sending = asyncio.create_task(self._server.message_event(self._server.conversations[channel], **event))
        self._sending.add(sending)
        sending.add_done_callback(self._sending.discard)

    async def command(self, channel: str, user: str, name: str) -> Waited:
        interaction, began = self._server.new_interaction(), time.perf_counter()
        payload = {"command": "/deskmate", "text": name, "team_id": TEAM, "user_id": user, "channel_id": channel}
        await self._server.envelope("slash_commands", payload | interaction, seconds=60)
        acknowledged = time.perf_counter() - began
        await self._server.answers[interaction["trigger_id"]].came.wait()
        return Waited(acknowledged, time.perf_counter() - began)


def _written(text: str) -> dict[str, Any]:
    section = {"type": "rich_text_section", "elements": [{"type": "text", "text": text}]}
    return {"text": html.escape(text, quote=False), "blocks": [{"type": "rich_text", "elements": [section]}]}


class Discord:
    name = "discord"

    def __init__(self, server: DiscordServer, teams: int) -> None:
        self._server, self._world, self.settings = server, server.world, server.settings
        self.admin = self._world.add_user("Admin")
        self.space = self._world.add_guild("Load", self.admin)
        self.groups = []
        for team in range(teams):
            users = [self._world.add_user(f"Student {team}-{member}") for member in range(TEAM_SIZE)]
            self.groups.append(Group(self._world.add_channel(self.space, f"team-{team}", users), users))
        self.staff_channel = self._world.add_channel(self.space, "staff", [self.admin])
        self.inbox = self._world.inbox

    def posts(self, channel: str) -> int:
        return sum(each["author"] == BOT for each in self._world.messages[channel].values())

    def say(self, channel: str, user: str, text: str, thread: str | None = None) -> str:
        if thread and thread not in self._world.channels:
            self._world.add_thread(channel, thread)
        return self._world.post(thread or channel, user, text)["id"]

    def edit_last(self, channel: str, text: str) -> None:
        self._world.edit(channel, next(reversed(self._world.messages[channel])), text)

    async def command(self, channel: str, user: str, name: str) -> Waited:
        began = time.perf_counter()
        await self._server.command(user, channel, name).came.wait()
        return Waited(waited := time.perf_counter() - began, waited)  # a quick answer is the acknowledgement


Site = Slack | Discord


@asynccontextmanager
async def open_site(platform: str, teams: int) -> AsyncIterator[Site]:
    server = SlackServer(system_clock) if platform == "slack" else DiscordServer()
    server.answers = defaultdict(_Answers)
    # To check each request against Discord's schema would take the bot's processor.
    with patch("tests.support.discord_server.breaches", lambda *_request: []):
        async with server:
            yield (Slack if platform == "slack" else Discord)(server, teams)
