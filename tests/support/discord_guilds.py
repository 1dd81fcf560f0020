"""The loopback Discord's servers, channels and messages, in the form that its API gives them."""

from collections import defaultdict
from datetime import UTC, datetime

import discord

from adapters.discord.permissions import PERMISSIONS

BOT = {"id": "1000000000000000010", "username": "Deskmate", "discriminator": "0", "avatar": None, "bot": True}
TEXT, DIRECT, THREAD = 0, 1, 11
_VIEW = str(discord.Permissions.view_channel.flag)


def _now():
    return datetime.now(UTC).isoformat()


class Guilds:
    def __init__(self, emit):
        self._emit, self._last_id = emit, 0
        self.users, self.guilds, self.channels = {BOT["id"]: BOT}, {}, {}
        self.messages = defaultdict(dict)
        """By channel and then by id, the oldest first."""
        self._inboxes = {}

    def new_id(self):
        self._last_id = max(self._last_id + 1, discord.utils.time_snowflake(datetime.now(UTC)))
        return str(self._last_id)

    def add_user(self, name):
        user = self.new_id()
        self.users[user] = {"id": user, "username": name, "discriminator": "0", "avatar": None}
        return user

    def add_guild(self, name, owner):
        """Each is on the shard after the last one's."""
        guild = str((len(self.guilds) + 2**20) << 22)
        everyone = {"id": guild, "name": "@everyone", "permissions": str(PERMISSIONS.value)}
        self.guilds[guild] = {"id": guild, "name": name, "owner_id": owner, "roles": [everyone]}
        return guild

    def add_channel(self, guild, name, only_for=None):
        overwrites = [{"id": user, "type": 1, "allow": _VIEW, "deny": "0"} for user in (BOT["id"], *(only_for or ()))]
        overwrites.append({"id": guild, "type": 0, "allow": "0", "deny": _VIEW if only_for else "0"})
        return self._add(self.new_id(), TEXT, guild_id=guild, name=name, position=0, permission_overwrites=overwrites)

    def add_thread(self, channel, message_id):
        guild = self.channels[channel]["guild_id"]
        details = {"name": "A thread", "owner_id": BOT["id"], "message_count": 0, "member_count": 1}
        metadata = {"archived": False, "auto_archive_duration": 1440, "archive_timestamp": _now()}
        self._add(message_id, THREAD, guild_id=guild, parent_id=channel, thread_metadata=metadata, **details)
        self._emit("THREAD_CREATE", self.channels[message_id])
        return message_id

    def inbox(self, user):
        if user not in self._inboxes:
            self._inboxes[user] = self._add(self.new_id(), DIRECT, recipients=[self.users[user]])
        return self._inboxes[user]

    def _add(self, channel, kind, **details):
        self.channels[channel] = {"id": channel, "type": kind, **details}
        return channel

    def member(self, user):
        return {"user": self.users[user], "roles": [], "flags": 0}

    def channels_in(self, guild, kind):
        return [each for each in self.channels.values() if each.get("guild_id") == guild and each["type"] == kind]

    def whole_guild(self, guild):
        contents = {"channels": self.channels_in(guild, TEXT), "threads": self.channels_in(guild, THREAD)}
        return self.guilds[guild] | contents | {"members": [self.member(BOT["id"])], "unavailable": False}

    def message(self, channel, user, content):
        message = {"id": self.new_id(), "channel_id": channel, "type": 0, "author": self.users[user]}
        message |= {key: [] for key in ("attachments", "embeds", "mention_roles")}
        message |= dict.fromkeys(("pinned", "tts", "mention_everyone", "edited_timestamp"))
        return message | {"content": content, "mentions": [BOT] if f"<@{BOT['id']}>" in content else []}

    def post(self, channel, user, content, **details):
        message = self.message(channel, user, content) | details
        self.messages[channel][message["id"]] = message
        self.channels[channel]["last_message_id"] = message["id"]
        self._announce("MESSAGE_CREATE", message)
        return message

    def edit(self, channel, message_id, content):
        self.messages[channel][message_id] |= {"content": content, "edited_timestamp": _now()}
        self._announce("MESSAGE_UPDATE", self.messages[channel][message_id])

    def delete(self, channel, message_id):
        del self.messages[channel][message_id]
        self._announce("MESSAGE_DELETE", {"id": message_id, "channel_id": channel})

    def _announce(self, name, message):
        guild = self.channels[message["channel_id"]].get("guild_id")
        self._emit(name, message | ({"guild_id": guild} if guild else {}))

    def history(self, channel, query):
        """Only the way in which the bot reads: backwards from `before`."""
        before = int(query.get("before", 2**64))
        earlier = [each for each in reversed(self.messages[channel].values()) if int(each["id"]) < before]
        return earlier[: int(query["limit"])]
