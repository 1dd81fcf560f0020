"""Refuses a second bot on this machine. It would answer twice on Discord, and take events away on Slack."""

import hashlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from platformdirs import user_state_path

from bot.connections import secret
from bot.settings import Settings
from storage.locking import sole_use


@contextmanager
def only_bot(settings: Settings) -> Iterator[None]:
    tokens = {
        "Discord": (settings.discord_api_url, secret(settings.discord_token)),
        "Slack": (settings.slack_api_url, secret(settings.slack_bot_token)),
    }
    with ExitStack() as stack:
        for platform, (server, token) in tokens.items():
            if token:
                name = hashlib.sha256(f"{server} {token}".encode()).hexdigest()[:32]
                refusal = f"Another Deskmate is running with this {platform} token. Stop it first."
                stack.enter_context(sole_use(user_state_path("deskmate", appauthor=False) / f"{name}.lock", refusal))
        yield
