"""What a rater reads about a point. Speakers' names, moves and sources are left out."""

import difflib
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from bot.study.records import Point, Reply, Study, Turn, differs

REPLIER = "Speaker B"
_TURNS_SHOWN = 10
_QUOTES = 4
_QUOTE_LENGTH = 160
_DEFINITION = re.compile(r"^[ \t]*(?:def|class) (\w+)", re.MULTILINE)


@dataclass(frozen=True)
class Context:
    task: str
    summary: str
    turns: list[tuple[str, str]]
    code: str


def context_of(study: Study, point: Point) -> Context:
    dialogue, history = study.dialogues[point.dialogue], study.history(point)
    states, replier = dialogue.code_states(), study.replier(point)
    others = dict.fromkeys(turn.speaker for turn in history if turn.speaker != replier)
    letters = [*"ACDEFGH", *range(9, len(others) + 2)]
    names = {replier: REPLIER} | {speaker: f"Speaker {letters[n]}" for n, speaker in enumerate(others)}
    first = max(len(history) - _TURNS_SHOWN, 0)
    turns = [
        (names[turn.speaker], _shown(turn.text, turn.details or "", states[index], states[index + 1]))
        for index, turn in enumerate(history[first:], start=first)
    ]
    return Context(dialogue.task or "", _summary(history[:first], states, names), turns, states[point.turn])


def reply_as_shown(reply: Reply, code_before: str) -> str:
    return _shown(reply.text, reply.details, code_before, reply.code)


def _shown(text: str, details: str, before: str, after: str) -> str:
    """An edit that the words do not show gets a diff, so that everyone's edits are seen."""
    said = "\n\n".join(part.strip("\n") for part in (text, details) if part.strip())
    lines = list(difflib.unified_diff(before.strip().splitlines(), after.strip().splitlines(), n=1, lineterm=""))[3:]
    added, removed = ([line[1:].strip() for line in lines if line[0] == sign and line[1:].strip()] for sign in "+-")
    if not all(line in said for line in added or removed):
        said += "\n\n" + "\n".join("..." if line.startswith("@@") else line for line in lines)
    return said.strip("\n") or "(says nothing)"


def _summary(turns: Sequence[Turn], states: Sequence[str], names: Mapping[str, str]) -> str:
    """Counts, and the longest turn of each stretch. Quoting cannot invent anything, as a model might."""
    if not turns:
        return "Nothing: the dialogue starts with the turns below."
    spoke = Counter(names[turn.speaker] for turn in turns)
    edits = Counter(names[turn.speaker] for n, turn in enumerate(turns) if differs(states[n], states[n + 1]))
    lines = [f"Turns: {_tally(spoke)}. Changes to the code: {_tally(edits) or 'none'}."]
    at_start = _DEFINITION.findall(states[0])
    if new := [name for name in _DEFINITION.findall(states[len(turns)]) if name not in at_start]:
        lines.append(f"They added {', '.join(dict.fromkeys(new))}.")
    stretches = [range(len(turns) * n // _QUOTES, len(turns) * (n + 1) // _QUOTES) for n in range(_QUOTES)]
    for index in sorted({0, *(max(each, key=lambda n: len(turns[n].text)) for each in stretches if each)}):
        if words := " ".join(turns[index].text.split()):
            cut = words if len(words) <= _QUOTE_LENGTH else f"{words[:_QUOTE_LENGTH]}..."
            lines.append(f"Turn {index + 1}, {names[turns[index].speaker]}: {cut}")
    return "\n".join(lines)


def _tally(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count} by {name}" for name, count in sorted(counts.items()))
