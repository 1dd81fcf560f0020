"""`deskmate backup`, `restore`, `rotate-key` and `copy-from-sqlite`."""

import asyncio
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.clock import system_clock
from bot.words import counted, listed

if TYPE_CHECKING:
    from storage.databases import Database

app = typer.Typer()


@app.command()
def backup(context: typer.Context, file: Annotated[Path, typer.Argument(help="A new file.")]) -> None:
    """Copy the database, also while the bot runs."""
    from storage.backups import back_up

    home = context.obj.home
    asyncio.run(back_up(home, _database(context), file))
    typer.echo(f"Wrote {file}. Its text opens only with {home / 'key'}: keep a copy of that in another place.")


@app.command()
def restore(context: typer.Context, file: Annotated[Path, typer.Argument(help="A backup.")]) -> None:
    """Put a backup in the database's place. Stop the bot first."""
    from storage import backups

    done = asyncio.run(backups.restore(context.obj.home, _database(context), file, system_clock()))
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

    count = asyncio.run(rotation.rotate_key(context.obj.home, _database(context)))
    typer.echo(f"Encrypted {counted(count, 'value')} under a new key: the first line of {context.obj.home / 'key'}.")
    typer.echo("Copy that file to its safe place. Its other lines open older backups: delete them when those are gone.")


@app.command()
def copy_from_sqlite(
    context: typer.Context,
    file: Annotated[Path | None, typer.Argument(help="Without one, deskmate.db in DESKMATE_HOME.")] = None,
) -> None:
    """Copy a SQLite database into the empty PostgreSQL one that DESKMATE_DATABASE_URL names. Stop the bot first."""
    from storage import transfer

    target, file = _database(context), file or context.obj.home / "deskmate.db"
    rows = asyncio.run(transfer.copy_from_sqlite(context.obj.home, file, target))
    copied = listed([counted(rows[f"{thing}s"], thing) for thing in ("course", "team", "message")])
    typer.echo(f"Copied {copied} to {target.name}. The key stays the same.")
    typer.echo(f"Delete {file} once all is well: its text no longer expires, and erasures do not reach it.")


def _database(context: typer.Context) -> "Database":
    from storage.databases import database_at

    return database_at(context.obj.home, context.obj.database_url)
