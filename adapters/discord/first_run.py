"""What `deskmate setup` and `deskmate doctor` need. All of it is REST, so it is safe beside a running bot."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass, field

import aiohttp
import discord

from adapters.discord import errors
from adapters.discord.permissions import PERMISSIONS, TO_WORK, USES
from adapters.discord.servers import Server
from adapters.platform import AdapterError, Advice, Finding

__all__ = ["PERMISSIONS", "Inspection", "diagnose", "inspect", "invite_url", "use_api"]

_TOKEN = "Discord token"
_SECONDS = 20
_FAULTS = (discord.DiscordException, aiohttp.ClientError, OSError)


@dataclass(frozen=True)
class Inspection:
    findings: tuple[Finding, ...]
    """Of the token and the application. Permissions differ by server, and are `Platform.diagnose`'s to check."""
    application_id: str | None = None
    """None if Discord refused the token or could not be reached."""
    spaces: Mapping[str, str] = field(default_factory=dict)
    """The name of each server that has the bot, by id."""


def invite_url(application_id: str) -> str:
    return discord.utils.oauth_url(application_id, permissions=PERMISSIONS, scopes=("bot", "applications.commands"))


def use_api(api_url: str | None) -> None:
    discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False
    if api_url:  # discord.py takes its addresses from class attributes only
        discord.http.Route.BASE = api_url.rstrip("/")


async def inspect(token: str, api_url: str | None = None) -> Inspection:
    """Never fails."""
    if not (token.isascii() and token.strip().isprintable()):
        return Inspection((Finding(_TOKEN, "The token holds characters that no token has.", errors.RESET_TOKEN),))
    use_api(api_url)
    try:
        async with discord.Client(intents=discord.Intents(guilds=True)) as client, asyncio.timeout(_SECONDS):
            await client.login(token)
            application = client.application or await client.application_info()
            spaces = {str(guild.id): guild.name async for guild in client.fetch_guilds(limit=None, with_counts=False)}
    except _FAULTS as error:
        return Inspection((_unanswered(error),))
    return Inspection(tuple(_of_application(application)), str(application.id), spaces)


async def diagnose(client: discord.Client, space: str) -> list[Finding]:
    findings: list[Finding] = []
    try:
        async with asyncio.timeout(_SECONDS):
            application = await client.application_info()
            findings += _of_application(application)
            invite = invite_url(str(application.id))
            try:
                held = (await Server.find(client, space)).me.guild_permissions
            except AdapterError:
                return [*findings, Finding("Discord server", "The bot is not in the server.", f"Invite it: {invite}")]
    except _FAULTS as error:
        return [*(each for each in findings if each.subject != _TOKEN), _unanswered(error)]
    for flag, (name, use) in USES.items():
        remedy = f"Switch it on for the bot's role under Server Settings, Roles, or invite the bot again: {invite}"
        subject, kind = f"{name} permission", Finding if getattr(TO_WORK, flag) else Advice
        problem = f"Without it the bot cannot {use}."
        findings.append(Finding(subject) if getattr(held, flag) else kind(subject, problem, remedy))
    return findings


def _of_application(application: discord.AppInfo) -> list[Finding]:
    flags = application.flags
    reads = flags.gateway_message_content or flags.gateway_message_content_limited
    fault = () if reads else (errors.NO_CONTENT, errors.ALLOW_CONTENT)
    findings = [Finding(_TOKEN), Finding("Message Content Intent", *fault)]
    if application.interactions_endpoint_url:
        problem = "Discord sends commands to that address, so the bot never gets them."
        remedy = "Clear it in the developer portal, under General Information."
        findings.append(Finding("Interactions Endpoint URL", problem, remedy))
    if application.bot_require_code_grant:
        problem = "While it is on, the invitation link does not work."
        remedy = "Switch it off in the developer portal, under Bot."
        findings.append(Finding("Requires OAuth2 Code Grant", problem, remedy))
    if application.bot_public:
        problem = "While it is on, anybody can add the bot to their own server, and use it at your cost."
        remedy = "In the developer portal, set Install Link to None under Installation, then switch it off under Bot."
        findings.append(Advice("Public Bot", problem, remedy))
    return findings


def _unanswered(error: Exception) -> Finding:
    status = error.status if isinstance(error, discord.HTTPException) else None
    if isinstance(error, discord.LoginFailure) or status == 401:
        return Finding(_TOKEN, errors.BAD_TOKEN, errors.RESET_TOKEN)
    problem = f"Discord answered HTTP {status}." if status else "Discord cannot be reached."
    return Finding("Connection to Discord", problem, errors.CHECK_NETWORK)
