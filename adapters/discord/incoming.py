"""Discord's messages and interactions in neutral terms."""

import re
from typing import Any, cast

import discord

from adapters.cards import read_button_id
from adapters.discord.permissions import is_admin
from adapters.events import Attachment, Invocation, MessagePosted, Person, Place

PLATFORM = "discord"
_HUMAN_TYPES = (discord.MessageType.default, discord.MessageType.reply)
_TAG = re.compile(r"<(?P<sigil>@!?|@&|#)(?P<id>\d+)>|<a?(?P<emoji>:\w+:)\d+>")


def place_of(channel: Any) -> Place:
    guild = getattr(channel, "guild", None)
    if guild is None:
        return Place(PLATFORM, None, str(channel.id), direct=True)
    if isinstance(channel, discord.Thread):
        return Place(PLATFORM, str(guild.id), str(channel.parent_id), str(channel.id))
    return Place(PLATFORM, str(guild.id), str(channel.id))


def person_of(user: discord.User | discord.Member) -> Person:
    return Person(str(user.id), user.display_name)


def is_human(message: discord.Message) -> bool:
    return message.type in _HUMAN_TYPES and not (message.author.bot or message.author.system or message.webhook_id)


def posted(message: discord.Message, place: Place, bot_id: int) -> MessagePosted:
    reference = message.reference if message.type is discord.MessageType.reply else None
    replied_to = reference.resolved if reference else None
    # Autocomplete offers the bot's own role beside the bot, under the same name.
    own_role = message.guild.self_role if message.guild else None
    return MessagePosted(
        place=place,
        id=str(message.id),
        author=person_of(message.author),
        text=_plain_text(message),
        sent_at=message.created_at,
        mentions_bot=bot_id in message.raw_mentions
        or (own_role is not None and own_role.id in message.raw_role_mentions)
        or (isinstance(replied_to, discord.Message) and replied_to.author.id == bot_id),
        reply_to=str(reference.message_id) if reference else None,
        attachments=tuple(Attachment(file.filename, file.size, file.url) for file in message.attachments),
    )


def _plain_text(message: discord.Message) -> str:
    mentions = {str(user.id): person_of(user).mention for user in message.mentions}

    def plain(tag: re.Match[str]) -> str:
        return tag["emoji"] or ("#channel" if tag["sigil"] == "#" else mentions.get(tag["id"], "@someone"))

    return _TAG.sub(plain, message.content)


def invocation(interaction: discord.Interaction, action: str, **details: Any) -> Invocation:
    return Invocation(
        action=action,
        place=place_of(interaction.channel),
        caller=person_of(interaction.user),
        is_admin=interaction.guild_id is not None and is_admin(interaction.permissions),
        **details,
    )


def button_or_form(interaction: discord.Interaction) -> Invocation:
    data = cast(dict[str, Any], interaction.data)
    action, argument = read_button_id(data["custom_id"])
    inputs = [label["component"] for label in data.get("components", [])]
    uploads = data.get("resolved", {}).get("attachments", {})
    fields, files = {}, {}
    for each in inputs:
        values = each.get("values") or []
        if each["type"] != discord.ComponentType.file_upload.value:
            fields[each["custom_id"]] = each.get("value") or "".join(values)
        elif values:
            file = uploads[str(values[0])]
            files[each["custom_id"]] = Attachment(file["filename"], file["size"], file["url"])
    return invocation(interaction, action, argument=argument, fields=fields, files=files)
