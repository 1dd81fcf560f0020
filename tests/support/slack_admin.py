"""What a workspace's admins, and Slack itself, can do to the campus."""

import asyncio
from contextlib import asynccontextmanager, contextmanager
from itertools import repeat

from tests.support.slack_directory import FAMILIES
from tests.support.slack_replies import until

# For each operation: its methods, and a refusal that Slack has for them.
OPERATIONS = {
    "create_channel": (["conversations.create"], "restricted_action"),
    "set_access": (["conversations.invite", "conversations.kick"], "restricted_action"),
    "history": (["conversations.history", "conversations.replies"], "channel_not_found"),
}


class Administration:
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

    async def delete_channel(self, channel):
        conversation = self.channels[channel]
        conversation.is_deleted, event = True, f"{conversation.kind}_deleted"
        assert event in self.server.subscriptions
        if f"{FAMILIES[conversation.kind]}:read" in self.server.scopes:
            await self.server.event({"type": event, "channel": conversation.id})
        await self.settle()

    async def shut_bot_out(self, channel):
        self.channels[channel].has_bot = False
