"""Reads what was said in a channel and its threads."""

from collections.abc import AsyncIterator, Collection
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import Any

import discord

from adapters.discord import incoming
from adapters.discord.permissions import TO_READ
from adapters.discord.servers import Server
from adapters.events import MessageEdited, MessagePosted, Person, Place


async def read(client: discord.Client, place: Place, since: datetime) -> AsyncIterator[MessagePosted | MessageEdited]:
    bot_id = client.user.id if client.user else 0
    if place.direct:
        async for message in _messages(client.get_partial_messageable(int(place.channel)), since):
            yield _event(message, incoming.posted(message, place, bot_id))
        return
    server = await Server.find(client, place.space)
    channel = await server.channel(place)
    # Without Read Message History, Discord answers as if nothing had been said.
    server.require(TO_READ, channel)
    authors: dict[int, Person] = {}
    async for message in _with_threads(channel, since):
        # History lacks the names that people go by in the server.
        if message.author.id not in authors:
            authors[message.author.id] = incoming.person_of(await server.member(message.author.id) or message.author)
        posted = incoming.posted(message, incoming.place_of(message.channel), bot_id)
        yield _event(message, replace(posted, author=authors[message.author.id]))


async def find_own(
    client: discord.Client, place: Place, sent: dict[str, Any], since: datetime, others: Collection[str]
) -> str | None:
    """History has no nonces, so a message is known by what it was sent with."""
    text = sent["embed"].description if "embed" in sent else sent["content"]
    source = client.get_partial_messageable(int(place.thread or place.channel))
    with suppress(discord.NotFound):  # its thread has yet to be opened
        async for message in source.history(limit=None, after=since, oldest_first=False):
            shown = message.content or "".join(each.description or "" for each in message.embeds)
            if message.author == client.user and shown.split() == text.split() and str(message.id) not in others:
                return str(message.id)
    return None


def _event(message: discord.Message, posted: MessagePosted) -> MessagePosted | MessageEdited:
    posted = replace(posted, backfilled=True)
    return MessageEdited(posted, message.edited_at) if message.edited_at else posted


async def _with_threads(channel: discord.TextChannel, since: datetime) -> AsyncIterator[discord.Message]:
    async for message in _messages(channel, since):
        yield message
    refusal = None
    for thread in await _threads(channel, since):
        try:
            async for message in _messages(thread, since):
                yield message
        except discord.NotFound:  # deleted since it was listed, so nothing of it is missing
            continue
        except discord.Forbidden as error:
            if not thread.is_private():  # Discord may list a private one that the bot is not in
                refusal = error
    if refusal:
        raise refusal


async def _threads(channel: discord.TextChannel, since: datetime) -> list[discord.Thread]:
    """Private threads count only if the bot was let in, as when it listens."""
    # Active ones first, so that a thread that is archived meanwhile is still in one of the lists.
    threads = [each for each in await channel.guild.active_threads() if each.parent_id == channel.id]
    async for thread in channel.archived_threads(limit=None):
        if thread.archive_timestamp < since:  # the most lately archived come first
            break
        threads.append(thread)
    if not channel.is_news():
        threads += [each async for each in channel.archived_threads(limit=None, private=True, joined=True)]
    first = discord.utils.time_snowflake(since)
    return list({each.id: each for each in threads if (each.last_message_id or first) >= first}.values())


async def _messages(source: discord.abc.Messageable, since: datetime) -> AsyncIterator[discord.Message]:
    just_before = discord.Object(discord.utils.time_snowflake(since) - 1)
    async for message in source.history(limit=None, after=just_before, oldest_first=False):
        if incoming.is_human(message):
            yield message
