"""Watches the student's code: which `while` runs out the time, and where a function last returned."""

import ast
import builtins
import sys
from itertools import cycle
from time import monotonic
from types import CodeType

_TOOL = 4
_MAX_RETURNS = 20_000  # per test; following more would slow heavy recursion
_frame = None
_returns = 0
_stopped_following = False


def start_clock(seconds, out_of_time):
    deadline = monotonic() + seconds

    def look():
        if monotonic() > deadline:
            out_of_time(sys._getframe(1))

    builtins.__clock_due__ = cycle([False] * 49 + [True]).__next__
    builtins.__clock_look__ = look


def with_clock(tree):
    """The host enforces the time limit. This only lets a `while` loop be named, with its variables."""
    for loop in [node for node in ast.walk(tree) if isinstance(node, ast.While)]:
        [look] = ast.parse("if __clock_due__(): __clock_look__()").body
        for node in ast.walk(look):
            ast.copy_location(node, loop)
        loop.body.insert(0, look)
    return tree


def returns_of(code):
    if not code.co_name.startswith(("<", "__")):  # not the module, a lambda or a special method
        sys.monitoring.set_local_events(_TOOL, code, sys.monitoring.events.PY_RETURN)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            returns_of(inner)


def forget_returns():
    global _frame, _returns, _stopped_following
    if _stopped_following:
        sys.monitoring.restart_events()
    _frame, _returns, _stopped_following = None, 0, False


def last_returned():
    return _frame


def _on_return(code, offset, value):
    global _frame, _returns, _stopped_following
    _returns += 1
    if _returns > _MAX_RETURNS:
        _frame, _stopped_following = None, True
        return sys.monitoring.DISABLE
    _frame = sys._getframe(1)
    return None


sys.monitoring.use_tool_id(_TOOL, "deskmate")
sys.monitoring.register_callback(_TOOL, sys.monitoring.events.PY_RETURN, _on_return)
