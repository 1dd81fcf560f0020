"""All that the bot asks of a server and of the gateway."""

import discord

INTENTS = discord.Intents(guilds=True, guild_messages=True, dm_messages=True, message_content=True)
TO_READ = discord.Permissions(view_channel=True, read_message_history=True)
TO_WORK = TO_READ | discord.Permissions(
    send_messages=True, embed_links=True, attach_files=True, create_public_threads=True, send_messages_in_threads=True
)
"""What the bot needs in each channel that it works in, and what it gives a team's members in theirs."""
PERMISSIONS = TO_WORK | discord.Permissions(manage_channels=True, manage_roles=True)

# By discord.py's name: the name in Discord's settings, and what cannot be done without.
USES = {
    "view_channel": ("View Channel", "see the teams' channels"),
    "send_messages": ("Send Messages", "post notices and reports"),
    "embed_links": ("Embed Links", "post long messages"),
    "attach_files": ("Attach Files", "attach a report's chart and page"),
    "read_message_history": ("Read Message History", "catch up after being away"),
    "create_public_threads": ("Create Public Threads", "open a thread to pair in"),
    "send_messages_in_threads": ("Send Messages in Threads", "answer in a thread"),
    "manage_channels": ("Manage Channels", "create team channels from a roster"),
    "manage_roles": ("Manage Roles", "let students into their team's channel"),
}


def missing(needed: discord.Permissions, held: discord.Permissions) -> list[str]:
    return [name for flag, (name, _) in USES.items() if getattr(needed, flag) and not getattr(held, flag)]


def is_admin(held: discord.Permissions) -> bool:
    return held.administrator or held.manage_guild
