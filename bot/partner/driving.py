"""The partner as driver: it types the step that the student describes, and no more."""

import difflib
import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass

from adapters.cards import shorten
from bot.partner import guard
from bot.partner.models.client import CUT_OFF, ChatMessage, Limits, Model
from bot.partner.prompt import inert
from bot.partner.shares import PLACEHOLDER
from bot.partner.situation import Situation

MAX_LINES = 3
_LONGEST_FUNCTION = 3000
# It is not told the task, so that it has nothing to solve.
_TYPIST = "You type Python for a partner. Make exactly the one change that they describe, and nothing more."
_REWRITES = re.compile(r"\b(?:change|replace|rename|delete|remove|move|indent|instead|swap lines|parameter)\b", re.I)
_AT_THE_TOP = re.compile(
    r"\b(?:at the (?:very )?(?:top|start|beginning)|first (?:line|thing)|before (?:the|that) loop)\b", re.I
)
_OUTSIDE = re.compile(r"\b(?:(?:after|outside|out of)(?: of)? (?:the|that) \w* ?loop|at the (?:very )?end)\b", re.I)
_INSIDE = re.compile(r"\b(?:in|inside|within) (?:the|that) \w* ?loop\b", re.I)
_DEFINITION = re.compile(r"( *)(?:async )?def (\w+)")


@dataclass(frozen=True, repr=False)
class Target:
    """The function that is being worked on, or the whole of a script."""

    lines: list[str]
    is_function: bool


def _target_of(situation: Situation) -> Target:
    """The one that the student names, or else the first that is unfinished, or else the last."""
    lines, functions = situation.code.expandtabs(4).split("\n"), {}
    for start, line in enumerate(lines):
        if (found := _DEFINITION.match(line)) and (not found[1] or "(self" in line):
            after = (
                at for at in range(start + 1, len(lines)) if lines[at].strip() and _depth(lines[at]) <= len(found[1])
            )
            text = textwrap.dedent("\n".join(lines[start : next(after, len(lines))]))
            functions[found[2]] = text.rstrip().split("\n")
    if not functions:
        return Target(lines, is_function=False)
    named = [body for name, body in functions.items() if re.search(rf"\b{name}\b", situation.words)]
    begun = [body for body in functions.values() if any(line.strip() in situation.partner_lines for line in body)]
    unfinished = [body for body in functions.values() if any(map(PLACEHOLDER.match, body))]
    return Target((named or begun[-1:] or unfinished or list(functions.values())[-1:])[0], is_function=True)


async def drafts(situation: Situation, model: Model) -> list[str]:
    """Versions of the target with the step typed in, the fullest first."""
    target = _target_of(situation)
    source, words = "\n".join(target.lines), shorten(" ".join(situation.words.split()), 300)
    if len(source) > _LONGEST_FUNCTION:
        return []
    if model.embedded and not _REWRITES.search(words):
        # Asked to edit a function, a small model finishes it. Under a comment, it writes that comment's lines.
        head, indent, tail = _gap(target, words)
        begun = "\n".join(["```python", *head, f"{indent}# {words}", indent[:-1]])
        limits = Limits(max_tokens=50, stop=["\n\n", "```", "#"], temperature=0)
        raw = await model.complete(_messages("Continue this code.", begun), limits)
        typed = _continuation(raw, inert(begun), indent).split("\n")
        typed = [line for line in (typed[:-1] if raw.endswith(CUT_OFF) else typed) if line.strip()]
        return list(_with_first_lines(head, typed, tail))
    begun = "```python\n" if model.embedded else ""
    request = f"```python\n{source}\n```\nThe change: {words}\nReply with the same code, so changed."
    limits_if_small = Limits(max_tokens=250, stop=["```"], temperature=0) if model.embedded else None
    raw = guard.without_reasoning(await model.complete(_messages(request, begun), limits_if_small))
    fenced = re.search(r"```\w*\n(.*?)(?:```|\Z)", raw, re.DOTALL)
    rewritten = (fenced[1] if fenced else raw).rstrip().strip("\n")
    return [] if raw.endswith(CUT_OFF) else [rewritten, *_added_in_steps(target.lines, rewritten.split("\n"))]


def as_diff(before: str, after: str) -> str:
    return "\n".join(list(difflib.unified_diff(before.split("\n"), after.split("\n"), n=1, lineterm=""))[2:])


def _continuation(raw: str, begun: str, indent: str) -> str:
    """The server gives the begun text back, and may change the space at its end."""
    return indent + raw.removeprefix(begun.rstrip()).lstrip()


def _messages(request: str, begun: str) -> list[ChatMessage]:
    messages: list[ChatMessage] = [{"role": "system", "content": _TYPIST}, {"role": "user", "content": inert(request)}]
    return [*messages, {"role": "assistant", "content": inert(begun)}] if begun else messages


def _gap(target: Target, words: str) -> tuple[list[str], str, list[str]]:
    """The lines before the place that the student means, its indentation, and the lines after it."""
    lines, base = target.lines, 4 * target.is_function
    if target.is_function and len(lines) > 1:
        base = _depth(next(line for line in lines[1:] if line.strip()))
    blank = next((at for at, line in enumerate(lines) if PLACEHOLDER.match(line)), None)
    if blank is not None and (
        _depth(lines[blank]) == base or not (_AT_THE_TOP.search(words) or _OUTSIDE.search(words))
    ):
        return lines[:blank], " " * _depth(lines[blank]), lines[blank + 1 :]
    if _AT_THE_TOP.search(words):
        heading = re.match(r'def .*?:\n(?:\s*(""".*?"""|\'\'\'.*?\'\'\')\n)?', "\n".join(lines), re.DOTALL)
        at = heading[0].count("\n") if heading else 0
        return lines[:at], " " * base, lines[at:]
    at = len(lines) - lines[-1].startswith(" " * base + "return")
    loops = [line for line in lines[:at] if re.match(r"\s*(?:for|while) ", line)]
    return lines[:at], " " * (_depth(loops[-1]) + 4 if loops and _INSIDE.search(words) else base), lines[at:]


def _added_in_steps(old: list[str], new: list[str]) -> Iterator[str]:
    """If a rewrite went on past the step, its first new lines may still be the step."""
    changes = [each for each in difflib.SequenceMatcher(None, old, new).get_opcodes() if each[0] != "equal"]
    for _, start, end, first, last in changes[:1]:
        if all(PLACEHOLDER.match(line) for line in old[start:end]):
            yield from _with_first_lines(old[:start], [line for line in new[first:last] if line.strip()], old[end:])


def _with_first_lines(head: list[str], typed: list[str], tail: list[str]) -> Iterator[str]:
    for count in range(min(len(typed), MAX_LINES), 0, -1):
        last = typed[count - 1]
        filler = [" " * (_depth(last) + 4) + "pass"] if last.rstrip().endswith(":") else []
        yield "\n".join([*head, *typed[:count], *filler, *tail])


def _depth(line: str) -> int:
    return len(line) - len(line.lstrip())
