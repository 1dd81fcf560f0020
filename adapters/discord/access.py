"""Who can read a channel, and letting people in and out."""

import discord

from adapters.discord import incoming
from adapters.discord.channels import is_private
from adapters.discord.permissions import TO_WORK, is_admin
from adapters.discord.servers import Server
from adapters.platform import Readers


async def readers(server: Server, channel: discord.TextChannel) -> Readers:
    """An Administrator role is not called unlisted: it opens every channel, and holds only admins."""
    everyone = not is_private(channel)
    roles = [
        role
        for role in server.guild.roles
        if not (everyone or role.permissions.administrator or role.is_bot_managed())
        and channel.permissions_for(role).view_channel
    ]
    listed = await server.members() if roles else None
    if listed is None:
        named = {target.id for target in channel.overwrites if not server.guild.get_role(target.id)}
        ids = (named | {server.guild.owner_id or server.me.id}) - {server.me.id}
        members = [member for user in sorted(ids) if (member := await server.member(user))]
    else:
        members, roles = listed, []
    people = [member for member in members if not member.bot and channel.permissions_for(member).view_channel]
    return Readers(
        people=tuple(map(incoming.person_of, people)),
        admins=frozenset(str(member.id) for member in people if is_admin(member.guild_permissions)),
        everyone=everyone,
        unlisted_roles=tuple(role.name for role in roles),
    )


async def let_in(server: Server, channel: discord.TextChannel, user: int) -> None:
    member = await server.member(user)
    if member is None or channel.permissions_for(member).view_channel:
        return
    allow, deny = channel.overwrites_for(member).pair()
    deny.view_channel = False  # whatever else a moderator denied them stays denied
    allow |= TO_WORK & server.me.guild_permissions & channel.permissions_for(server.me) & ~deny
    await channel.set_permissions(member, overwrite=discord.PermissionOverwrite.from_pair(allow, deny))


async def take_out(server: Server, channel: discord.TextChannel, user: int) -> None:
    member = await server.member(user)
    overwrite = channel.overwrites_for(discord.Object(user))
    if member and is_private(channel) and _reads_by_role(member, channel):
        if overwrite.view_channel is not False:
            await channel.set_permissions(member, view_channel=False)
    elif overwrite.view_channel:  # of somebody who has left too, or they would be back in on rejoining
        await server.client.http.delete_channel_permissions(channel.id, user)


def _reads_by_role(member: discord.Member, channel: discord.TextChannel) -> bool:
    """Not so of an administrator, whom nothing can shut out."""
    return not member.guild_permissions.administrator and any(
        channel.permissions_for(role).view_channel for role in member.roles
    )
