"""`deskmate exercise`."""

import asyncio
import json
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.options import AsJson, CourseName
from bot.errors import Refusal

if TYPE_CHECKING:
    from bot.partner.exercise import Exercise
    from bot.partner.sandbox.results import Run

app = typer.Typer(help="Work on exercises for the partner.")
Source = Annotated[str, typer.Argument(metavar="EXERCISE", help="A folder, a zip, or a shipped exercise's name.")]


@app.command()
def add(
    context: typer.Context,
    source: Source,
    course: CourseName = None,
    name: Annotated[str | None, typer.Option(help="What students call it. Default: its file's name.")] = None,
    as_json: AsJson = False,
) -> None:
    """Add an exercise to a course, or replace its namesake."""
    from bot.cli import library

    asyncio.run(library.add(context.obj, source, course, name, as_json=as_json))


@app.command("list")
def list_all(context: typer.Context, course: CourseName = None, as_json: AsJson = False) -> None:
    """List the exercises that a course's students can pick."""
    from bot.cli import library

    asyncio.run(library.list_all(context.obj, course, as_json=as_json))


@app.command()
def remove(
    context: typer.Context,
    name: Annotated[str, typer.Argument(help="An exercise that staff added.")],
    course: CourseName = None,
    as_json: AsJson = False,
) -> None:
    """Remove an exercise from a course."""
    from bot.cli import library

    asyncio.run(library.remove(context.obj, name, course, as_json=as_json))


@app.command()
def check(
    context: typer.Context,
    name: Source,
    code: Annotated[Path | None, typer.Option(help="The file to test. By default solution.py, or starter.py.")] = None,
    as_json: AsJson = False,
) -> None:
    """Run an exercise's tests in the sandbox."""
    from bot.partner.exercise import load, read_source

    if not context.obj.sandbox:
        raise Refusal("The sandbox is turned off, so no code can run. Set DESKMATE_SANDBOX=true.")
    exercise = load(name)
    if code:
        sources = {str(code): read_source(code)}
    elif exercise.solution.strip():
        sources = {"solution.py": exercise.solution} | ({} if as_json else {"starter.py": exercise.starter})
    else:
        sources = {"starter.py": exercise.starter}
    runs = asyncio.run(_test_each(context.obj.home / "sandbox", sources, exercise.tests))
    label, run = next(iter(runs.items()))
    if as_json:
        typer.echo(json.dumps({"passed": run.passed, "failed": run.failed, "output": run.output, "error": run.error}))
        return
    warnings = [] if code and exercise.tests else _warnings(exercise, runs)
    _show(label, run, warnings)
    # A starter is meant to fail.
    if warnings or run.error or (code and run.failed):
        raise typer.Exit(1)


async def _test_each(folder: Path, sources: Mapping[str, str], tests: Mapping[str, str]) -> dict[str, "Run"]:
    from bot.partner.sandbox.results import SandboxUnavailable
    from bot.partner.sandbox.runner import Sandbox

    sandbox = Sandbox(folder)
    try:
        return {label: await sandbox.test(source, tests) for label, source in sources.items()}
    except SandboxUnavailable as error:
        raise Refusal(str(error)) from error
    finally:
        await sandbox.close()


def _warnings(exercise: "Exercise", runs: Mapping[str, "Run"]) -> list[str]:
    if not exercise.tests or not any(run.cases or run.error for run in runs.values()):
        return ["no test ran. Put test_ functions in a file named test_*.py, beside task.md."]
    warnings = []
    if (solution := runs.get("solution.py")) and (solution.failed or solution.error):
        warnings.append("solution.py does not pass. Correct it or the tests, or students may be unable to finish.")
    if (starter := runs.get("starter.py")) and starter.passed and not starter.failed:
        warnings.append("starter.py already passes every test, which leaves students nothing to do.")
    return warnings


def _show(label: str, run: "Run", warnings: list[str]) -> None:
    from adapters.terminal import printable

    cases = "\n".join(f"{'pass' if case.passed else 'FAIL'}  {case.test}" for case in run.cases)
    stopped = f"The run stopped{f' at line {run.line}' if run.line else ''}. {run.error}\n" if run.error else ""
    ending = f"{stopped}{label}: {run.passed} passed, {run.failed} failed"
    typer.echo(printable("\n\n".join(part for part in (cases, run.output.strip("\n"), ending) if part)))
    for warning in warnings:
        typer.echo(f"Warning: {warning}")
