"""Rewrites the tests' asserts so that they record their values, and keeps those of the test that is running."""

import ast
import builtins
import sys
from contextlib import suppress
from functools import cache

from . import channel, explain, watch
from .sites import can_repeat, site_of

pair = None  # the student's module

_ANNOUNCED = 20  # asserts of one test that the host hears of in advance, in case it has to kill the run
_MAX_CALL = 120
_sites = []
_test = _current = _first = None
_count = 0


def rewritten(tree, file):
    for parent in list(ast.walk(tree)):
        for body in (getattr(parent, field, None) for field in ("body", "orelse", "finalbody")):
            for index, statement in enumerate(body if isinstance(body, list) else ()):
                before = body[index - 1] if index else None
                if site := site_of(statement, before, explain.lines[file], vars(pair)):
                    body[index] = _recording(statement, site)
    return ast.fix_missing_locations(tree)


def begin(test):
    global _test, _current, _first, _count
    _test, _current, _first, _count = test, None, None, 0
    channel.tell("case", case=unfinished())


def unfinished():
    return _test and {"test": _test, "passed": False, **(_current.question() if _current else {})}


def first_passed():
    return _first or {}


def failed_with(error):
    """The details of the assert that the error came from, and the frame that the student's code last returned from."""
    check = getattr(error, "__check__", None)
    return (check.details, check.returned_from) if check else ({}, watch.last_returned())


class _Check:
    def __init__(self, index):
        frame = sys._getframe(1)
        self._site, self._values = _sites[index], {}
        self._scope = frame.f_globals | dict(frame.f_locals)
        # Taken now, since the call may change its arguments.
        self._call = self._site.call and _with_values(self._site.call, self._scope)

    def __enter__(self):
        global _current, _count
        self._outer, _current = _current, self
        _count += 1
        self._is_announced = _test and _count <= _ANNOUNCED
        if self._is_announced:
            channel.tell("case", case=unfinished())
        return self

    def __call__(self, index, value):
        self._values[index] = value
        if index == self._site.tested:
            self._returned = watch.last_returned()
        return value

    def __exit__(self, kind, error, trace):
        global _current, _first
        if kind is MemoryError:  # ends the run, and leaves no room for more
            return
        _current = self._outer
        if error is None:
            _first = _first or self._answer() | {"assertion": None}
        elif not hasattr(error, "__check__"):
            error.__check__ = self
            self.returned_from = getattr(self, "_returned", watch.last_returned())
            self.details = self._answer()
        if self._is_announced and error is None:
            channel.tell("case", case=unfinished())

    def question(self):
        site, expected = self._site, None
        if len(site.operands) == 2 and site.expected and 1 - site.tested in self._values:
            expected = explain.short(self._values[1 - site.tested])
        elif site.expected and can_repeat(site.expected):
            with suppress(Exception):
                expected = explain.short(eval(ast.unparse(site.expected), self._scope))
        return {"call": self._call, "expected": expected, "assertion": explain.cut(site.source, 300)}

    def _answer(self):
        if self._site.tested in self._values:
            return self.question() | {"actual": explain.short(self._values[self._site.tested])}
        return self.question() | {"values": " and ".join(map(explain.short, self._values.values()))}


def _recording(statement, site):
    _sites.append(site)
    [block] = ast.parse(f"with __check__({len(_sites) - 1}) as __record__: pass").body
    for node in ast.walk(block):
        ast.copy_location(node, statement)

    class Operands(ast.NodeTransformer):
        def visit(self, node):
            if node not in site.operands:
                return self.generic_visit(node)
            arguments = [ast.Constant(site.operands.index(node)), node]
            return ast.copy_location(ast.Call(ast.Name("__record__", ast.Load()), arguments, []), node)

    block.body = [Operands().visit(statement) if site.operands else statement]
    return block


@cache
def _names_in(call):
    found = [node for node in ast.walk(ast.parse(call)) if isinstance(node, ast.Name)]
    return sorted(((node.col_offset, node.end_col_offset, node.id) for node in found), reverse=True)


def _with_values(call, scope):
    """The call with its variables' values in their place, or None if it would not read well alone."""
    text = call.encode()
    for start, end, name in _names_in(call):
        value = scope.get(name)
        if name not in scope:
            if start and not hasattr(builtins, name):
                return None
        elif start and _is_simple(value):
            shown = repr(value)
            is_bare_argument = text[end : end + 1] in (b",", b")") and text[:start].rstrip()[-1:] in b"(,="
            shown = f"({shown})" if shown.startswith("-") and not is_bare_argument else shown
            text = text[:start] + shown.encode() + text[end:]
        elif value is not vars(pair).get(name):
            return None
    return text.decode() if len(text) <= _MAX_CALL else None


def _is_simple(value, depth=3):
    if type(value) in (list, tuple, set, dict):
        inner = value.items() if type(value) is dict else value
        return depth > 0 and len(value) <= 20 and all(_is_simple(each, depth - 1) for each in inner)
    if type(value) is int:
        return value.bit_length() < 200
    return value is None or type(value) in (bool, float) or (type(value) in (str, bytes) and len(value) <= _MAX_CALL)


builtins.__check__ = _Check
