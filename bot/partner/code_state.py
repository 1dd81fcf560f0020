"""The CODE STATE: the pair's current code."""

import re
import sys
from collections import Counter
from dataclasses import dataclass
from functools import reduce
from itertools import pairwise

from bot.partner.methods import classes_in, with_method, with_methods_left_out
from bot.partner.syntax import parse

_HEAD = re.compile(r"(?:(?:async )?def|class) (?P<defined>\w+)|(?P<assigned>\w+) *=|import |from ")
_METHOD = re.compile(r"(?:async )?def \w+\(self\b")
_IMPORT = re.compile(r"(?:import|from) (\w+)")


@dataclass(frozen=True)
class _Piece:
    key: str
    """Pieces with the same key replace each other."""
    text: str
    defines: bool


def merge(state: str, posted: str) -> str:
    """A posted definition or constant replaces its namesake, and posted closing lines replace the old ones."""
    if _METHOD.match(posted) and classes_in(state):
        return reduce(with_method, (piece.text for piece in _cut(posted)[0]), state)
    (old, old_script), (new, new_script) = _cut(state), _cut(posted)
    if not old:
        return state if not new and _is_fragment(posted, state) else posted
    if not new:  # a fragment under discussion does not wipe out a program's functions
        return state
    known, replacements = {piece.key for piece in old}, {piece.key: piece for piece in new}
    for piece in old:
        if piece.key in replacements:
            text = with_methods_left_out(replacements[piece.key].text, piece.text)
            replacements[piece.key] = _Piece(piece.key, text, piece.defines)
    old = [piece for piece in old if not _is_dropped_import(piece, posted)]
    added = [piece for piece in new if piece.key not in known]
    pieces = [replacements.get(piece.key, piece) for piece in old] + [piece for piece in added if piece.defines]
    first_definition = next(index for index, piece in enumerate(pieces) if piece.defines)
    pieces[first_definition:first_definition] = [piece for piece in added if not piece.defines]
    text = pieces[0].text + "".join(
        ("\n\n" if before.defines or piece.defines else "\n") + piece.text for before, piece in pairwise(pieces)
    )
    return "\n\n".join(filter(None, [text, new_script or old_script]))


def _is_fragment(posted: str, script: str) -> bool:
    """A line or two that use a longer script's variables are under discussion, and no new version of it."""
    names, assigned = set(re.findall(r"\w+", posted)), set(re.findall(r"^(\w+) = ", script, re.MULTILINE))
    return posted.count("\n") < min(2, script.count("\n")) and bool(
        names & assigned - set(re.findall(r"(\w+) = ", posted))
    )


def _is_dropped_import(piece: _Piece, posted: str) -> bool:
    """An import that cannot work here stops every run, and posting a function could otherwise never remove it."""
    imported = _IMPORT.match(piece.text)
    if imported is None or imported[1] in sys.stdlib_module_names:
        return False
    return set(re.findall(r"\w+", piece.text.partition("import ")[2])).isdisjoint(re.findall(r"\w+", posted))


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
