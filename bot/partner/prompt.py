"""What a model is told. The start never changes within a pairing, so a server can cache it."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from adapters.cards import shorten
from bot.partner.models.client import ChatMessage
from bot.partner.moves import PARTNER, Line, Move, Situation

_PERSONA = """\
You are Deskmate, an AI, pair programming as a fellow student. Your partner types the code and you think \
along. Reply as in a chat: one or two short, casual sentences. Never write code or give away the solution. \
You cannot run code, so never say that it works or fails. Never pretend to be human.

An example, from another task:
student: i think we loop over the list and keep the biggest
me: Makes sense to me. What should "biggest" start as?
student: zero?
me: Hmm, I'm not sure. Which input would you try, to check that?"""


@dataclass(frozen=True)
class Direction:
    instruction: str
    openings: tuple[str, ...]
    """First words that keep a small model to the move."""


# A move with no direction is always scripted.
DIRECTIONS = {
    Move.PLAN: Direction(
        "Suggest only the first small step, in plain words, and ask what they think.",
        ("Maybe we could start by", "How about we first"),
    ),
    Move.REACT: Direction(
        "Ask one short question about what they just said. Add no new requirements.",
        ("Okay, how would we", "Hmm, why do you think", "So what do you think", "Right, how could we"),
    ),
    Move.SUGGEST_EDGE_CASE: Direction(
        "Ask what the code does for one specific tricky input. Do not say how to fix it.",
        ("What do you think it returns if", "I wonder what happens when", "Shall we try it with"),
    ),
    Move.EXPLAIN: Direction(
        "Explain what they ask about in one plain sentence. Leave the task aside.",
        ("Basically,", "As far as I know, it"),
    ),
    Move.HINT: Direction(
        "Give one small hint, as a question. Do not give the fix.",
        ("Could we", "What if we", "Maybe it helps to think about"),
    ),
}


@dataclass(frozen=True)
class _Budget:
    """In turns, then in characters."""

    turns: int
    history: int
    task: int
    code: int


_SMALL = _Budget(turns=3, history=600, task=1200, code=1800)
_LARGE = _Budget(turns=50, history=12000, task=8000, code=12000)


def opening_for(move: Move, situation: Situation, attempt: int) -> str:
    openings = sorted(
        DIRECTIONS[move].openings,
        key=lambda words: sum(words in reply for reply in situation.earlier_replies),
    )
    return openings[attempt % len(openings)]


def messages_for(move: Move, situation: Situation, opening: str | None) -> list[ChatMessage]:
    """Given an opening, the prompt is a small model's: shorter, and with the reply begun."""
    budget = _SMALL if opening else _LARGE
    # A pair that brought no task usually states it in their first message.
    task = situation.task or next((line.text for line in situation.history if line.speaker != PARTNER), "")
    # A small model answers whatever it read last, so the student's message goes at the end.
    request = (
        f"CODE STATE:\n{shorten(situation.code, budget.code) or '(no code yet)'}\n\n"
        f"The chat before:\n{_as_json(situation.history[:-1], budget)}\n\n"
        f"{DIRECTIONS[move].instruction}\n\n"
        f"Your partner says: {shorten(situation.words, budget.history) or 'here is my code'}"
    )
    messages: list[ChatMessage] = [
        {"role": "system", "content": f"{_PERSONA}\n\nThe task:\n{_inert(shorten(task, budget.task))}"},
        {"role": "user", "content": _inert(request)},
    ]
    return [*messages, {"role": "assistant", "content": opening}] if opening else messages


def _as_json(history: Sequence[Line], budget: _Budget) -> str:
    kept: list[dict[str, str]] = []
    room = budget.history
    for line in reversed(history[-budget.turns :]):
        if room > 0:
            kept.insert(0, {line.speaker: shorten(line.text, max(room, 200))})
            room -= len(line.text)
    return json.dumps(kept, ensure_ascii=False)


def _inert(text: str) -> str:
    """llama.cpp reads <|im_end|> and its like as the end of a turn, even inside a student's words."""
    return text.replace("<|", "< |").encode(errors="replace").decode()
