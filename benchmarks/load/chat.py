"""Made-up team chat, from the classifier's written lines."""

import random
from functools import cache

from bot import labelled
from classifier.labels import Label

_LABEL_SHARES = {Label.NEUTRAL: 80, Label.INCLUSIVE: 12, Label.EXCLUSIVE: 8}
_LENGTH_SHARES = {1: 75, 2: 20, 3: 5}


@cache
def _lines() -> dict[Label, list[str]]:
    examples = labelled.load([])
    return {label: [each.text for each in examples if each.label is label] for label in Label}


def texts(count: int, chance: random.Random) -> list[str]:
    def text(length: int) -> str:
        labels = chance.choices(list(_LABEL_SHARES), list(_LABEL_SHARES.values()), k=length)
        return "\n".join(chance.choice(_lines()[label]) for label in labels)

    return [text(length) for length in chance.choices(list(_LENGTH_SHARES), list(_LENGTH_SHARES.values()), k=count)]
