"""Who typed which lines of the CODE STATE."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from bot.partner.code_state import merge
from bot.partner.situation import Line

PLACEHOLDER = re.compile(r"\s*+(?:(?:pass|\.\.\.)\s*+(?:#|$)|raise NotImplementedError\b)")
_DOCSTRING = re.compile(r"^[ \t]*(\"\"\"|''').*?\1", re.DOTALL | re.MULTILINE)


@dataclass(frozen=True, repr=False)
class Work:
    code: str
    partner_lines: Counter[str]


def work_after(starter: str, lines: Iterable[Line]) -> Work:
    """Derived from the turns each time, so that editing or deleting a message changes the code too."""
    code, typed = starter.rstrip(), Counter[str]()
    for line in lines:
        if line.code:
            before, code = code, merge(code, line.code)
            if line.move:
                typed += program_lines(code) - program_lines(before)
    return Work(code, typed & program_lines(code))


def program_lines(code: str) -> Counter[str]:
    """The lines that do something: no comments, docstrings or placeholders."""
    lines = (line.strip() for line in _DOCSTRING.sub("", code).split("\n"))
    return Counter(line for line in lines if line and not line.startswith("#") and not PLACEHOLDER.match(line))


def room_to_type(code: str, partner_lines: Counter[str]) -> int:
    """How many lines the partner can add before more than half of the program is its own."""
    return program_lines(code).total() - 2 * partner_lines.total()
