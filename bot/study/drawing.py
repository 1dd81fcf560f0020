"""Chooses the query points."""

import random
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from bot.errors import Refusal
from bot.study.records import HUMAN, Dialogue, Point, Reply, Study, differs

_POSITIONS = ("beginning", "middle", "end")


@dataclass(frozen=True)
class _Candidate:
    dialogue: str
    turn: int
    third: int
    changed_code: bool
    reply: Reply


def draw(dialogues: Mapping[str, Dialogue], points: int, seed: int, min_history: int) -> Study:
    """Up to `points`, and as many for each recorded source."""
    by_source: dict[str, list[_Candidate]] = {}
    for name, dialogue in sorted(dialogues.items()):
        for candidate in _candidates(name, dialogue, min_history):
            by_source.setdefault(candidate.reply.source, []).append(candidate)
    named = {turn.source for dialogue in dialogues.values() for turn in dialogue.turns if turn.source}
    if (lacking := sorted(named - set(by_source))) or not by_source:
        raise Refusal(
            f"No turn{f' from {lacking[0]}' if lacking else ''} answers another speaker after {min_history} or more "
            "turns. Lower --min-history, or give longer dialogues."
        )
    each = min(points // len(by_source), *map(len, by_source.values()))
    if not each:
        raise Refusal(f"There are {len(by_source)} recorded sources. Raise --points to at least that.")
    chance = random.Random(seed)
    chosen = [one for _, candidates in sorted(by_source.items()) for one in _in_proportion(candidates, each, chance)]
    chance.shuffle(chosen)
    return Study(
        dialogues={one.dialogue: dialogues[one.dialogue] for one in chosen},
        points=[
            Point(id=f"p{n}", dialogue=one.dialogue, turn=one.turn, position=_POSITIONS[one.third], recorded=one.reply)
            for n, one in enumerate(chosen, start=1)
        ],
    )


def _candidates(name: str, dialogue: Dialogue, min_history: int) -> Iterator[_Candidate]:
    turns, states = dialogue.turns, dialogue.code_states()
    has_sources = any(turn.source for turn in turns)
    for index in range(min_history, len(turns)):
        turn, changed = turns[index], differs(states[index], states[index + 1])
        is_reply = turn.speaker != turns[index - 1].speaker and (turn.text.strip() or changed)
        if is_reply and (turn.source or not has_sources):
            reply = Reply(
                source=turn.source or HUMAN, text=turn.text, code=states[index + 1], details=turn.details or ""
            )
            yield _Candidate(name, index, 3 * (index - min_history) // (len(turns) - min_history), changed, reply)


def _in_proportion(candidates: Sequence[_Candidate], count: int, chance: random.Random) -> list[_Candidate]:
    """Even steps through a list sorted by stratum: each gets its share to within one, and rare ones a fair chance."""
    lengths = sorted(len(one.reply.text) for one in candidates)

    def stratum(one: _Candidate) -> tuple[bool, int, int]:
        return one.changed_code, 3 * bisect_left(lengths, len(one.reply.text)) // len(lengths), one.third

    ordered = sorted(chance.sample(candidates, len(candidates)), key=stratum)
    offset = chance.randrange(len(ordered))
    return [ordered[(offset + step * len(ordered)) // count] for step in range(count)]
