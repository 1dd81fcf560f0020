"""Lists and creates channels, and sees to who is in them."""

import re
import unicodedata

from adapters.platform import AdapterError, Channel, Readers
from adapters.slack import messages
from adapters.slack.api import NOT_IN_CHANNEL, Api, Json, Refused
from adapters.slack.people import People, is_admin

_MAX_NAME = 80


def name_for(title: str) -> str:
    lowered = unicodedata.normalize("NFKC", title).lower()
    # Slack takes the letters of any script. Not \w, which would split those that write vowels as marks.
    kept = "".join(each if each == "_" or _is_part_of_a_word(each) else "-" for each in re.sub("['’]", "", lowered))
    name = re.sub("-+", "-", kept).strip("-_")[:_MAX_NAME].rstrip("-_")
    return name if any(map(str.isalnum, name)) else "team"


def _is_part_of_a_word(character: str) -> bool:
    is_mark = unicodedata.category(character) in ("Mn", "Mc") and not "\ufe00" <= character <= "\ufe0f"
    return character.isalnum() or is_mark


class Channels:
    def __init__(self, api: Api, people: People) -> None:
        self._api, self._people = api, people

    async def visible(self) -> list[Channel]:
        kinds = "public_channel,private_channel"
        listed = await self._api.listed("conversations.list", "channels", types=kinds, exclude_archived=True)
        return [_channel(each) for each in listed]

    async def joined(self, channel_id: str) -> Channel:
        """Raises unless the bot can read and post there."""
        described = await self._describe(channel_id)
        if described.get("is_archived"):
            raise AdapterError(f"#{described['name']} is archived. Unarchive it, or use another channel.")
        if not described.get("is_member"):
            raise AdapterError(NOT_IN_CHANNEL)
        return _channel(described)

    async def create(self, title: str) -> Channel:
        name = name_for(title)
        try:
            created = await self._api.call_in_turn("conversations.create", name=name, is_private=True)
        except Refused as refusal:
            if refusal.code != "name_taken":
                raise
            raise AdapterError(
                f"The name #{name} is taken, perhaps by a private or archived channel that I cannot see. "
                "Type /invite @Deskmate in that channel, or rename it, then try again."
            ) from refusal
        return _channel(created["channel"])

    async def set_access(self, channel_id: str, user: str, *, allowed: bool) -> None:
        channel = _channel(await self._describe(channel_id))
        if not channel.private:
            if allowed:
                return
            raise AdapterError(f"#{channel.name} is public, so I can keep nobody out. Make it private in its settings.")
        try:
            if allowed:
                await self._api.call_in_turn("conversations.invite", channel=channel_id, users=user)
            else:
                await self._api.call_in_turn("conversations.kick", channel=channel_id, user=user)
        except Refused as refusal:
            if refusal.code in ("user_not_found", "already_in_channel" if allowed else "not_in_channel"):
                return
            if not (await self._people.look_up(user)).get("deleted"):
                raise

    async def readers(self, channel_id: str) -> Readers:
        channel = _channel(await self._describe(channel_id))
        users = await self._people.among(await self._api.listed("conversations.members", "members", channel=channel_id))
        admins = frozenset(user["id"] for user in users if is_admin(user))
        return Readers(tuple(map(messages.person_of, users)), admins, everyone=not channel.private)

    async def _describe(self, channel_id: str) -> Json:
        try:
            return dict((await self._api.call("conversations.info", channel=channel_id))["channel"])
        except Refused as refusal:
            if refusal.needed in ("im:read", "mpim:read"):
                raise AdapterError("This is a direct conversation. Run this in a channel.") from refusal
            raise


def _channel(described: Json) -> Channel:
    return Channel(described["id"], described["name"], bool(described.get("is_private")))
