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
from classifier.training.restore import restore

BASE = "intfloat/e5-small-v2"
# Of its twelve. Ten had the same Exclusive F1, and miss 30 times BERT's speed on most processors measured.
_BASE_BLOCKS = 8
SCHEDULE = Schedule(epochs=3, learning_rate=1.5e-4, batch_size=64)
FURTHER_SCHEDULE = Schedule(epochs=1, learning_rate=1e-4, batch_size=64)
# Enough to keep what a model's teachers taught it, and too little to keep it from learning where it is wrong.
_OWN_VIEW = 0.25
# Unlabelled sentences stand in for labelled ones where those are few. Beyond that, they only take time.
_MAX_FURTHER = 10_000
_RANGE_SAMPLE = 2000

Lessons = tuple[list[str], Matrix]
"""Sentences, and the probabilities wanted for each."""


def from_labels(examples: Sequence[Example]) -> Lessons:
    return [each.prose for each in examples], np.eye(len(CLASSES))[[each.output for each in examples]]


def with_retyped_copies(examples: Sequence[Example], lessons: Lessons, chance: random.Random) -> Lessons:
    """`lessons` starts with one for each example. Real talk is varied enough as it is."""
    sentences, targets = list(lessons[0]), lessons[1]
    copied = []
    for index, each in enumerate(examples):
        if each.from_manual:
            # They are too many to copy, and only need to look more like chat.
            if chance.random() < 0.5:
                sentences[index] = retyped(sentences[index], chance)
        elif not (each.dialogue or each.unjudged):
            copied.append(index)
    return [*sentences, *(retyped(sentences[index], chance) for index in copied)], np.vstack([targets, targets[copied]])


def from_teacher(
    examples: Sequence[Example], talk: Sequence[str], teacher: Callable[[Sequence[str]], Matrix], chance: random.Random
) -> Lessons:
    """The examples, then up to half as many sentences of unlabelled talk, and of recombined ones."""
    labelled, labels = from_labels(examples)
    unlabelled = sorted(set(talk) - set(labelled))
    telling = [each.prose for each in examples if each.kind or not (each.natural or each.unjudged)] or labelled
    count = min(len(labelled) // 2, _MAX_FURTHER)
    further = [*chance.sample(unlabelled, min(count, len(unlabelled))), *islice(recombined(telling, chance), count)]
    sentences = [*labelled, *further]
    targets = softmax(teacher(sentences))
    targets[: len(labels)] = (targets[: len(labels)] + labels) / 2
    return sentences, targets


def from_own_view(examples: Sequence[Example], view: Callable[[Sequence[str]], Matrix]) -> Lessons:
    sentences, labels = from_labels(examples)
    return sentences, (1 - _OWN_VIEW) * labels + _OWN_VIEW * softmax(view(sentences))


def resumed(starts: Sequence[Path], base: str) -> Network:
    """With the mean of their weights, which evens out the chance errors of each."""
    networks = [_whole(base) for _ in starts]
    for network, start in zip(networks, starts, strict=True):
        restore(network, start / WEIGHTS)
    states = [network.state_dict() for network in networks]
    if any(state.keys() != states[0].keys() for state in states):
        raise ClassifierError("These models have different numbers of blocks. Start from one of them.")
    networks[0].load_state_dict({name: sum(state[name] for state in states) / len(states) for name in states[0]})
    return networks[0]


def untrained(base: str) -> Network:
    network = _whole(base)
    if base == BASE:
        network.keep_lowest(_BASE_BLOCKS)
    return network


def _whole(base: str) -> Network:
    network = Network(base, len(CLASSES))
    if not can_export(network):
        raise ClassifierError(f"{base} is not built like BERT, so it cannot be exported. Try --base {BASE}.")
    network.freeze(0)
    return network


def save(network: Network, sentences: Sequence[str], folder: Path, chance: random.Random) -> None:
    export(network, chance.sample(sentences, min(len(sentences), _RANGE_SAMPLE)), folder / WEIGHTS)
    network.tokenizer.save(str(folder / TOKENIZER), pretty=False)
