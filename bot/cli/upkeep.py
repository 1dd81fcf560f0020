"""`deskmate backup`, `restore` and `rotate-key`."""

import asyncio
from pathlib import Path
from typing import Annotated

import typer

from bot.clock import system_clock
from bot.words import counted

app = typer.Typer()


@app.command()
def backup(context: typer.Context, file: Annotated[Path, typer.Argument(help="A new file.")]) -> None:
    """Copy the database, also while the bot runs."""
    from storage.backups import back_up
    from storage.store import database_file

    home = context.obj.home
    back_up(database_file(home, context.obj.database_url), file)
    typer.echo(f"Wrote {file}. Its text opens only with {home / 'key'}: keep a copy of that in another place.")


@app.command()
def restore(context: typer.Context, file: Annotated[Path, typer.Argument(help="A backup.")]) -> None:
    """Put a backup in the database's place. Stop the bot first."""
    from storage import backups
    from storage.store import database_file

    home = context.obj.home
    done = asyncio.run(backups.restore(home, database_file(home, context.obj.database_url), file, system_clock()))
    typer.echo(f"Restored {file}.")
    if done.erased is None:
        typer.echo("Choices made since the backup are lost. Before you start the bot, ask who has opted out since.")
    else:
        typer.echo(f"Choices made since the backup are kept, with {counted(done.erased, 'erasure')}.")
    if done.replaced:
        typer.echo(f"The earlier database is in {done.replaced}. Delete that folder once all is well.")


@app.command()
def rotate_key(context: typer.Context) -> None:
    """Encrypt all stored text under a new key. Stop the bot first."""
    from storage import rotation

    count = asyncio.run(rotation.rotate_key(context.obj.home, context.obj.database_url))
    typer.echo(f"Encrypted {counted(count, 'value')} under a new key: the first line of {context.obj.home / 'key'}.")
    typer.echo("Copy that file to its safe place. Its other lines open older backups: delete them when those are gone.")
