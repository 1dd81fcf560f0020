"""What a student's message is for, by naive Bayes on its words. Patterns alone miss too many ways of putting things."""

import math
import re
from collections import Counter
from enum import StrEnum
from functools import cache
from itertools import pairwise
from pathlib import Path

from bot.partner.intents import plain

EXAMPLES = Path(__file__).with_name("gists.txt")
_SMOOTHING = 0.2


class Gist(StrEnum):
    IDEA = "idea"
    CHAT = "chat"
    STUCK = "stuck"
    CONCEPT = "concept"
    RUN = "run"
    SWAP = "swap"
    CLOSING = "closing"
    BEG = "beg"
    IDENTITY = "identity"
    DISTRESS = "distress"


# Where a wrong guess would be awkward, it takes more to make one.
_SURE_FROM = {
    Gist.BEG: 0.97,
    Gist.IDENTITY: 0.95,
    Gist.SWAP: 0.99,
    Gist.DISTRESS: 0.99,
    Gist.CLOSING: 0.7,
    Gist.RUN: 0.8,
}


def gist_of(words: str) -> Gist:
    """In doubt, a message is an idea to react to."""
    counts, known = _learnt()
    features = _features(words) & known
    scores = {
        gist: sum(math.log((seen[each] + _SMOOTHING) / (total + _SMOOTHING * len(known))) for each in features)
        for gist, (seen, total) in counts.items()
    }
    best = max(scores, key=scores.__getitem__)
    chance = 1 / sum(math.exp(score - scores[best]) for score in scores.values())
    return best if chance >= _SURE_FROM.get(best, 0.6) else Gist.IDEA


@cache
def _learnt() -> tuple[dict[Gist, tuple[Counter[str], int]], set[str]]:
    counts = {gist: Counter[str]() for gist in Gist}
    for line in EXAMPLES.read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            gist, text = line.split(" ", 1)
            counts[Gist(gist)].update(_features(text))
    return {gist: (seen, seen.total()) for gist, seen in counts.items()}, set().union(*counts.values())


def _features(words: str) -> set[str]:
    stems = [word[:6] for word in re.findall(r"[a-z]+|[?(\[=\d]", plain(words))]
    return {*stems, *map(" ".join, pairwise(["^", *stems, "$"]))}
