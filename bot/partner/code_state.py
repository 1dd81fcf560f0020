"""The CODE STATE: the pair's current code. It is parsed here, never run."""

import ast
import re
import textwrap
import warnings
from collections.abc import Iterable

_FENCED = re.compile(r"```(?:[\w+#-]*[ \t]*\n)?(.*?)(?:```|\Z)", re.DOTALL)
_PASTE_START = re.compile(r"^(?:(?:async )?def \w+\(|class \w+[(:]|import [\w.]+$|from [\w.]+ import )", re.MULTILINE)
_OUTPUT = re.compile(r"\s*(?:Traceback \(most|\w*Error: |\$ |>>> )")
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


def separate(message: str) -> tuple[str, str]:
    """A message's words and its code, fenced or pasted bare."""
    message = message.replace("\r\n", "\n")
    if blocks := _FENCED.findall(message):
        code = [textwrap.dedent(block).strip("\n") for block in blocks if not _OUTPUT.match(block)]
        errors = [block.strip().splitlines()[-1] for block in blocks if _OUTPUT.match(block)]
        return " ".join([*_FENCED.sub(" ", message).split(), *errors]), "\n\n".join(code).rstrip()
    if start := _PASTE_START.search(message):
        lines, after = message[start.start() :].rstrip().split("\n"), list[str]()
        while len(lines) > 1 and lines[-1][:1].strip() and _error(lines[-1]):  # words that follow the paste
            after.insert(0, lines.pop())
        return " ".join([message[: start.start()].strip(), *after]).strip(), "\n".join(lines).rstrip()
    return message.strip(), ""


def after(starter: str, messages: Iterable[str]) -> str:
    """Derived from the turns each time, so that editing or deleting a message changes the code too."""
    state = starter.rstrip()
    for message in messages:
        if code := separate(message)[1]:
            state = merge(state, code)
    return state


def merge(state: str, posted: str) -> str:
    """A posted function or class replaces its namesake and keeps the rest."""
    old, new = _chunks(state), _chunks(posted)
    if not any(name for name, _ in new):
        # A fragment under discussion does not wipe out a program's functions.
        return state if any(name for name, _ in old) else posted
    if {name for name, _ in old if name} <= {name for name, _ in new} and any(not name for name, _ in new):
        return posted
    replacements = {name: text for name, text in new if name}
    known = {name or text for name, text in old}
    imports = [text for name, text in new if not name and text not in known and _PASTE_START.match(text)]
    added = [text for name, text in new if (name or text) not in known and text not in imports]
    return "\n\n".join([*imports, *(replacements.get(name, text) for name, text in old), *added])


def syntax_problem(code: str) -> str | None:
    """What Python's parser says, for code that is meant to be Python."""
    error = _error(code) if re.search(r"^(?:async )?def \w+\(", code, re.MULTILINE) else None
    if error is None or not error.lineno or error.lineno > len(lines := code.split("\n")):
        return None
    return f"line {error.lineno}, “{lines[error.lineno - 1].strip()[:60]}”: {error.msg}"


def _error(code: str) -> SyntaxError | None:
    try:
        _parse(code)
    except SyntaxError as error:
        return error
    return None


def _parse(code: str) -> ast.Module:
    try:
        with warnings.catch_warnings(action="ignore"):  # a warning would print the student's line
            return ast.parse(code)
    except (ValueError, RecursionError, MemoryError) as error:
        raise SyntaxError("cannot be parsed") from error


def _chunks(code: str) -> list[tuple[str, str]]:
    """Top-level pieces, each with the name it defines or "". Broken code is cut by its indentation."""
    lines = code.split("\n")
    try:
        starts = [
            (min(part.lineno for part in [node, *node.decorator_list]) - 1, node.name)
            if isinstance(node, _DEFINITIONS)
            else (node.lineno - 1, "")
            for node in _parse(code).body
        ]
    except SyntaxError:
        heads = (re.match(r"(?:(?:async )?def|class) (\w+)|import |from ", line) for line in lines)
        starts = [(number, head[1] or "") for number, head in enumerate(heads) if head]
    pieces: list[tuple[int, str]] = [(0, "")]
    for start, name in starts:
        while start and lines[start - 1].startswith("#"):  # a comment belongs to what follows it
            start -= 1
        if name or pieces[-1][1]:
            pieces.append((start, name))
    ends = [start for start, _ in pieces[1:]] + [len(lines)]
    texts = ((name, "\n".join(lines[start:end]).strip("\n")) for (start, name), end in zip(pieces, ends, strict=True))
    return [(name, text) for name, text in texts if text.strip()]
