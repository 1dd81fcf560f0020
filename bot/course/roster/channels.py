"""Decides which channel a roster's team gets."""

from collections.abc import Collection, Sequence
from itertools import count

from adapters.files.roster_words import team_key
from adapters.platform import Channel, Platform
from storage.tables import Team

_STEM_LENGTH = 60


def choose(
    platform: Platform, team: str, rivals: Collection[str], channels: Sequence[Channel], in_use: Collection[str | None]
) -> Channel | str:
    """A channel to adopt, or the name of one to make. `rivals` are the own names of teams that await a channel.

    The answer depends on nothing but what it is given, so a channel that was made just before a crash is adopted.
    """
    own = own_name(platform, team)
    further = (platform.channel_name(f"{own[:_STEM_LENGTH]} team {each if each > 1 else ''}") for each in count(1))
    names = [platform.channel_name(team), own]
    while True:
        namesakes = [channel for channel in channels if channel.name in names]
        if free := [channel for channel in namesakes if channel.private and channel.id not in in_use]:
            return free[0]
        if all(channel.name != names[-1] for channel in namesakes):
            return names[-1]
        names = [next(name for name in further if name not in rivals)]


def own_name(platform: Platform, team: str) -> str:
    return platform.channel_name(f"team {team}" if team.isdecimal() else team)


def awaiting(platform: Platform, teams: Sequence[Team], name: str) -> Team | None:
    """The team with no channel yet that an admin means by its name, or by a channel's."""
    namesakes = [team for team in teams if team_key(team.name) == team_key(name)]
    alike = (team for team in teams if name in (platform.channel_name(team.name), own_name(platform, team.name)))
    return next((team for team in namesakes or alike if team.channel is None), None)
