"""Compares encoders for the small model, each after one epoch on the same 20,000 examples, with no teacher.

Usage: python benchmarks/encoders.py CORPORA

The tuning part has few exclusive sentences of real talk, so 6,000 hard ones that were left out are measured too.
"""

import random
import sys
from collections.abc import Sequence
from pathlib import Path

import torch
from sklearn.metrics import average_precision_score

from bot import labelled
from bot.cli.tables import print_rows
from classifier.calibration import Calibration
from classifier.labels import CLASSES, Label
from classifier.training import public, student
from classifier.training.examples import Example, split
from classifier.training.network import Network, Schedule

_BLOCKS_KEPT = (
    ("sentence-transformers/all-MiniLM-L6-v2", 6),
    ("intfloat/e5-small-v2", 8),
    ("intfloat/e5-small-v2", 12),
)


def average_precision(network: Network, examples: Sequence[Example]) -> float:
    sentences = [each.prose for each in examples]
    chances = [
        each.probabilities[Label.EXCLUSIVE] for each in Calibration().scores(sentences, network.logits(sentences))
    ]
    return float(average_precision_score([each.label is Label.EXCLUSIVE for each in examples], chances))


def main(corpora: Path) -> None:
    parts = split(labelled.load([], public.read_corpora(corpora)))
    taught = random.Random(0).sample(parts.train, 20_000)
    seen = {each.text for each in taught}
    hard = [each for each in parts.train if each.dialogue and not each.natural and each.text not in seen]
    measured = {
        "real AP": [each for each in parts.tune if each.natural],
        "hard AP": random.Random(1).sample(hard, 6000),
    }
    rows = []
    for base, blocks in _BLOCKS_KEPT:
        torch.manual_seed(0)
        network = Network(base, len(CLASSES))
        network.keep_lowest(blocks)
        network.freeze(0)
        network.without_dropout()
        network.fit(*student.from_labels(taught), Schedule(1, 1.5e-4, 32), random.Random(0), lambda line: None)
        figures = {name: average_precision(network, examples) for name, examples in measured.items()}
        rows.append({"encoder": base, "blocks": blocks, **figures})
    print_rows(rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
