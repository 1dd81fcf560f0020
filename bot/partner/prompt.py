"""What a model is told. The start never changes, and the task comes next, so a server can cache both."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace

from adapters.cards import shorten
from bot.partner.evidence import timed_out
from bot.partner.models.client import ChatMessage
from bot.partner.notes import note_on
from bot.partner.situation import PARTNER, Line, Move, Situation

MAX_TURNS = 50
# Code and JSON take more tokens than prose, so this is on the safe side.
_CHARACTERS_PER_TOKEN = 2.5

_PERSONA = """\
You are Deskmate, an AI that pair programs with a student as a friendly fellow student. Your partner solves the task \
and you think along. Reply as in a chat: short, casual and specific. Never write code, and never say what the fix is. \
Never make up what the code does when it runs. Never pretend to be human."""


@dataclass(frozen=True)
class Direction:
    instruction: str
    openings: tuple[str, ...]
    """First words that keep a small model to the move."""
    hears: bool = True
    """A small model sees the student's words. It is spared those that could only mislead it."""
    reads_code: bool = False
    asks: bool = True


_FIND = Direction(
    "Ask one short question that helps them find the cause.",
    # A question that begins with "why" or "which line" makes a small model take wrong things for granted.
    ("Can you walk me through", "Could you talk me through", "Shall we trace", "What do you expect"),
    hears=False,
    reads_code=True,
)
_EDGE = Direction(
    "Ask about one specific tricky input.",
    ("What should happen if", "What about", "How would it handle"),
    hears=False,
)
# A move with no direction is always scripted.
DIRECTIONS = {
    Move.PLAN: Direction("Ask how they would do the first small step.", ("How would you", "What do we need to")),
    Move.ASK_IDEA: Direction("Ask for their idea.", ("How would you", "What do you think we")),
    Move.REACT: Direction(
        "React in a few words, then ask one question about their idea.", ("Okay,", "Right,", "I see,")
    ),
    Move.DOUBT: Direction("Ask one question that shows the weak spot.", ("What would happen", "How would that")),
    Move.SUGGEST_EDGE_CASE: _EDGE,
    Move.CELEBRATE: Direction(
        "Suggest one more tricky input to try.", ("Shall we also try", "Want to try it with"), hears=False
    ),
    Move.POINT_AT_ERROR: _FIND,
    Move.POINT_AT_FAILURE: _FIND,
    Move.EXPLAIN: Direction(
        "Answer in one plain sentence. Say so if you are unsure.", ("Basically,", "As far as I know,"), asks=False
    ),
    Move.HINT: Direction("Give a small hint, as one short question.", _FIND.openings, reads_code=True),
    Move.DECLINE_TAKEOVER: Direction(
        "Ask how they would do one small step.", ("How would you", "What would you", "Which part of"), hears=False
    ),
    Move.ACKNOWLEDGE: Direction("Say a warm goodbye in one short sentence.", ("It was", "Thanks,"), asks=False),
}
_HINT_WITHOUT_CODE = ("How would you", "What do we need to", "What would you")

_EXAMPLE_TASK = "Write coldest(temps), which returns the lowest temperature in a list, or None for an empty list."
_EXAMPLE_CODE = (
    "def coldest(temps):\n    low = 0\n    for t in temps:\n        if t < low:\n            low = t\n    return low"
)
_EXAMPLE = (
    (Move.PLAN, "where do we start", "", "How would you find the coldest of three days by hand?"),
    (
        Move.REACT,
        "we could loop and keep the lowest so far",
        "",
        "Okay, remembering the lowest. Which temperature would count as the lowest at first?",
    ),
    (
        Move.REACT,
        "just take the last item?",
        "",
        "Hmm, the last item might not be it. What if the coldest day comes first?",
    ),
    (Move.EXPLAIN, "whats None", "", "Basically, None is Python's way of saying that there is no value."),
    (
        Move.POINT_AT_FAILURE,
        "",
        "coldest([4, 7]) gives 0, not 4.",
        "Can you walk me through how low ends up as 0?",
    ),
    (Move.HINT, "no idea why", "", "Could you talk me through the if when t is 4?"),
    (Move.CELEBRATE, "", "All 4 tests pass!", "Shall we also try it with two temperatures that tie?"),
)
EXAMPLE_REPLIES = [reply for *_, reply in _EXAMPLE]


