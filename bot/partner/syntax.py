"""Parses students' Python, without running it."""

import ast
import re
import warnings


def parse(code: str) -> ast.Module:
    try:
        with warnings.catch_warnings(action="ignore"):  # a warning would print the student's line
            return ast.parse(code)
    except (ValueError, RecursionError, MemoryError) as error:
        raise SyntaxError("cannot be parsed") from error


def error_in(code: str) -> SyntaxError | None:
    try:
        parse(code)
    except SyntaxError as error:
        return error
    return None


def problem_in(code: str) -> str | None:
    """What Python's parser says, for code that is meant to be Python."""
    error = error_in(code) if re.search(r"^(?:async )?def \w+\(", code, re.MULTILINE) else None
    if error is None or not error.lineno or error.lineno > len(lines := code.split("\n")):
        return None
    return f"line {error.lineno}, “{lines[error.lineno - 1].strip()[:60]}”: {error.msg}"
