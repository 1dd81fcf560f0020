"""Looks up a server, its channels and its members, with a gateway session or without."""

from dataclasses import dataclass

import discord

from adapters.discord import permissions
from adapters.events import Place
from adapters.platform import AdapterError, ChannelGone

_UNKNOWN_CHANNEL_CODE = 10003
_UNKNOWN_MEMBER_CODES = (10007, 10013)
_MEMBERS_A_PAGE = 1000


@dataclass(frozen=True)
class Server:
    client: discord.Client
    guild: discord.Guild
    me: discord.Member

    @staticmethod
    async def find(client: discord.Client, space: str | None) -> "Server":
        if space is None or client.user is None:
            raise AdapterError("That only works in a server. Run it in your course's.")
        guild = client.get_guild(int(space))
        if guild and not guild.unavailable and guild.me:
            return Server(client, guild, guild.me)
        try:
            guild = await client.fetch_guild(int(space), with_counts=False)
        except (discord.NotFound, discord.Forbidden) as error:
            raise AdapterError("I am not in that server. Invite me with the link from `deskmate setup`.") from error
        return Server(client, guild, await guild.fetch_member(client.user.id))

    async def channel(self, place: Place, *, fresh: bool = True) -> discord.TextChannel:
        """The gateway's copy lags behind the bot's own changes, so it is used only if not `fresh`."""
        channel: object = None if fresh else self.guild.get_channel(int(place.channel))
        try:
            # Of a channel that the bot cannot see, the gateway gives a made-up name and made-up permissions.
            if not (isinstance(channel, discord.TextChannel) and channel.permissions_for(self.me).view_channel):
                channel = await self.guild.fetch_channel(int(place.channel))
        except discord.NotFound as error:
            if error.code != _UNKNOWN_CHANNEL_CODE:  # a proxy's 404 is no proof, and a team would be deleted on it
                raise
            raise ChannelGone("That channel no longer exists. Choose another.") from error
        except discord.Forbidden as error:
            raise _lacking(["View Channel"], "that channel") from error
        if not isinstance(channel, discord.TextChannel):
            raise AdapterError("I can only work in a text channel that I can see. Run this in one.")
        return channel

    def require(self, needed: discord.Permissions, channel: discord.TextChannel) -> None:
        if missing := permissions.missing(needed, channel.permissions_for(self.me)):
            raise _lacking(missing, f"#{channel.name}")

    async def member(self, user: int) -> discord.Member | None:
        """None if they have left."""
        try:
            return await self.guild.fetch_member(user)
        except discord.NotFound as error:
            if error.code in _UNKNOWN_MEMBER_CODES:
                return None
            raise

    async def members(self) -> list[discord.Member] | None:
        """None unless Server Members Intent is switched on. That is asked each time, so it needs no restart."""
        flags = (await self.client.application_info()).flags
        if not (flags.gateway_guild_members or flags.gateway_guild_members_limited):
            return None
        # Not Guild.fetch_members, which wants the intent on the gateway too. There it could not be optional.
        members: list[discord.Member] = []
        while True:
            page = await self.client.http.get_members(self.guild.id, _MEMBERS_A_PAGE, members[-1].id if members else 0)
            members += [discord.Member(data=each, guild=self.guild, state=self.guild._state) for each in page]
            if len(page) < _MEMBERS_A_PAGE:
                return members


def _lacking(names: list[str], where: str) -> AdapterError:
    return AdapterError(
        f"I lack these permissions in {where}: {', '.join(names)}. "
        "Grant them under Edit Channel, Permissions, then run this again."
    )
