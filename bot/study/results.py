"""The paper's Table 3, the raters' agreement, and the ratings as a tidy table."""

import csv
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import combinations
from pathlib import Path
from statistics import fmean

from bot.cells import as_text
from bot.study.criteria import CRITERIA, NEUTRAL, NO, YES
from bot.study.measures import Measures
from bot.study.ratings import Rating

TABLE_ROWS = {
    "human_like": ("human_like", YES),
    "coherent": ("coherent", YES),
    "collaborative": ("collaborative", YES),
    "neutral": ("collaborative", NEUTRAL),
    "not_collaborative": ("collaborative", NO),
}


@dataclass(frozen=True)
class Share:
    percent: float | None
    count: int
    of: int


@dataclass(frozen=True)
class Agreement:
    """Means over pairs of raters. `pairs` counts those that have a kappa."""

    kappa: float | None
    pairs: int
    same_answer: float | None


def table(ratings: Sequence[Rating]) -> dict[str, dict[str, Share]]:
    def share(source: str, criterion: str, answer: str) -> Share:
        given = [each.answers.get(criterion) for each in ratings if each.reply.source == source]
        count, total = given.count(answer), len(given) - given.count(None)
        return Share(100 * count / total if total else None, count, total)

    sources = sorted({each.reply.source for each in ratings})
    return {source: {row: share(source, *what) for row, what in TABLE_ROWS.items()} for source in sources}


def blanks(ratings: Sequence[Rating]) -> dict[str, int]:
    return {criterion.name: sum(criterion.name not in each.answers for each in ratings) for criterion in CRITERIA}


def agreement(ratings: Sequence[Rating], criterion: str) -> Agreement:
    by_rater: dict[str, dict[tuple[str, str], str]] = {}
    for each in ratings:
        if criterion in each.answers:
            by_rater.setdefault(each.rater, {})[each.point.id, each.reply.source] = each.answers[criterion]
    kappas, observed = [], []
    for one, other in combinations(by_rater.values(), 2):
        if len(shared := one.keys() & other.keys()) < 2:
            continue
        ones, others = Counter(one[reply] for reply in shared), Counter(other[reply] for reply in shared)
        by_chance = sum(ones[answer] * others[answer] for answer in ones) / len(shared) ** 2
        observed.append(fmean(one[reply] == other[reply] for reply in shared))
        if by_chance < 1:  # two raters who only ever give one answer have no kappa
            kappas.append((observed[-1] - by_chance) / (1 - by_chance))
    return Agreement(fmean(kappas) if kappas else None, len(kappas), fmean(observed) if observed else None)


def write_csv(file: Path, ratings: Sequence[Rating], measures: Mapping[tuple[str, str], Measures]) -> None:
    rows = [
        {"rater": each.rater, "point": each.point.id, "source": each.reply.source, "dialogue": each.point.dialogue}
        | {"turn": each.point.turn + 1, "position": each.point.position}
        | {criterion.name: each.answers.get(criterion.name) for criterion in CRITERIA}
        | asdict(measures[each.point.id, each.reply.source])
        | {"comment": each.comment}
        for each in ratings
        if each.answers
    ]
    with file.open("w", encoding="utf-8-sig", newline="") as stream:  # Excel needs the mark to read UTF-8
        writer = csv.writer(stream)
        writer.writerows([list(rows[0]), *(map(_cell, row.values()) for row in rows)])


def _cell(value: object) -> object:
    if isinstance(value, str):
        line = " ".join(value.split())
        return as_text(line)
    return int(value) if isinstance(value, bool) else round(value, 4) if isinstance(value, float) else value
