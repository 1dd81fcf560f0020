"""Puts values and exceptions into a few words, with only the student's and the tests' lines."""

import re
import reprlib
import types
from traceback import StackSummary, walk_tb

CODE_FILE = "code.py"
lines = {}  # of the code and of each test file

_MAX_VARIABLES = 6
_MAX_FRAMES = 12
_NOT_DATA = (type, types.FunctionType, types.ModuleType)
_abridged = reprlib.Repr(maxlist=30, maxtuple=30, maxset=30, maxdict=20, maxstring=300, maxother=300).repr


def cut(text, length):
    return text if len(text) <= length else text[: length - 3] + "..."


def short(value, length=120):
    try:
        is_long = isinstance(value, (str, bytes, list, tuple, set, dict)) and len(value) > 300
        text = _abridged(value) if is_long else repr(value)
    except Exception:  # a broken __repr__, or a number with too many digits
        text = f"<{type(value).__name__}>"
    return cut(re.sub(r"<(?:solution\.)?([^<>]*) at 0x[0-9a-f]+>", r"<\1>", text[: 2 * length]), length)


def variables(frame):
    named = [(name, value) for name, value in frame.f_locals.items() if name.isidentifier() and name[:2] != "__"]
    shown = {}
    for name, value in named:
        if name == "self" and type(value).__repr__ is object.__repr__:
            shown |= {f"self.{field}": each for field, each in getattr(value, "__dict__", {}).items()}
        elif not isinstance(value, _NOT_DATA):
            shown[name] = value
    return {name: short(value, 60) for name, value in list(shown.items())[:_MAX_VARIABLES]}


def summary(error, testing=True):
    if isinstance(error, EOFError) and "reading a line" in str(error):
        if testing:
            return 'EOFError: input() has nothing to read in tests. Put it under `if __name__ == "__main__":`.'
        return "EOFError: input() asked for more lines than were given."
    if isinstance(error, SystemExit):
        return f"SystemExit: the code called exit({'' if error.code is None else short(error.code)})."
    try:
        text = error.msg if isinstance(error, SyntaxError) else str(error)
    except Exception:
        text = ""
    if isinstance(error, SyntaxError) and error.filename in lines and error.lineno:
        text += f" (line {error.lineno})" if error.filename == CODE_FILE else f" ({error.filename}:{error.lineno})"
    elif isinstance(error, FileNotFoundError):
        text += " (the sandbox has no files)"
    elif isinstance(error, ModuleNotFoundError):
        text += " (the sandbox has only the portable parts of the standard library)"
    return cut(f"{type(error).__name__}: {text}" if text else type(error).__name__, 300)


def line_of(error):
    if isinstance(error, SyntaxError) and error.filename == CODE_FILE:
        return error.lineno
    return _raised_in(error)[1]


def traceback(error, ending):
    places = [(frame.f_code.co_filename, line, frame.f_code.co_name) for frame, line in _frames(error)]
    if isinstance(error, SyntaxError) and error.filename in lines and error.lineno:
        places.append((error.filename, error.lineno, "<module>"))
    if len(places) > _MAX_FRAMES:
        places = places[:2] + places[2 - _MAX_FRAMES :]
    stack = StackSummary.from_list([(file, line, name, _source(file, line)) for file, line, name in places])
    return f"Traceback (most recent call last):\n{''.join(stack.format())}{ending}\n"


def failure(error, details, returned_from):
    """A failed test's fields, and its part of the output."""
    frame, line = _raised_in(error)
    values = details.pop("values", None)
    if frame or not isinstance(error, AssertionError):
        case = details | {"actual": None, "error": summary(error)}
        if frame:
            case |= {"line": line, "variables": variables(frame)}
        return case, traceback(error, case["error"]).removesuffix("\n") + "\n"
    test_frame, test_line = _frames(error)[-1] if _frames(error) else (None, None)
    if "assertion" not in details and test_frame:
        details["assertion"] = _source(test_frame.f_code.co_filename, test_line)
    if returned_from:
        details |= {"line": returned_from.f_lineno, "variables": variables(returned_from)}
    rows = [details.get("assertion")]
    rows += [f"{field + ':':<9} {details[field]}" for field in ("call", "expected", "actual") if details.get(field)]
    rows += [values and f"values:   {values}", summary(error).partition(": ")[2].partition("\n")[0]]
    return details, "".join(f"  {row}\n" for row in rows if row)


def _frames(error):
    return [(frame, line) for frame, line in walk_tb(error.__traceback__) if frame.f_code.co_filename in lines]


def _raised_in(error):
    place, step = (None, None), error.__traceback__
    while step:  # builds no list, since memory may have run out
        if step.tb_frame.f_code.co_filename == CODE_FILE:
            place = step.tb_frame, step.tb_lineno
        step = step.tb_next
    return place


def _source(file, line):
    return cut("".join(lines[file][(line or 0) - 1 : line or 0]).strip(), 200)
