"""The small model that ships: fine-tuned on labels and, given a teacher, on the teacher's probabilities."""

import random
from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from classifier.calibration import softmax
from classifier.labels import CLASSES, ClassifierError
from classifier.model import TOKENIZER, WEIGHTS
from classifier.training.augment import recombined, retyped
from classifier.training.examples import Example
from classifier.training.export import can_export, export
from classifier.training.network import Matrix, Network, Schedule

BASE = "intfloat/e5-small-v2"
# Of its twelve. With teachers, eleven were no more precise, and would use up the margin over 30 times BERT's speed.
_BASE_BLOCKS = 8
SCHEDULE = Schedule(epochs=3, learning_rate=2e-4, batch_size=64)
_RANGE_SAMPLE = 2000

Lessons = tuple[list[str], Matrix]
"""Sentences, and the probabilities wanted for each."""


def from_labels(examples: Sequence[Example]) -> Lessons:
    return [each.prose for each in examples], np.eye(len(CLASSES))[[each.output for each in examples]]


def with_retyped_copies(examples: Sequence[Example], lessons: Lessons, chance: random.Random) -> Lessons:
    """`lessons` starts with one for each example. Real talk is varied enough as it is."""
    sentences, targets = lessons
    copied = [index for index, each in enumerate(examples) if not (each.dialogue or each.unjudged)]
    return [*sentences, *(retyped(sentences[index], chance) for index in copied)], np.vstack([targets, targets[copied]])


def from_teacher(
    examples: Sequence[Example], talk: Sequence[str], teacher: Callable[[Sequence[str]], Matrix], chance: random.Random
) -> Lessons:
    """The examples, then half as many sentences of unlabelled talk, and half as many recombined ones."""
    labelled, labels = from_labels(examples)
    unlabelled = sorted(set(talk) - set(labelled))
    telling = [each.prose for each in examples if each.kind or not (each.natural or each.unjudged)] or labelled
    further = [
        *chance.sample(unlabelled, min(len(labelled) // 2, len(unlabelled))),
        *islice(recombined(telling, chance), len(labelled) // 2),
    ]
    sentences = [*labelled, *further]
    targets = softmax(teacher(sentences))
    targets[: len(labels)] = (targets[: len(labels)] + labels) / 2
    return sentences, targets


def untrained(base: str) -> Network:
    network = Network(base, len(CLASSES))
    if not can_export(network):
        raise ClassifierError(f"{base} is not built like BERT, so it cannot be exported. Try --base {BASE}.")
    if base == BASE:
        network.keep_lowest(_BASE_BLOCKS)
    network.freeze(0)
    return network


def save(network: Network, sentences: Sequence[str], folder: Path, chance: random.Random) -> None:
    export(network, chance.sample(sentences, min(len(sentences), _RANGE_SAMPLE)), folder / WEIGHTS)
    network.tokenizer.save(str(folder / TOKENIZER), pretty=False)
