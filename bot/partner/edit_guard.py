"""Checks what the partner typed. A solution is handed over just the same if it comes a line at a time."""

import ast
import keyword
import re
from collections import Counter
from difflib import SequenceMatcher
from enum import Enum, auto

from bot.partner.driving import MAX_LINES
from bot.partner.intents import rewrites
from bot.partner.privacy import STAND_IN
from bot.partner.sandbox.results import Run
from bot.partner.shares import program_lines, room_to_type
from bot.partner.situation import Situation
from bot.partner.syntax import error_in, parse
from bot.partner.vocabulary import asks_for, ingredients

_LONGEST_LINE = 100


class Fault(Enum):
    NOT_AS_DESCRIBED = auto()
    OVER_HALF = auto()
    SOLVES_IT = auto()


def fault_in(after: str, situation: Situation) -> Fault | None:
    """`after` is the CODE STATE with the edit."""
    before, words = situation.code, situation.words
    added, removed = program_lines(after) - program_lines(before), program_lines(before) - program_lines(after)
    unasked = ingredients("\n".join(added)) - ingredients("\n".join(removed))
    if (
        error_in(after)
        or not _touches_only_what_was_named(before, after, words)
        or max(added.total(), removed.total()) > MAX_LINES
        or any(len(line) > _LONGEST_LINE or ";" in line or STAND_IN in line for line in added)
        or _remarks(after) - _remarks(before)
        or not all(asks_for(words, each) for each in unasked)
        or not all(_is_described(line, words) for line in added)
    ):
        return Fault.NOT_AS_DESCRIBED
    typed = (situation.partner_lines + added) & program_lines(after)
    if room_to_type(after, typed) < 0:
        return Fault.OVER_HALF
    if _is_much_of_the_reference(typed, situation.exercise.solution):
        return Fault.SOLVES_IT
    return Fault.SOLVES_IT if situation.run is None and _has_whole_function(after, typed) else None


def fault_in_run(run: Run | None, situation: Situation) -> Fault | None:
    """`run` is of the exercise's tests, after the edit."""
    return Fault.SOLVES_IT if run and run.passed and not run.failed and not situation.green else None


def _touches_only_what_was_named(before: str, after: str, words: str) -> bool:
    """An edit that adds a line changes no other, and one that rewrites changes only lines that were pointed to."""
    old, new = before.split("\n"), after.split("\n")
    changes = [each for each in SequenceMatcher(None, old, new, autojunk=False).get_opcodes() if each[0] != "equal"]
    lost = [at for _, start, end, *_ in changes for at in range(start, end) if program_lines(old[at])]
    named = [
        at for at in lost if re.search(rf"\b{at + 1}\b|\b(?:last|that) line", words) or _is_pointed_to(old[at], words)
    ]
    return bool(changes) and (not lost or (rewrites(words) and named == lost))


def _is_pointed_to(line: str, words: str) -> bool:
    return not set(re.findall(r"\w+|[<>=!]=?", line.casefold())).isdisjoint(
        re.findall(r"\w+|[<>=!]=?", words.casefold())
    )


def _remarks(code: str) -> Counter[str]:
    """Comments and docstrings, where a solution could hide uncounted."""
    return Counter(re.findall(r"#.*|(?s:\"\"\".*?\"\"\"|'''.*?''')", code))


def _is_described(line: str, words: str) -> bool:
    """It shares a name or an ingredient with the student's words."""
    names = {part for name in re.findall(r"[A-Za-z_]\w*", line) for part in name.casefold().split("_")}
    spoken = {word[:5] for word in re.findall(r"[a-z]+", words.casefold())}
    if any(name[:5] in spoken for name in names if not keyword.iskeyword(name)) or ingredients(line):
        return True
    starts_something = re.fullmatch(r"\w+ = (?:\[\]|\{\}|\"\"|''|0|1|None|True|False)", line)
    if starts_something or re.fullmatch(r"\w+ [-+]= 1|continue|break", line):
        return bool(
            re.search(r"empty|zero|\b[01]\b|one|variable|count|total|flag|start|skip|stop|continue|break", words, re.I)
        )
    return False


def _is_much_of_the_reference(typed: Counter[str], solution: str) -> bool:
    """Whatever the variables are called."""

    def shape(line: str) -> str:
        return re.sub(
            r"(?<![.\w])[A-Za-z_]\w*\b(?!\()", lambda name: name[0] if keyword.iskeyword(name[0]) else "_", line
        )

    reference = [shape(line) for line in program_lines(solution) if not line.startswith(("def ", "class ", "import "))]
    shapes = [shape(line) for line in typed]
    matched = sum(any(SequenceMatcher(None, line, each).ratio() > 0.85 for each in shapes) for line in reference)
    return min(matched, len(shapes)) > len(reference) / 2


def _has_whole_function(code: str, typed: Counter[str]) -> bool:
    lines = code.split("\n")
    for function in ast.walk(parse(code)):
        if isinstance(function, ast.FunctionDef):
            body = program_lines("\n".join(lines[function.body[0].lineno - 1 : function.end_lineno]))
            if not body - typed and any(line.startswith(("return", "print", "yield")) for line in body):
                return True
    return False
