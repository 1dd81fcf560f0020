"""What `deskmate setup` and `deskmate doctor` need of Slack."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from adapters.platform import Finding
from adapters.slack import diagnosis
from adapters.slack.api import Api, Json


@dataclass(frozen=True)
class Inspection:
    findings: Sequence[Finding]
    spaces: Mapping[str, str]
    """The workspace's name by its id. Empty if the bot token does not work."""


def manifest() -> Json:
    return dict(json.loads((Path(__file__).parent / "manifest.json").read_bytes()))


def creation_url() -> str:
    """Opens Slack's page for a new app, with the manifest filled in."""
    compact = json.dumps(manifest(), separators=(",", ":"))
    return f"https://api.slack.com/apps?new_app=1&manifest_json={quote(compact, safe='')}"


async def inspect(bot_token: str, app_token: str, api_url: str | None = None) -> Inspection:
    """Never fails, and opens no socket, so it is safe beside a running bot."""
    identity, findings = await diagnosis.examine(Api(bot_token, api_url), app_token)
    return Inspection(findings, {identity.space: identity.space_name} if identity else {})
