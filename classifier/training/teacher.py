"""A large model, too slow to ship, whose probabilities a small one learns from."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from classifier.calibration import Calibration
from classifier.labels import CLASSES, ClassifierError, Score
from classifier.model import Classifier
from classifier.training.augment import retyped
from classifier.training.examples import Example
from classifier.training.export import can_export
from classifier.training.network import Matrix, Network, Report, Schedule
from classifier.training.recipes import Recipe
from classifier.training.student import from_labels, save
from classifier.training.systems import describe

BASE = "FacebookAI/roberta-base"
_RETYPED_SHARE = 0.25
_TEMPERATURE = 1.5


@dataclass(frozen=True)
class Plan:
    schedule: Schedule
    frozen_blocks: int
    kept_blocks: int | None = None


_PLANS = {
    BASE: Plan(Schedule(epochs=2, learning_rate=6e-5, batch_size=48), frozen_blocks=4),
    # Cut down so that it trains in under an hour on two cores.
    "FacebookAI/roberta-large": Plan(
        Schedule(epochs=1, learning_rate=4e-5, batch_size=48), frozen_blocks=10, kept_blocks=18
    ),
}


def plan_for(base: str | None) -> Plan:
    return _PLANS.get(base or BASE, _PLANS[BASE])


def train(
    examples: Sequence[Example], folder: Path, *, base: str, schedule: Schedule, seed: int, report: Report
) -> None:
    chance = random.Random(seed)
    # It will be asked about retyped lines, so it sees some.
    sentences = [
        retyped(each.prose, chance) if not each.unjudged and chance.random() < _RETYPED_SHARE else each.prose
        for each in examples
    ]
    network, plan = Network(base, len(CLASSES)), plan_for(base)
    network.freeze(plan.frozen_blocks)
    if plan.kept_blocks:
        network.keep_lowest(plan.kept_blocks)
        network.hasten(plan.frozen_blocks)
    network.fit(_caseless(sentences), from_labels(examples)[1], schedule, chance, report)
    network.save(folder)


class Teacher:
    def __init__(self, folder: Path, calibration: Calibration) -> None:
        self._network = _trained(folder)
        self._calibration = calibration

    def logits(self, sentences: Sequence[str]) -> Matrix:
        return self._network.logits(_caseless(sentences))

    def score(self, sentences: Sequence[str]) -> list[Score]:
        return self._calibration.scores(sentences, self.logits(sentences))


def panel(folders: Sequence[Path]) -> Callable[[Sequence[str]], Matrix]:
    """The mean of several models' logits. They err on different sentences, so it is better than any one of them."""
    members = [_member(folder) for folder in folders]
    return lambda sentences: np.mean([member(sentences) for member in members], axis=0)


def _member(folder: Path) -> Callable[[Sequence[str]], Matrix]:
    recipe = describe(folder).recipe
    if recipe is Recipe.DESKMATE:
        return Classifier(folder).logits
    if recipe is not Recipe.TEACHER:
        raise ClassifierError(f"{folder} holds no teacher. Train one with --recipe teacher.")
    # A large model learns its labels by heart, and is far too sure of them.
    return lambda sentences: _quick_logits(folder, _caseless(sentences)) / _TEMPERATURE


def _quick_logits(folder: Path, sentences: Sequence[str]) -> Matrix:
    """In int8, a teacher gives nearly the same answers several times as fast."""
    network = _trained(folder)
    if not can_export(network):
        return network.logits(sentences)
    with TemporaryDirectory() as scratch:
        exported = Path(scratch)
        save(network, sentences, exported, random.Random(0))
        describe(folder).save(exported)
        return Classifier(exported).logits(sentences)


def _trained(folder: Path) -> Network:
    network = Network(folder, len(CLASSES))
    network.load_head(folder)
    return network


def _caseless(sentences: Sequence[str]) -> list[str]:
    """Case never changes a label, and the student cannot see it."""
    return [sentence.lower() for sentence in sentences]
