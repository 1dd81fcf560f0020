"""`deskmate setup` in a terminal. Each token is saved as soon as it works, so stopping loses nothing."""

import asyncio
import os
import re
import sys
from collections.abc import Callable, Sequence

import typer

from adapters.platform import Finding
from adapters.terminal import printable
from bot import env_file
from bot.cli.doctor import show
from bot.connections import address, secret
from bot.doctor.results import failure, of_finding
from bot.errors import Refusal
from bot.settings import ENV_FILE, PREFIX, Settings, examine_settings
from bot.words import listed

_NO_TERMINAL = (
    "The guided setup needs a terminal. Without one, use --manifest for Slack or --invite APPLICATION_ID for Discord, "
    "put the tokens in .env as .env.example shows, and run `deskmate doctor`."
)
_DISCORD_STEPS = """
Create the Discord application:
  1. Open https://discord.com/developers/applications, press New Application, and call it Deskmate.
  2. Under Installation, set Install Link to None, and save.
  3. Under Bot, switch off Public Bot, so that only you can invite it. Switch on Message Content Intent, and save.
  4. On the same page, press Reset Token, and copy the token."""
_SLACK_STEPS = """
Create the Slack app:
  1. Open this link, which fills in the app's manifest. Pick your course's workspace, and press Create.

{link}

     (Or, at https://api.slack.com/apps, choose Create New App, From a manifest, and paste what
     `deskmate setup --manifest` prints.)
  2. Under Install App, press Install to Workspace, and allow it. Some workspaces need an owner's approval.
  3. Copy the Bot User OAuth Token, which starts with xoxb-."""
_SLACK_APP_STEPS = """
  4. Under Basic Information, App-Level Tokens, press Generate Token and Scopes.
     Give it any name and the scope connections:write, and copy the token, which starts with xapp-."""
_NEXT_STEPS = """
Next:
  1. Start the bot with `deskmate run`, in this folder, and leave it running.
  2. In chat, import your teams with /deskmate roster, or type /deskmate add-team in each team's channel.
  3. Add the bot to a private channel for staff, and type /deskmate reports there.
`deskmate doctor` checks everything, whenever you like."""
# A token is often copied with its name, a scheme or quotes around it.
_PASTED = re.compile(r"""\s*(?:\w+\s*=\s*)?["']?(?:Bot |Bearer )?([\w.-]+)["']?\s*""", re.ASCII)

Check = Callable[[str], Sequence[Finding]]
"""What is wrong with a token."""


def lead_through() -> None:
    if not sys.stdin.isatty():
        raise Refusal(_NO_TERMINAL)
    typer.echo(f"This creates the bot's app with you, and saves its tokens in {ENV_FILE.absolute()}.")
    typer.echo("Ctrl-C stops it. Run it again at any time: tokens that work are kept.\n")
    settings = _settings()
    while (wanted := typer.prompt("Is your course on Discord, Slack or both").strip().casefold()) not in _PLATFORMS:
        typer.echo("Type discord, slack or both.")
    for lead in _PLATFORMS[wanted]:
        lead(settings)
    typer.echo(_NEXT_STEPS)


def _settings() -> Settings:
    if ENV_FILE.exists():
        env_file.save({})  # mends its encoding and its permissions
    settings, faults = examine_settings()
    for fault in faults:
        if fault.setting.endswith("_api_url"):  # a token would go to the wrong server
            raise Refusal(fault.message)
        if not fault.setting.endswith("_token"):
            show(failure("Settings", fault.message))
    return settings


def _discord(settings: Settings) -> None:
    from adapters.discord import first_run as discord

    def inspect(token: str) -> discord.Inspection:
        return asyncio.run(discord.inspect(token, address(settings.discord_api_url)))

    def check(token: str) -> Sequence[Finding]:
        if token.count(".") != 2 and re.fullmatch(r"\d+|[\w-]{32}|[0-9a-f]{64}", token):
            problem = "That looks like the application's id, public key or client secret."
            return [Finding("Discord token", problem, "Copy the token under Bot, after pressing Reset Token.")]
        return () if (found := inspect(token)).application_id else found.findings

    token = _token("DISCORD_TOKEN", "Discord token", secret(settings.discord_token), _DISCORD_STEPS, check)
    while _mending((found := inspect(token)).findings):
        pass
    while found.application_id:
        if found.spaces:
            typer.echo(printable(f"The bot is in {listed(sorted(found.spaces.values()))}."))
        typer.echo(f"To invite it to {'another' if found.spaces else 'your'} server, open this as an admin of it:")
        typer.echo(discord.invite_url(found.application_id))
        if found.spaces or not typer.confirm("Once you have, press Enter. Check now?", default=True):
            break
        found = inspect(token)


def _slack(settings: Settings) -> None:
    from adapters.slack import first_run as slack

    def inspect(bot_token: str, app_token: str) -> slack.Inspection:
        return asyncio.run(slack.inspect(bot_token, app_token, address(settings.slack_api_url)))

    def faults(subject: str, prefix: str, token: str, bot_token: str) -> Sequence[Finding]:
        if not token.startswith(prefix):
            return [Finding(subject, f"That does not start with {prefix}.", "Copy the token that the last step names.")]
        return [each for each in inspect(bot_token, token).findings if each.subject == subject and each.problem]

    steps = _SLACK_STEPS.format(link=slack.creation_url())
    name, known = "Slack bot token", secret(settings.slack_bot_token)
    bot = _token("SLACK_BOT_TOKEN", name, known, steps, lambda token: faults(name, "xoxb-", token, token))
    name, known = "Slack app token", secret(settings.slack_app_token)
    app = _token("SLACK_APP_TOKEN", name, known, _SLACK_APP_STEPS, lambda token: faults(name, "xapp-", token, bot))
    while _mending((found := inspect(bot, app)).findings):
        pass
    for workspace in found.spaces.values():
        typer.echo(printable(f"The app is installed in {workspace}."))


def _token(setting: str, name: str, known: str, steps: str, check: Check) -> str:
    setting = PREFIX + setting
    if known and not _show_faults(check(known)) and typer.confirm(f"\nYour {name} works. Keep it?", default=True):
        return known
    typer.echo(steps)
    while True:
        pasted = _PASTED.fullmatch(typer.prompt(f"Paste the {name} (it stays hidden)", hide_input=True))
        if pasted is None:
            show(failure(name, "That holds a space or a character that no token has. Copy it again."))
        elif not _show_faults(check(token := pasted[1])):
            break
    env_file.save({setting: token})
    typer.echo(f"That works, and is saved in {ENV_FILE}.")
    if os.environ.get(setting, token) not in ("", token):
        typer.echo(f"{setting} is set in your environment too, which wins over {ENV_FILE}. Unset it there.")
    return token


def _mending(findings: Sequence[Finding]) -> bool:
    """Whether something is wrong, and the admin wants it checked again."""
    return _show_faults(findings) and typer.confirm("Once that is mended, press Enter. Check again?", default=True)


def _show_faults(findings: Sequence[Finding]) -> bool:
    faults = [finding for finding in findings if finding.problem]
    for finding in faults:
        show(of_finding(finding))
    return bool(faults)


_PLATFORMS = {"discord": [_discord], "slack": [_slack], "both": [_discord, _slack]}
