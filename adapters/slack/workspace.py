"""All that the bot can do in a Slack workspace with no socket."""

from collections.abc import AsyncIterator, Collection, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import replace
from datetime import datetime

from adapters.cards import Card
from adapters.events import Attachment, MessageEdited, MessagePosted, Person, Place
from adapters.platform import AdapterError, Channel, Finding, Names, Readers
from adapters.slack import attachments, channels, diagnosis, history, messages, sending
from adapters.slack.api import Api, Json
from adapters.slack.people import People
from adapters.slack.reactions import TypingReactions


class SlackWorkspace:
    name = messages.PLATFORM

    def __init__(self, bot_token: str, app_token: str, api_url: str | None = None) -> None:
        self.api = Api(bot_token, api_url)
        self.people = People(self.api)
        self.identity = diagnosis.Identity()
        self._app_token = app_token
        self._channels = channels.Channels(self.api, self.people)
        self._typing = TypingReactions(self.api.client)

    async def connect_quietly(self) -> None:
        """Opens no socket: Slack would share a running bot's events with it."""
        self.identity = await diagnosis.identify(self.api)

    async def close(self) -> None:
        await self._typing.close()

    @property
    def is_listening(self) -> bool:
        return False

    @property
    def finds_by_email(self) -> bool:
        return not self.api.lacks("users:read.email")

    async def send(self, place: Place, card: Card, key: str) -> str:
        return await sending.send(self.api.client, place, card, key=key)

    async def find_sent(
        self, place: Place, card: Card, key: str, since: datetime, others: Collection[str]
    ) -> str | None:
        async for message in history.directly_in(self.api, place, since):
            found = sending.id_if_shown(message, card, key) if message.get("user") == self.identity.bot_user else None
            if found and found not in others:
                return found
        return None

    async def open_inbox(self, space: str, user: str) -> Place:
        return await sending.open_inbox(self.api.client, space, user)

    async def check_channel(self, place: Place) -> Names:
        channel = await self._channels.joined(place.channel)
        for scope in (f"{'groups' if channel.private else 'channels'}:history", "chat:write"):
            self.api.require(scope)
        return Names(self.identity.space_name, channel.name)

    async def download(self, attachment: Attachment, limit: int) -> bytes:
        return await attachments.download(self.api.client, attachment, limit)

    def typing(self, place: Place, message_id: str | None = None) -> AbstractAsyncContextManager[None]:
        return self._typing.shown(place.channel, message_id)

    async def posted(self, message: Json, channel: str) -> MessagePosted:
        people = await self.people.in_message(message)
        own = self.identity.bot_user
        if people.get(own) == Person(own, own):  # Slack would not say, and the text is stored only once
            people[own] = Person(own, "Deskmate")
        posted = messages.posted(message, self.identity.space, channel, people, own)
        return replace(posted, attachments=attachments.of_message(message))

    async def history(self, place: Place, since: datetime) -> AsyncIterator[MessagePosted | MessageEdited]:
        async for message in history.sent_since(self.api, place.channel, since):
            posted = replace(await self.posted(message, place.channel), backfilled=True)
            yield MessageEdited(posted, messages.time_of(message["edited"]["ts"])) if "edited" in message else posted

    async def space_name(self, space: str) -> str:
        self._require_own(space)
        return self.identity.space_name

    async def people_by_email(self, space: str) -> Mapping[str, Person]:
        self._require_own(space)
        return await self.people.by_email()

    async def channels(self, space: str) -> Sequence[Channel]:
        self._require_own(space)
        return await self._channels.visible()

    def channel_name(self, title: str) -> str:
        return channels.name_for(title)

    async def create_channel(self, space: str, name: str) -> Channel:
        self._require_own(space)
        return await self._channels.create(name)

    async def set_access(self, place: Place, user: str, *, allowed: bool) -> None:
        await self._channels.set_access(place.channel, user, allowed=allowed)

    async def readers(self, place: Place) -> Readers:
        return await self._channels.readers(place.channel)

    async def diagnose(self, space: str) -> Sequence[Finding]:
        return (await diagnosis.examine(self.api, self._app_token, space))[1]

    def _require_own(self, space: str) -> None:
        """A database can hold the course of an earlier token's workspace, which must not be served this one's."""
        if space != self.identity.space:
            raise AdapterError(
                f"My token is for the workspace {self.identity.space_name}, and this course is in another. "
                "Set DESKMATE_SLACK_BOT_TOKEN to the token of the course's workspace."
            )
