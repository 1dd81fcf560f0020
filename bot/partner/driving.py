"""The partner as driver: it types the step that the student describes, and no more."""

import difflib
import re
from collections.abc import Iterator

from adapters.cards import shorten
from bot.partner import guard
from bot.partner.intents import rewrites
from bot.partner.models.client import CUT_OFF, ChatMessage, Limits, Model
from bot.partner.placing import depth, gap_in, target_of
from bot.partner.prompt import inert
from bot.partner.shares import PLACEHOLDER
from bot.partner.situation import Situation

MAX_LINES = 3
_LONGEST_FUNCTION = 3000
# It is not told the task, so that it has nothing to solve.
_TYPIST = "You type Python for a partner. Make exactly the one change that they describe, and nothing more."


async def drafts(situation: Situation, model: Model) -> list[str]:
    """Versions of the target with the step typed in, the fullest first."""
    target = target_of(situation)
    source, words = "\n".join(target.lines), shorten(" ".join(situation.words.split()), 300)
    if len(source) > _LONGEST_FUNCTION:
        return []
    if model.embedded and not rewrites(words):
        # Asked to edit a function, a small model finishes it. Under a comment, it writes that comment's lines.
        head, indent, tail = gap_in(target, words)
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


def _added_in_steps(old: list[str], new: list[str]) -> Iterator[str]:
    """If a rewrite went on past the step, its first new lines may still be the step."""
    changes = [each for each in difflib.SequenceMatcher(None, old, new).get_opcodes() if each[0] != "equal"]
    for _, start, end, first, last in changes[:1]:
        if all(PLACEHOLDER.match(line) for line in old[start:end]):
            yield from _with_first_lines(old[:start], [line for line in new[first:last] if line.strip()], old[end:])


def _with_first_lines(head: list[str], typed: list[str], tail: list[str]) -> Iterator[str]:
    for count in range(min(len(typed), MAX_LINES), 0, -1):
        last = typed[count - 1]
        filler = [" " * (depth(last) + 4) + "pass"] if last.rstrip().endswith(":") else []
        yield "\n".join([*head, *typed[:count], *filler, *tail])
