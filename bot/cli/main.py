"""The commands and their flags. Each imports what it needs when it runs, so that the others start fast."""

import asyncio
import io
import os
import sys
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, NoReturn

import typer

from adapters.platform import AdapterError
from bot import logs
from bot.cli import analyze, first_run, research, roster, study, upkeep
from bot.cli import exercise as exercise_commands
from bot.cli.options import AsJson
from bot.errors import Refusal
from bot.partner.models.client import ModelUnavailable
from bot.settings import load_settings
from classifier.labels import ClassifierError
from storage.errors import StoreError

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@app.callback(invoke_without_command=True)
def _start(
    context: typer.Context, show_version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False
) -> None:
    """Deskmate helps student teams keep everyone in the work. Try `deskmate demo`."""
    if show_version:
        typer.echo(version("deskmate"))
        raise typer.Exit
    if context.invoked_subcommand is None:
        typer.echo(context.get_help())
        return
    logs.configure()
    if context.invoked_subcommand not in ("setup", "doctor"):  # they must work when the settings are faulty
        context.obj = load_settings()


@app.command()
def demo(
    context: typer.Context,
    out: Annotated[Path, typer.Option(help="Where to write the report.")] = Path("demo-output"),
) -> None:
    """Play a sample course through the real pipeline. Needs no token."""
    from bot.demo.play import play

    asyncio.run(play(context.obj, out))


@app.command()
def run(context: typer.Context) -> None:
    """Run the bot on every platform that has tokens."""
    from bot.serving import serve

    asyncio.run(serve(context.obj))


@app.command()
def worker(context: typer.Context) -> None:
    """Take a share of the bot's scoring, replies and reports. Needs PostgreSQL."""
    from bot.serving import serve_as_worker

    asyncio.run(serve_as_worker(context.obj))


@app.command()
def classify(
    context: typer.Context,
    file: Annotated[Path | None, typer.Argument(help="A text file. Without one, standard input.")] = None,
    as_json: AsJson = False,
) -> None:
    """Label each line as inclusive, exclusive or neutral."""
    from bot.cli.classify import classify_lines

    classify_lines(file, context.obj.classifier, as_json=as_json)


@app.command()
def pair(
    context: typer.Context,
    exercise: Annotated[str | None, typer.Argument(help="A folder, a zip, or a shipped exercise's name.")] = None,
    bare: Annotated[bool, typer.Option("--bare", help="The baseline: a persona, with no moves or guard.")] = False,
    as_json: AsJson = False,
) -> None:
    """Pair-program with the partner in the terminal."""
    from bot.cli.pair import pair_up

    pair_up(context.obj, exercise, bare=bare, as_json=as_json)


app.add_typer(analyze.app)
app.add_typer(first_run.app)
app.add_typer(upkeep.app)
app.add_typer(roster.app, name="roster")
app.add_typer(research.app)
app.add_typer(exercise_commands.app, name="exercise")
app.add_typer(study.app, name="study")


def main() -> None:
    if sys.stdin is None:  # it was closed, as by `<&-`
        sys.stdin = io.TextIOWrapper(io.BytesIO())
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # redirected output on Windows cannot hold an emoji
    try:
        sys.exit(app(standalone_mode=False))
    except typer.TyperException as error:
        cause = error.format_message()
        _refuse(f"{cause}{'' if cause.endswith(('.', '?')) else '.'} See `deskmate --help`.", status=2)
    except (Refusal, AdapterError, ClassifierError, ModelUnavailable, StoreError) as error:
        _refuse(str(error))
    except OSError as error:
        if error.filename is None:
            _refuse(f"{error.strerror or error}. Check the disk and try again.")
        _refuse(f"Cannot use {os.fsdecode(error.filename)}: {error.strerror}. Check the path and its permissions.")


def _refuse(message: str, status: int = 1) -> NoReturn:
    typer.echo(f"deskmate: {' '.join(message.split())}", err=True)
    sys.exit(status)
