"""Checks the two tokens, and the scopes that the manifest asks for."""

import re
from contextlib import suppress
from dataclasses import dataclass

from adapters.platform import AdapterError, Advice, Busy, Finding
from adapters.slack.api import ADD_SCOPE, Api, Json, Refused

SCOPES = {
    "channels:history": "read public team channels",
    "channels:read": "see public channels and who is in them",
    "chat:write": "post messages",
    "commands": "offer /deskmate",
    "files:read": "read uploaded rosters and code",
    "files:write": "send reports and exports",
    "groups:history": "read private team channels",
    "groups:read": "see private channels and who is in them",
    "groups:write": "create team channels and move students between them",
    "im:history": "read direct messages to me",
    "im:write": "send direct messages",
    "reactions:write": "show that a reply is coming",
    "users:read": "see people's names, and who is an admin",
    "users:read.email": "link a roster to accounts by e-mail",
}
# Only rosters need these, and some institutions will not grant them.
_OPTIONAL = ("groups:write", "users:read.email")
_BOT_TOKEN = ("DESKMATE_SLACK_BOT_TOKEN", "the xoxb- token under OAuth & Permissions")
_APP_TOKEN = ("DESKMATE_SLACK_APP_TOKEN", "an xapp- token with connections:write, made under Basic Information")


@dataclass(frozen=True)
class Identity:
    space: str = ""
    space_name: str = ""
    bot_user: str = ""
    bot: str = ""


class Unusable(AdapterError):
    def __init__(self, problem: str, remedy: str) -> None:
        super().__init__(f"{problem} {remedy}")
        self.problem, self.remedy = problem, remedy


async def identify(api: Api) -> Identity:
    answer = await _try_token(api, "auth.test", *_BOT_TOKEN)
    if not answer.get("bot_id"):
        raise _refused("it is not a bot's token", *_BOT_TOKEN)
    return Identity(answer["team_id"], answer["team"], answer["user_id"], answer["bot_id"])


async def socket_address(api: Api, app_token: str) -> str:
    """An address that is never used takes no events from a running bot."""
    return str((await _try_token(api, "apps.connections.open", *_APP_TOKEN, token=app_token))["url"])


def require_scopes(api: Api) -> None:
    if missing := [scope for scope in SCOPES if api.lacks(scope) and scope not in _OPTIONAL]:
        raise AdapterError(
            f"The Slack app lacks these scopes: {', '.join(missing)}. "
            "Add them under OAuth & Permissions and reinstall the app."
        )


async def examine(api: Api, app_token: str, space: str | None = None) -> tuple[Identity | None, list[Finding]]:
    identity, bot_finding, app_finding = None, Finding("Slack bot token"), Finding("Slack app token")
    try:
        identity = await identify(api)
        if space and space != identity.space:
            raise _refused(f"it is for another workspace, {identity.space_name}", *_BOT_TOKEN)
    except Unusable as error:
        bot_finding = Finding(bot_finding.subject, error.problem, error.remedy)
    try:
        await socket_address(api, app_token)
        if identity:
            await _require_one_app(api, identity, app_token)
    except Unusable as error:
        app_finding = Finding(app_finding.subject, error.problem, error.remedy)
    return identity, [bot_finding, app_finding, *(_scope_findings(api) if identity else ())]


async def _require_one_app(api: Api, identity: Identity, app_token: str) -> None:
    """Tokens of two apps each work, and the bot then hears nothing of its workspace."""
    named = re.match(r"xapp-\d+-(A\w+)-", app_token)
    with suppress(Busy, Refused):  # a missing scope has its own finding
        if named and (await api.call("bots.info", bot=identity.bot))["bot"].get("app_id", named[1]) != named[1]:
            raise Unusable("The two Slack tokens are from different apps.", "Copy both from one app's settings.")


def _scope_findings(api: Api) -> list[Finding]:
    if api.scopes is None:
        remedy = "Let the proxy at DESKMATE_SLACK_API_URL pass on the X-OAuth-Scopes header."
        return [Finding("Slack scopes", "Slack's answer did not list them.", remedy)]
    findings = []
    for scope, purpose in SCOPES.items():
        subject, kind = f"Slack scope {scope}", Advice if scope in _OPTIONAL else Finding
        problem = f"The app lacks {scope}, so I cannot {purpose}."
        findings.append(kind(subject, problem, ADD_SCOPE) if api.lacks(scope) else Finding(subject))
    return findings


async def _try_token(api: Api, method: str, setting: str, wanted: str, **arguments: str) -> Json:
    if not re.fullmatch("[!-~]+", arguments.get("token", api.client.token) or ""):
        raise Unusable(
            f"{setting} is empty, or holds a stray character.", f"Set it to {wanted}, in the app's settings."
        )
    try:
        return await api.call(method, **arguments)
    except Refused as refusal:
        if refusal.code == "account_inactive":
            wanted = f"{wanted} after installing the app again"
        raise _refused(refusal.code, setting, wanted) from refusal
    except Busy as error:
        raise Unusable(str(error), "If it goes on, check the network and DESKMATE_SLACK_API_URL.") from error


def _refused(cause: str, setting: str, wanted: str) -> Unusable:
    return Unusable(f"Slack refused {setting} ({cause}).", f"Set it to {wanted}, in the app's settings.")
