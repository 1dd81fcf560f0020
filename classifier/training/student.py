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
from classifier.training.export import export
from classifier.training.network import Matrix, Network, Report, Schedule

BASE = "sentence-transformers/all-MiniLM-L6-v2"
SCHEDULE = Schedule(epochs=3, learning_rate=2e-4, batch_size=64)
_DRILL = Schedule(epochs=2, learning_rate=1e-4, batch_size=64)
_SHORT_WORDS = 8
_RANGE_SAMPLE = 2000
_TEMPERATURE = 1.5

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
    targets = softmax(teacher(sentences) / _TEMPERATURE)
    targets[: len(labels)] = (targets[: len(labels)] + labels) / 2
    return sentences, targets


def drill(
    network: Network, examples: Sequence[Example], lessons: Lessons, chance: random.Random, report: Report
) -> None:
    """Goes over the short written lines again, among as many earlier lessons.

    A stock phrase such as "that's your problem" is a few words among many lessons, and is otherwise learnt badly.
    The drill costs precision in real talk, and going back half way to the earlier weights restores it.
    """
    short = [
        each for each in examples if len(each.prose.split()) <= _SHORT_WORDS and not (each.dialogue or each.unjudged)
    ]
    if not short:
        return
    report(f"Drilling {len(short)} short lines")
    (sentences, targets), again = from_labels(short), chance.sample(range(len(lessons[0])), len(short))
    sentences += [lessons[0][index] for index in again]
    before = {name: weights.clone() for name, weights in network.state_dict().items()}
    network.fit(sentences, np.vstack([targets, lessons[1][again]]), _DRILL, chance, report)
    network.load_state_dict({name: (before[name] + weights) / 2 for name, weights in network.state_dict().items()})


def untrained(base: str) -> Network:
    network = Network(base, len(CLASSES))
    config = network.encoder.config
    if (config.model_type, getattr(config, "hidden_act", None)) != ("bert", "gelu"):
        raise ClassifierError(f"{base} is not built like BERT, so it cannot be exported. Try --base {BASE}.")
    network.freeze(0)
    return network


def save(network: Network, sentences: Sequence[str], folder: Path, chance: random.Random) -> None:
    export(network, chance.sample(sentences, min(len(sentences), _RANGE_SAMPLE)), folder / WEIGHTS)
    network.tokenizer.save(str(folder / TOKENIZER), pretty=False)