def direction_for(move: Move, situation: Situation) -> Direction | None:
    if move in (Move.POINT_AT_ERROR, Move.HINT, Move.REPORT_RUN) and timed_out(situation) and situation.addressed:
        return replace(_FIND, openings=("What makes the loop", "When does the loop", "Which variable"))
    if move in (Move.POINT_AT_ERROR, Move.HINT) and situation.syntax_problem:
        return None  # the parser has said it all
    if move is Move.REPORT_RUN and situation.addressed and situation.attempted and situation.failures:
        return _FIND
    if move is Move.DECLINE_TAKEOVER and situation.attempted and situation.failures:
        return _FIND
    if move is Move.REACT and situation.green and "?" not in situation.words:
        return Direction("Answer warmly in one short sentence.", ("Ha,", "Nice,", "Fair enough,"), asks=False)
    if move is Move.HINT and not (situation.code and situation.attempted):
        return Direction(DIRECTIONS[move].instruction, _HINT_WITHOUT_CODE)
    return DIRECTIONS.get(move)


def opening_for(direction: Direction, situation: Situation, attempt: int) -> str:
    openings = sorted(direction.openings, key=lambda words: sum(words in reply for reply in situation.replies))
    return openings[attempt % len(openings)]


def for_small_model(direction: Direction, situation: Situation, lead: str, opening: str) -> list[ChatMessage]:
    """Reading is most of its time, and it answers whatever it read last. So it gets only what the move needs."""
    words = shorten(situation.words, 400) if direction.hears else ""
    # A few words make sense only as an answer to the line before.
    before = situation.earlier[-1:] if 0 < len(words.split()) < 6 and direction.asks else ()
    team = shorten(" / ".join(situation.setting.team_talk[-3:]), 300)
    request = _sections(
        ("Task", shorten(situation.exercise.task, 900)),
        ("The team's recent talk", team),
        ("CODE STATE", shorten(situation.code, 1200) if direction.reads_code else ""),
        ("Chat so far", as_json(before, 300)),
        ("Partner", words),
        ("You know", note_on(words) if direction is DIRECTIONS[Move.EXPLAIN] and not situation.language else ""),
        ("You have just said", lead),
        ("Now", direction.instruction),
    )
    return [*start(), {"role": "user", "content": request}, {"role": "assistant", "content": opening}]


def for_large_model(direction: Direction, situation: Situation, lead: str, context_tokens: int) -> list[ChatMessage]:
    room = room_in(context_tokens)
    request = _sections(
        ("Task", shorten(situation.exercise.task, room // 5)),
        ("The team's recent talk", shorten("\n".join(situation.setting.team_talk), room // 10)),
        ("Chat so far", as_json(situation.earlier, room // 3)),
        ("CODE STATE", shorten(situation.code, room // 4) or "(no code yet)"),
        ("Partner", shorten(situation.words, room // 10) or "(posts code)"),
        ("You have just said", lead),
        ("Now", f"{direction.instruction} Use at most {15 if lead else 25} words."),
    )
    return [*start(), {"role": "user", "content": request}]


def room_in(context_tokens: int) -> int:
    """Characters left after the persona, the example and the reply. Some servers cut a longer prompt silently."""
    return int((context_tokens - 1000) * _CHARACTERS_PER_TOKEN)


def as_json(lines: Sequence[Line], room: int) -> str:
    kept: list[dict[str, str]] = []
    for line in reversed(lines[-MAX_TURNS:]):
        text = f"{line.words} (posts code)".strip() if line.code and line.speaker != PARTNER else line.words
        if room > 40:
            kept.insert(0, {line.speaker: shorten(text, room - 20)})
            room -= len(json.dumps(kept[0], ensure_ascii=False)) + 2
    return json.dumps(kept, ensure_ascii=False) if kept else ""


def inert(text: str) -> str:
    """llama.cpp reads <|im_end|> and its like as the end of a turn, even inside a student's words."""
    return text.replace("<|", "< |").encode(errors="replace").decode()


def start() -> list[ChatMessage]:
    messages: list[ChatMessage] = [{"role": "system", "content": _PERSONA}]
    for index, (move, words, lead, reply) in enumerate(_EXAMPLE):
        request = _sections(
            ("Task", "" if index else _EXAMPLE_TASK),
            ("CODE STATE", _EXAMPLE_CODE if move is Move.POINT_AT_FAILURE else ""),
            ("Partner", words),
            ("You have just said", lead),
            ("Now", DIRECTIONS[move].instruction),
        )
        messages += [{"role": "user", "content": request}, {"role": "assistant", "content": reply}]
    return messages


def _sections(*sections: tuple[str, str]) -> str:
    return inert("\n".join(f"{name}:{chr(10) if chr(10) in text else ' '}{text}" for name, text in sections if text))
