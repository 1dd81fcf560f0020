"""The statistics behind measures and flags."""

import math
from collections.abc import Sequence

MAX_SURPRISE = 12.0
_Z_95 = 1.96


def gini(counts: Sequence[int]) -> float | None:
    """0 if all are equal and, whatever their number, 1 if one has everything."""
    size, total = len(counts), sum(counts)
    if size < 2 or not total:
        return None
    return sum((2 * rank - size + 1) * count for rank, count in enumerate(sorted(counts))) / ((size - 1) * total)


def interval(hits: int, trials: int) -> tuple[float, float]:
    """Wilson's 95% interval for a share."""
    centre = hits + _Z_95**2 / 2
    spread = _Z_95 * math.sqrt(hits * (trials - hits) / trials + _Z_95**2 / 4)
    return max((centre - spread) / (trials + _Z_95**2), 0), min((centre + spread) / (trials + _Z_95**2), 1)


def surprise_at_few(hits: int, trials: int, usual_share: float, steadiness: float) -> float:
    """Minus log10 of the beta-binomial chance of at most so many hits.

    Teams differ, so the share itself varies around the usual one: the less, the greater the steadiness.
    """
    for_it, against = usual_share * steadiness, (1 - usual_share) * steadiness
    scale = _log_beta(for_it, against) + math.log(trials + 1)
    chance = sum(
        math.exp(_log_beta(count + for_it, trials - count + against) - _log_beta(count + 1, trials - count + 1) - scale)
        for count in range(hits + 1)
    )
    return _surprise(chance)


def surprise_at_many(events: int, expected: float) -> float:
    """Minus log10 of the Poisson chance of at least so many events. For no more than expected, it is 0."""
    if events <= expected:
        return 0
    # Ten standard deviations on, the terms add nothing.
    counts = range(events, events + 20 + 10 * math.isqrt(events))
    return _surprise(sum(math.exp(count * math.log(expected) - expected - math.lgamma(count + 1)) for count in counts))


def _surprise(chance: float) -> float:
    return -math.log10(min(max(chance, 10**-MAX_SURPRISE), 1))


def _log_beta(first: float, second: float) -> float:
    return math.lgamma(first) + math.lgamma(second) - math.lgamma(first + second)
