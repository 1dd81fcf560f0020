"""Chooses, on tuning examples, how a network's outputs are read."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray

from classifier.calibration import Calibration
from classifier.labels import CLASSES, Kind, Label
from classifier.training.examples import Example
from classifier.training.network import Matrix, Report

# The aims for a confident Exclusive label: mostly right in real talk, and rare on the other harmless lines.
# Precision falls on talk from a new source, so the aim is well above the 0.80 that is wanted there.
_PRECISION = 0.94
_FALSE_ALARMS = 0.005
_THRESHOLDS = [percent / 100 for percent in range(60, 100)]
_KIND_PRECISION = 0.9
# Fewer confident labels than this say too little about a kind.
_MIN_ALARMS = 20
# Real talk has too few takeovers, dismissals and othering to calibrate them, and written lines have far too many.
_UNNATURAL_WEIGHT = 0.25

_Mask = NDArray[np.bool_]


def calibrate(examples: Sequence[Example], logits: Matrix, report: Report = lambda line: None) -> Calibration:
    """Where no example is marked as natural, all count as such."""
    exclusive = np.array([example.label is Label.EXCLUSIVE for example in examples])
    natural = np.array([example.natural for example in examples])
    natural |= not natural.any()
    scaling = _scaling([example.output for example in examples], logits, natural)
    of_kinds = scaling.probabilities(logits)[:, [CLASSES.index(kind) for kind in Kind]]
    chance = of_kinds.sum(axis=1)

    threshold = next((each for each in _THRESHOLDS if _meets_aims(chance >= each, exclusive, natural)), None)
    if threshold is None:
        threshold = _THRESHOLDS[-1]
        report(
            f"No threshold makes this model precise enough. It is confident only from {threshold}, so seldom nudges."
        )
    alarms = {kind: (chance >= threshold) & (of_kinds.argmax(axis=1) == index) for index, kind in enumerate(Kind)}
    precise = tuple(kind for kind in Kind if kind is not Kind.COMMAND and _is_precise(alarms[kind], exclusive, natural))
    return scaling.model_copy(update={"confident_from": threshold, "precise_kinds": precise})


def _scaling(outputs: Sequence[int], logits: Matrix, natural: _Mask) -> Calibration:
    """The temperature and the biases under which the true classes are likeliest (after Guo et al. 2017)."""
    targets, weights = torch.tensor(outputs), torch.from_numpy(np.where(natural, 1, _UNNATURAL_WEIGHT))
    seen = torch.bincount(targets, minlength=len(CLASSES)) > 0
    log_temperature = torch.zeros((), dtype=torch.float64, requires_grad=True)
    biases = torch.zeros(len(CLASSES), dtype=torch.float64, requires_grad=True)
    # A class with no tuning example is left out, or the others' biases would push it out of reach.
    absent = torch.zeros(len(CLASSES)).masked_fill(~seen, -torch.inf)
    optimiser = torch.optim.Adam([log_temperature, biases], lr=0.03)
    for _ in range(300):
        scaled = torch.from_numpy(logits) / log_temperature.exp() + biases + absent
        surprise = weights @ torch.nn.functional.cross_entropy(scaled, targets, reduction="none")
        optimiser.zero_grad()
        # The squares keep a small tuning set from moving anything far.
        torch.autograd.backward(surprise + biases.square().sum() + log_temperature.square())
        optimiser.step()
    return Calibration(
        temperature=round(log_temperature.exp().item(), 3), biases=tuple(round(bias, 3) for bias in biases.tolist())
    )


def _meets_aims(alarms: _Mask, exclusive: _Mask, natural: _Mask) -> bool:
    right, on_others = exclusive[alarms & natural], alarms[~natural & ~exclusive]
    return bool(len(right) and right.mean() >= _PRECISION and on_others.sum() <= _FALSE_ALARMS * len(on_others))


def _is_precise(alarms: _Mask, exclusive: _Mask, natural: _Mask) -> bool:
    """Over all the examples, and over real talk alone, where many easy written lines cannot hide false alarms."""
    return bool(alarms.sum() >= _MIN_ALARMS) and all(
        right.sum() >= _KIND_PRECISION * len(right) for right in (exclusive[alarms], exclusive[alarms & natural])
    )
