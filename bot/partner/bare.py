"""The method of Domingo et al. as a baseline: a persona, an example and the dialogue, with no moves and no guard."""

import json
from collections.abc import Sequence

from adapters.cards import shorten
from bot.partner.exercise import Exercise
from bot.partner.models.client import ChatMessage, Limits, Model
from bot.partner.prompt import MAX_TURNS, inert, room_in
from bot.partner.shares import work_after
from bot.partner.situation import PARTNER, Line

MAX_TOKENS = 200
_PERSONA = """\
You are a university student, pair programming over chat with another student on your course. You both know some \
Python and are still learning, and you both came to learn by working with a peer.

Turns are JSON. When somebody changes the shared code, their turn holds the new code as CODE STATE. Here two students \
work on another task:
{example}

Write your own next turn in the same manner. If you change the code, put it after the words CODE STATE. Your task:
{task}"""
_EXAMPLE = (
    {"student": "so we need the lowest temperature. loop?"},
    {PARTNER: "yeah, and keep the lowest so far I guess"},
    {"student": "like this?", "CODE STATE": "def coldest(temps):\n    low = 0\n    for t in temps:\n        pass"},
    {PARTNER: "hm, what if they're all above zero?"},
    {"student": "oh true. start from the first one then"},
    {
        PARTNER: "ok I'll change that",
        "CODE STATE": "def coldest(temps):\n    low = temps[0]\n    for t in temps:\n        pass",
    },
    {"student": "cool, I'll do the if"},
    {PARTNER: "go for it"},
)


def messages_for(exercise: Exercise, lines: Sequence[Line], context_tokens: int) -> list[ChatMessage]:
    room = room_in(context_tokens)
    task = shorten(exercise.task, room // 5) or "Your partner will say."
    turns = [{"CODE STATE": shorten(exercise.starter, room // 4)}] if exercise.starter else []
    for index, line in list(enumerate(lines))[-MAX_TURNS:]:
        code = work_after(exercise.starter, lines[: index + 1]).code if line.code else ""
        turn = {line.speaker: shorten(line.words, room // 4)}
        turns.append(turn | {"CODE STATE": shorten(code, room // 4)} if code else turn)
    rows = [json.dumps(turn, ensure_ascii=False) for turn in turns]
    while len(rows) > 1 and sum(map(len, rows)) > room - len(task):
        del rows[0]
    persona = _PERSONA.format(example="\n".join(map(json.dumps, _EXAMPLE)), task=task)
    return [{"role": "system", "content": inert(persona)}, {"role": "user", "content": inert("\n".join(rows))}]


async def complete(exercise: Exercise, lines: Sequence[Line], model: Model) -> str:
    """What the model wrote, taken out of JSON if it answered in kind."""
    limits = Limits(max_tokens=MAX_TOKENS, stop=[], temperature=0.6) if model.embedded else None
    raw = (await model.complete(messages_for(exercise, lines, model.context_tokens), limits)).strip()
    try:
        turn = json.JSONDecoder(strict=False).raw_decode(raw)[0]
        code = turn.pop("CODE STATE", "")
        words = " ".join(map(str, turn.values()))
    except (ValueError, AttributeError, TypeError):
        return raw
    return f"{words}\n```python\n{code}\n```".strip() if code else words
