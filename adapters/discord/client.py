"""Hears Discord's gateway and tells the listener."""

from typing import Any

import discord
from discord import app_commands

from adapters.cards import Command
from adapters.discord import incoming
from adapters.discord.answering import Answerer
from adapters.discord.shards import Shards
from adapters.events import BotRemoved, Invocation, MessageEdited, MessagesDeleted, Missed, Place, PlaceDeleted
from adapters.platform import SLASH_COMMAND, Listener


class Client(Shards):
    def __init__(self, listener: Listener) -> None:
        super().__init__(listener)
        self._answerer = Answerer(listener)
        self.syncs_commands = True
        self.tree = app_commands.CommandTree(self)
        group = app_commands.Group(name=SLASH_COMMAND, description="Help with teamwork")
        for command in listener.commands:
            group.add_command(self._slash_command(command))
        self.tree.add_command(group)

    async def setup_hook(self) -> None:
        if self.syncs_commands:
            await self.tree.sync()

    async def on_guild_remove(self, guild: discord.Guild) -> None:
        await self._tell(BotRemoved(incoming.PLATFORM, str(guild.id)))

    async def on_message(self, message: discord.Message) -> None:
        if incoming.is_human(message) and self.user:
            place = await self._place(message.channel.id, message.guild is None)
            await self._tell(incoming.posted(message, place, self.user.id))

    async def on_raw_message_edit(self, event: discord.RawMessageUpdateEvent) -> None:
        message = event.message
        if incoming.is_human(message) and message.edited_at and self.user:
            place = await self._place(event.channel_id, event.guild_id is None)
            edited = incoming.posted(message, place, self.user.id)
            await self._tell(MessageEdited(edited, message.edited_at))

    async def on_raw_message_delete(self, event: discord.RawMessageDeleteEvent) -> None:
        place = await self._place(event.channel_id, event.guild_id is None)
        await self._tell(MessagesDeleted(place, (str(event.message_id),)))

    async def on_raw_bulk_message_delete(self, event: discord.RawBulkMessageDeleteEvent) -> None:
        place = await self._place(event.channel_id, event.guild_id is None)
        await self._tell(MessagesDeleted(place, tuple(map(str, event.message_ids))))

    async def on_raw_thread_delete(self, event: discord.RawThreadDeleteEvent) -> None:
        place = Place(incoming.PLATFORM, str(event.guild_id), str(event.parent_id), str(event.thread_id))
        await self._tell(PlaceDeleted(place))

    async def on_guild_channel_delete(self, channel: discord.abc.GuildChannel) -> None:
        await self._tell(PlaceDeleted(incoming.place_of(channel)))

    async def on_interaction(self, interaction: discord.Interaction) -> None:
        if interaction.type in (discord.InteractionType.component, discord.InteractionType.modal_submit):
            await self._answer(interaction, incoming.button_or_form(interaction))

    async def _place(self, channel_id: int, direct: bool) -> Place:
        if direct:
            return Place(incoming.PLATFORM, None, str(channel_id), direct=True)
        # Archived threads are not cached, and only the thread knows its channel.
        try:
            return incoming.place_of(self.get_channel(channel_id) or await self.fetch_channel(channel_id))
        except Exception:
            await self._tell(Missed(incoming.PLATFORM))
            raise

    async def _answer(self, interaction: discord.Interaction, invocation: Invocation) -> None:
        self._finish_before_closing()
        await self._answerer.answer(interaction, invocation)

    def _slash_command(self, command: Command) -> app_commands.Command[Any, ..., None]:
        # discord.py reads a command's options from its callback's signature.
        async def bare(interaction: discord.Interaction) -> None:
            await self._answer(interaction, incoming.invocation(interaction, command.name))

        async def with_text(interaction: discord.Interaction, value: str = "") -> None:
            await self._answer(interaction, incoming.invocation(interaction, command.name, argument=value))

        async def with_person(interaction: discord.Interaction, value: discord.User) -> None:
            person = incoming.person_of(value)
            await self._answer(interaction, incoming.invocation(interaction, command.name, person=person))

        callback: Any = bare
        if option := command.option:
            callback = with_person if option.kind == "person" else with_text
            callback = app_commands.describe(value=option.description)(callback)
            callback = app_commands.rename(value=option.name)(callback)
        return app_commands.Command(name=command.name, description=command.description, callback=callback)
