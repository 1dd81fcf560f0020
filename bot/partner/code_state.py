"""The CODE STATE: the pair's current code."""

import ast
import re
import textwrap
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from bot.partner.syntax import parse

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_HEAD = re.compile(r"(?:(?:async )?def|class) (?P<defined>\w+)|(?P<assigned>\w+) *=|import |from ")


@dataclass(frozen=True)
class _Piece:
    key: str
    """Pieces with the same key replace each other."""
    text: str
    defines: bool


def merge(state: str, posted: str) -> str:
    """A posted definition or constant replaces its namesake, and posted closing lines replace the old ones."""
    if (with_method := _with_method(state, posted)) is not None:
        return with_method
    (old, old_script), (new, new_script) = _cut(state), _cut(posted)
    if not old:
        return posted
    if not new:  # a fragment under discussion does not wipe out a program's functions
        return state
    known, replacements = {piece.key for piece in old}, {piece.key: piece for piece in new}
    added = [piece for piece in new if piece.key not in known]
    pieces = [replacements.get(piece.key, piece) for piece in old] + [piece for piece in added if piece.defines]
    first_definition = next(index for index, piece in enumerate(pieces) if piece.defines)
    pieces[first_definition:first_definition] = [piece for piece in added if not piece.defines]
    text = pieces[0].text + "".join(
        ("\n\n" if before.defines or piece.defines else "\n") + piece.text for before, piece in pairwise(pieces)
    )
    return "\n\n".join(filter(None, [text, new_script or old_script]))


def _with_method(state: str, posted: str) -> str | None:
    """Puts a lone method into the class that has its namesake, or else into the last class."""
    if not (method := re.match(r"(?:async )?def (\w+)\(self\b", posted)):
        return None
    try:
        classes = [node for node in parse(state).body if isinstance(node, ast.ClassDef)]
    except SyntaxError:
        return None
    if not classes:
        return None
    namesakes = [
        each for node in classes for each in node.body if isinstance(each, _FUNCTIONS) and each.name == method[1]
    ]
    old = namesakes[0] if namesakes else classes[-1].body[-1]
    lines, indented = state.split("\n"), textwrap.indent(posted, " " * old.col_offset)
    kept = lines[: old.lineno - 1] if namesakes else [*lines[: old.end_lineno], ""]
    return "\n".join([*kept, indented, *lines[old.end_lineno :]])


def _cut(code: str) -> tuple[list[_Piece], str]:
    """The pieces up to the last definition, and the script that follows it."""
    lines = code.split("\n")
    heads = _heads(code, lines)
    starts = []
    for start in heads:
        while start and lines[start - 1].startswith(("#", "@")):  # these belong to what follows them
            start -= 1
        starts.append(start)
    pieces, seen = [], Counter[str]()
    for head, start, end in zip(heads, [0, *starts[1:]], [*starts[1:], len(lines)], strict=False):
        match = _HEAD.match(lines[head])
        name = (match and (match["defined"] or match["assigned"])) or lines[head]
        seen[name] += 1
        text = "\n".join(lines[start:end]).strip("\n")
        pieces.append(_Piece(f"{name} {seen[name]}", text, defines=bool(match and match["defined"])))
    count = max((index + 1 for index, piece in enumerate(pieces) if piece.defines), default=0)
    return pieces[:count], "\n".join(piece.text for piece in pieces[count:])


def _heads(code: str, lines: list[str]) -> list[int]:
    """The lines on which top-level statements begin. Broken code is cut by its indentation."""
    try:
        return sorted({node.lineno - 1 for node in parse(code).body})
    except SyntaxError:
        return [number for number, line in enumerate(lines) if _HEAD.match(line)]
