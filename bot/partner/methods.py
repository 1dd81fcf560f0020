"""Merges posted methods into the classes of the CODE STATE."""

import ast
import re
import textwrap
from functools import reduce

from bot.partner.syntax import parse

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


def classes_in(code: str) -> list[ast.ClassDef]:
    try:
        return [node for node in parse(code).body if isinstance(node, ast.ClassDef)]
    except SyntaxError:
        return []


def _methods(classes: list[ast.ClassDef]) -> dict[str, ast.stmt]:
    return {each.name: each for node in classes[::-1] for each in node.body if isinstance(each, _FUNCTIONS)}


def with_methods_left_out(posted: str, old: str) -> str:
    """A posted class keeps the methods that it leaves out."""
    if not classes_in(posted):
        return posted
    kept, lines = _methods(classes_in(posted)), old.split("\n")
    left_out = [each for name, each in _methods(classes_in(old)).items() if name not in kept]
    sources = (textwrap.dedent("\n".join(lines[_first_line(each) - 1 : each.end_lineno])) for each in left_out)
    return reduce(with_method, sources, posted)


def with_method(state: str, posted: str) -> str:
    """Puts a method into the class that has its namesake, or else into the last class."""
    if not (classes := classes_in(state)):  # a method before this one broke the syntax
        return f"{state}\n\n{textwrap.indent(posted, '    ')}"
    name = re.search(r"def (\w+)", posted)
    namesake = _methods(classes).get(name[1] if name else "")
    old = namesake or classes[-1].body[-1]
    lines, indented = state.split("\n"), textwrap.indent(posted, " " * old.col_offset)
    kept = lines[: old.lineno - 1] if namesake else [*lines[: old.end_lineno], ""]
    return "\n".join([*kept, indented, *lines[old.end_lineno :]])


def _first_line(node: ast.stmt) -> int:
    return min(each.lineno for each in [node, *getattr(node, "decorator_list", [])])
