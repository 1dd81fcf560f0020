"""Finds the code in a student's message."""

import re
import textwrap

from bot.partner.syntax import error_in

CODE_START = re.compile(
    r"[ \t]*(?:(?:async )?def \w+\(|class \w+(?:\(|:$)|import [\w.]+(?: as \w+)?$|from [\w.]+ import )"
)
_LEADS_IN = re.compile(r"[ \t]*(?:@[\w.]+(?:\(|$)|[A-Za-z_]\w* = |#|$)")
_FENCED = re.compile(r"```(?:[\w+#-]*[ \t]*\n)?(.*?)(?:```|\Z)", re.DOTALL)
_OUTPUT = re.compile(r"\s*(?:Traceback \(most|\w*Error: |\$ |>>> |FAILED |E {3}|={5})")


def separate(message: str) -> tuple[str, str]:
    """A message's words and its code, fenced or pasted bare. Of pasted output, the last line joins the words."""
    message = re.sub("\r\n?", "\n", message).replace("\xa0", " ")  # chat apps indent with no-break spaces
    if blocks := [block for block in _FENCED.findall(message) if block.strip()]:
        code = [textwrap.dedent(block).strip("\n") for block in blocks if _is_code(block)]
        output = [block.strip().split("\n")[-1] for block in blocks if not _is_code(block)]
        return " ".join([*_FENCED.sub(" ", message).split(), *output]), "\n\n".join(code).rstrip()

    lines = message.rstrip().split("\n")
    start = next((number for number, line in enumerate(lines) if CODE_START.match(line)), None)
    if start is None:
        return message.strip(), ""
    end = next((number for number in range(start + 1, len(lines)) if _OUTPUT.match(lines[number])), len(lines))
    output, code_end = lines[end:][-1:], end
    while code_end > start + 1 and _is_prose(lines[code_end - 1]):
        code_end -= 1
    while start and _LEADS_IN.match(lines[start - 1]) and not _is_addressee(lines[start - 1]):
        start -= 1
    words = " ".join([*lines[:start], *lines[code_end:end], *output])
    return " ".join(words.split()), textwrap.dedent("\n".join(lines[start:code_end])).strip("\n")


def _is_code(block: str) -> bool:
    """A bare value is something that a program printed."""
    return not _OUTPUT.match(block) and re.search(r"[=;]|\w\(|^\s*import ", block, re.MULTILINE) is not None


def _is_prose(line: str) -> bool:
    if not line or line.startswith((" ", "\t", ")", "]", "}", "#", '"""')):
        return not line.strip()
    return error_in(line) is not None or not _is_code(line)


def _is_addressee(line: str) -> bool:
    """A mention looks like a decorator, but a name has a capital."""
    return line.startswith("@") and line[1:2].isupper()
