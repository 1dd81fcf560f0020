"""A connection for each platform that has tokens. Each chat library is imported only if it is used."""

from typing import Protocol

from pydantic import SecretStr

from adapters.platform import Connection, Listener
from bot.settings import Settings


class QuietConnection(Connection, Protocol):
    async def connect_quietly(self) -> None:
        """Opens no gateway or socket, so it is safe beside a running bot."""


def connections_for(settings: Settings, listener: Listener) -> list[QuietConnection]:
    connections: list[QuietConnection] = []
    if settings.discord_token:
        from adapters.discord.connection import DiscordConnection

        addresses = address(settings.discord_api_url), address(settings.discord_gateway_url)
        connections.append(DiscordConnection(listener, secret(settings.discord_token), *addresses))
    if settings.slack_bot_token and settings.slack_app_token:
        from adapters.slack.connection import SlackConnection

        tokens = secret(settings.slack_bot_token), secret(settings.slack_app_token)
        connections.append(SlackConnection(listener, *tokens, address(settings.slack_api_url)))
    return connections


def secret(token: SecretStr | None) -> str:
    return token.get_secret_value() if token else ""


def address(url: object) -> str | None:
    return str(url) if url else None


def missing_token(settings: Settings) -> str | None:
    """The cause and the remedy."""
    if settings.slack_bot_token and not settings.slack_app_token:
        return (
            "Slack needs DESKMATE_SLACK_APP_TOKEN too. "
            "Make one with connections:write under the app's Basic Information, and add it to .env."
        )
    if settings.slack_app_token and not settings.slack_bot_token:
        return "Slack needs DESKMATE_SLACK_BOT_TOKEN too. Copy it from the app's OAuth & Permissions page to .env."
    if not (settings.discord_token or settings.slack_bot_token):
        return (
            "No token is set. Put DESKMATE_DISCORD_TOKEN, or DESKMATE_SLACK_BOT_TOKEN and "
            "DESKMATE_SLACK_APP_TOKEN, in .env, or let `deskmate setup` lead you there; `deskmate demo` needs none."
        )
    return None
