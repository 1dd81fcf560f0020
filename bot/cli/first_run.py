"""The flags of `deskmate setup` and `deskmate doctor`."""

import asyncio
import json
from typing import Annotated

import typer

from bot.cli.options import AsJson
from bot.errors import Refusal

app = typer.Typer()


@app.command()
def setup(
    manifest: Annotated[bool, typer.Option("--manifest", help="Only print the Slack app's manifest.")] = False,
    invite: Annotated[
        str | None, typer.Option(metavar="APPLICATION_ID", help="Only print the Discord application's invitation.")
    ] = None,
) -> None:
    """Create the Discord or Slack app step by step, and save its tokens in .env."""
    if manifest and invite is not None:
        raise Refusal("--manifest is for Slack, and --invite for Discord. Give one at a time.")
    if manifest:
        from adapters.slack import first_run as slack

        typer.echo(json.dumps(slack.manifest(), indent=2))
    elif invite is not None:
        from adapters.discord import first_run as discord

        if not (invite.isascii() and invite.isdecimal()):
            raise Refusal("An application's id is a number. Copy it from General Information in the developer portal.")
        typer.echo(discord.invite_url(invite))
    else:
        from bot.cli.guided_setup import lead_through

        try:
            lead_through()
        except typer.Abort as error:
            raise Refusal("Setup was stopped. Tokens that worked are saved: run it again to go on.") from error


@app.command()
def doctor(as_json: AsJson = False) -> None:
    """Check the settings, tokens, channels, database and models. Changes nothing."""
    from bot.cli.doctor import report

    if not asyncio.run(report(as_json=as_json)):
        raise typer.Exit(1)
