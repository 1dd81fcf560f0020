"""`deskmate pair`."""

import asyncio
import json
import sys
from collections.abc import Callable, Iterator
from contextlib import AsyncExitStack
from typing import Any

import typer
from rich.console import Console
from rich.text import Text

from adapters.cards import Part, card
from adapters.terminal import draw, printable
from bot.errors import Refusal
from bot.partner import exercise as exercises
from bot.partner.buttons import SAYS
from bot.partner.exercise import Exercise
from bot.partner.models import choice
from bot.partner.pastes import CODE_START
from bot.partner.tools import tools_for
from bot.partner.turn import warm_up
from bot.settings import Settings
from bot.solo import Bare, solo_pairing

MAX_MESSAGE_LENGTH = 40_000  # the most that Slack delivers
_SHORTCUTS = {"/run": SAYS["run-tests"], "/swap": SAYS["swap-roles"], "/hint": SAYS["hint"], "/ta": SAYS["sum-up"]}
Ask = Callable[[str], dict[str, Any]]


def pair_up(settings: Settings, exercise_name: str | None, *, bare: bool, as_json: bool) -> None:
    exercise = exercises.load(exercise_name) if exercise_name else None
    if not as_json:
        typer.echo(choice.describe(settings), err=True)
    tools, stack = tools_for(settings), AsyncExitStack()
    stack.push_async_callback(tools.close)
    # The loop runs only during a turn, so that waiting for the keyboard blocks nothing and Ctrl-C works.
    with asyncio.Runner() as loop:
        try:
            loop.run(tools.model.ready() if bare else warm_up(tools.model))
            solo = Bare(tools, exercise) if bare else loop.run(stack.enter_async_context(solo_pairing(tools, exercise)))

            def ask(text: str) -> dict[str, Any]:
                if len(text) > MAX_MESSAGE_LENGTH:
                    raise Refusal(f"A message is over {MAX_MESSAGE_LENGTH:,} characters. Send less at once.")
                return loop.run(solo.turn(text))

            _exchange_json(ask) if as_json else _chat(ask, exercise)
            if not as_json and (recap := loop.run(solo.end())):
                Console().print(draw(recap))
        finally:
            loop.run(stack.aclose())


def _exchange_json(ask: Ask) -> None:
    for number, line in enumerate(sys.stdin.buffer, start=1):
        if not line.strip():
            continue
        try:
            text = json.loads(line)["text"]
        except (ValueError, KeyError, TypeError, RecursionError):
            text = None
        if not isinstance(text, str):
            raise Refusal(f'Input line {number} is not JSON with a text. Send lines such as {{"text": "hello"}}.')
        typer.echo(json.dumps(ask(text)))


def _chat(ask: Ask, exercise: Exercise | None) -> None:
    console = Console()
    code = exercise.starter.rstrip() if exercise else ""
    opening = (
        (Part("heading", "The task"), exercise.task, Part("code", code)) if exercise else ("What are you working on?",)
    )
    console.print(draw(card(*opening)))
    console.print(
        "Put code between two lines of ```, or end it with two empty lines.\n"
        "/run, /code, /swap, /hint and /ta do what the buttons in chat do, and /quit ends.",
        style="dim",
        highlight=False,
    )
    for message in _typed_messages():
        if message == "/code":
            console.print(Text(printable(code) or "No code yet.", style="cyan"))
            continue
        try:
            with console.status("Deskmate is typing"):
                turn = ask(_SHORTCUTS.get(message, message))
        except Refusal as refusal:
            console.print(Text(str(refusal)))
        else:
            code = turn["code"]
            console.print(Text.assemble(("deskmate> ", "bold green"), printable(turn["text"])))
            console.print(draw(card(Part("diff" if turn["edited"] else "code", turn["details"]))), end="")


def _typed_messages() -> Iterator[str]:
    lines: list[str] = []
    try:
        while (line := input("" if lines else "you> ")).strip() != "/quit":
            lines.append(line)
            message = "\n".join(lines)
            # Code has empty lines of its own, so a bare paste runs until two of them.
            if message.count("```") % 2 or (CODE_START.match(lines[0]) and lines[-2:] != ["", ""]):
                continue
            lines = []
            if message.strip():
                yield message.strip()
    except EOFError:
        typer.echo()
    if lines:
        yield "\n".join(lines)
