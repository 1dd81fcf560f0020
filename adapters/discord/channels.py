"""Lists a server's channels, and makes private ones for teams."""

import itertools
import re
import unicodedata
from collections import Counter

import discord

from adapters.discord.permissions import TO_WORK
from adapters.discord.servers import Server
from adapters.platform import AdapterError, Channel

_CATEGORY = "Teams"
_MAX_IN_CATEGORY = 50
_MAX_IN_SERVER = 500
_MAX_NAME = 100
_SERVER_FULL_CODE = 30013
_INVALID_FORM_CODE = 50035
_SERVER_FULL = (
    f"This server is at Discord's limit of {_MAX_IN_SERVER} channels, categories included. "
    "Delete some that are no longer used, then run this again."
)


def name_for(title: str) -> str:
    plain = re.sub("['’]", "", unicodedata.normalize("NFC", title).lower())
    # Marks are kept, since many scripts spell with them, and so are emoji.
    kept = (
        each if each == "_" or unicodedata.category(each).startswith(("L", "M", "N", "So")) else " " for each in plain
    )
    return "-".join("".join(kept).split())[:_MAX_NAME].rstrip("-") or "team"


async def visible(server: Server) -> list[Channel]:
    everything = await server.guild.fetch_channels()
    names = {each.id: each.name for each in everything}
    return [
        Channel(str(each.id), each.name, is_private(each), names.get(each.category_id or 0, ""))
        for each in sorted(everything, key=lambda each: (each.position, each.id))
        if isinstance(each, discord.TextChannel) and each.permissions_for(server.me).view_channel
    ]


def is_private(channel: discord.TextChannel) -> bool:
    return not channel.permissions_for(channel.guild.default_role).view_channel


async def create(server: Server, name: str) -> Channel:
    """Counts afresh each time, so it carries on rightly after an interruption, or after changes by hand."""
    guild, everything = server.guild, await server.guild.fetch_channels()
    held = Counter(each.category_id for each in everything)
    # Discord lets a bot grant only what it holds itself.
    granted = TO_WORK & server.me.guild_permissions
    overwrites: dict[discord.Role | discord.Member | discord.Object, discord.PermissionOverwrite] = {
        guild.default_role: discord.PermissionOverwrite(view_channel=False),
        server.me: discord.PermissionOverwrite.from_pair(granted, discord.Permissions.none()),
    }
    titles = itertools.chain([_CATEGORY], (f"{_CATEGORY} {number}" for number in itertools.count(2)))
    while True:
        title = next(titles)
        namesakes = [
            each
            for each in everything
            if isinstance(each, discord.CategoryChannel) and each.name.casefold() == title.casefold()
        ]
        usable = [each for each in namesakes if held[each.id] < _MAX_IN_CATEGORY and _may_add_to(each, server.me)]
        if namesakes and not usable:
            continue
        if len(everything) + (1 if usable else 2) > _MAX_IN_SERVER:
            raise AdapterError(_SERVER_FULL)
        try:
            category = usable[0] if usable else await guild.create_category(title, overwrites=overwrites)
            made = await guild.create_text_channel(name_for(name), category=category, overwrites=overwrites)
        except discord.HTTPException as error:
            # The count falls short where Discord left out channels that the bot cannot see.
            if error.code == _SERVER_FULL_CODE:
                raise AdapterError(_SERVER_FULL) from error
            if not (usable and error.code == _INVALID_FORM_CODE and "parent_id" in error.text):
                raise
        else:
            return Channel(str(made.id), made.name, private=True, category=category.name)


def _may_add_to(category: discord.CategoryChannel, me: discord.Member) -> bool:
    held = category.permissions_for(me)
    return held.view_channel and held.manage_channels
