"""Where in the pair's code a described step belongs."""

import re
import textwrap
from dataclasses import dataclass

from bot.partner.shares import PLACEHOLDER
from bot.partner.situation import Situation

_LOOP = r"(?:the|that) (?:\w+ )?loop"
_AT_THE_TOP = re.compile(r"\bat the (?:very )?(?:top|start|beginning)|\bfirst\b", re.IGNORECASE)
_BEFORE_LOOP = re.compile(rf"\b(?:before|above) {_LOOP}", re.IGNORECASE)
_OUTSIDE = re.compile(rf"\b(?:after|outside|out of)(?: of)? {_LOOP}|\bat the (?:very )?end\b", re.IGNORECASE)
_INSIDE = re.compile(rf"\b(?:in|inside|within|top of|start of) {_LOOP}", re.IGNORECASE)
_BY_NUMBER = re.compile(r"\b(?:(above|before|at)|after|below|under) line (\d{1,5})\b", re.IGNORECASE)
_DEFINITION = re.compile(r"( *)(?:async )?def (\w+)")


@dataclass(frozen=True, repr=False)
class Target:
    """The function that is being worked on, or the whole of a script."""

    lines: list[str]
    start: int
    """How many lines of the CODE STATE come before it."""
    is_function: bool = True


def target_of(situation: Situation) -> Target:
    """The one that the student names, or else the one that the partner began, or the first unfinished, or the last."""
    lines, functions = situation.code.expandtabs(4).split("\n"), {}
    for start, line in enumerate(lines):
        if (found := _DEFINITION.match(line)) and (not found[1] or "(self" in line):
            after = (at for at in range(start + 1, len(lines)) if lines[at].strip() and depth(lines[at]) <= depth(line))
            text = textwrap.dedent("\n".join(lines[start : next(after, len(lines))]))
            functions[found[2]] = Target(text.rstrip().split("\n"), start)
    number = re.search(r"\bline (\d{1,5})\b", situation.words)
    words, targets = set(re.findall(r"\w+", situation.words)), list(functions.values())
    choices = (
        *(each for each in targets if number and 0 < int(number[1]) - each.start <= len(each.lines)),
        *(each for name, each in functions.items() if name in words),
        *(each for each in targets if words & set(re.findall(r"\w{3,}", each.lines[0].partition("(")[2]))),
        *(each for each in targets[::-1] if any(line.strip() in situation.partner_lines for line in each.lines)),
        *(each for each in targets if any(map(PLACEHOLDER.match, each.lines))),
        *targets[-1:],
        Target(lines, 0, is_function=False),
    )
    return choices[0]


def gap_in(target: Target, words: str) -> tuple[list[str], str, list[str]]:
    """The lines before the place that the student means, its indentation, and the lines after it."""
    lines = target.lines
    body = [line for line in lines[1:] if line.strip()]
    base = (depth(body[0]) if body else 4) if target.is_function else 0
    loop = next((at for at in reversed(range(len(lines))) if re.match(r" *(?:for|while) ", lines[at])), None)
    blank = next((at for at, line in enumerate(lines) if PLACEHOLDER.match(line)), None)
    at, indent = len(lines) - lines[-1].startswith(" " * base + "return"), base
    if (named := _BY_NUMBER.search(words)) and 0 <= (index := int(named[2]) - target.start - 1) < len(lines):
        at = index + (not named[1])
        indent = depth(lines[index]) + 4 * (not named[1] and lines[index].rstrip().endswith(":"))
    elif loop is not None and _BEFORE_LOOP.search(words):
        at, indent = loop, depth(lines[loop])
    elif blank is not None and (depth(lines[blank]) == base or not _OUTSIDE.search(words)):
        return lines[:blank], " " * depth(lines[blank]), lines[blank + 1 :]
    elif loop is not None and _INSIDE.search(words):
        ends = (
            each
            for each in range(loop + 1, len(lines))
            if lines[each].strip() and depth(lines[each]) <= depth(lines[loop])
        )
        at, indent = loop + 1 if _AT_THE_TOP.search(words) else next(ends, len(lines)), depth(lines[loop]) + 4
    elif _AT_THE_TOP.search(words):
        heading = re.match(r'def .*?:\n(?: *(""".*?"""|\'\'\'.*?\'\'\')\n)?', "\n".join([*lines, ""]), re.DOTALL)
        at = heading[0].count("\n") if heading else 0
    return lines[:at], " " * indent, lines[at:]


def depth(line: str) -> int:
    return len(line) - len(line.lstrip())
