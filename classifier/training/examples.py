"""Labelled sentences, and their split into training, tuning and test parts."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from pydantic import BaseModel

from classifier.labels import CLASSES, UNJUDGED, ClassifierError, Kind, Label
from classifier.sentences import prose_of, wording

Part = Literal["train", "tune", "test"]
_HELD_OUT_SHARE = 0.12


class Example(BaseModel, frozen=True):
    text: str
    label: Label
    kind: Kind | None = None
    unjudged: bool = False
    part: Part | None = None
    source: str = ""
    """Figures are given for each source."""
    natural: bool = False
    """Sampled at random from real talk, so its labels have their natural rates."""
    from_manual: bool = False
    dialogue: str = ""
    style: str = ""
    student: str = ""
    assignment: str = ""

    @cached_property
    def prose(self) -> str:
        return prose_of(self.text)

    @property
    def output(self) -> int:
        """Which of the network's outputs is right. With no kind given, it is the one that never nudges alone."""
        if self.label is Label.EXCLUSIVE:
            return CLASSES.index(self.kind or Kind.COMMAND)
        return CLASSES.index(UNJUDGED if self.unjudged else self.label)


@dataclass(frozen=True)
class Parts:
    train: Sequence[Example]
    tune: Sequence[Example]
    test: Sequence[Example]


def with_parts(examples: Sequence[Example], only: Part | None = None) -> list[Example]:
    """Gives a part to those without. No dialogue, or failing that no student or wording, is in two parts."""

    def group(example: Example) -> bytes:
        return hashlib.sha256((example.dialogue or example.student or wording(example.text)).encode()).digest()

    groups = sorted({group(each) for each in examples if each.part is None})
    held_out = max(round(len(groups) * _HELD_OUT_SHARE), 1)
    parts = dict.fromkeys(groups[:held_out], "test") | dict.fromkeys(groups[held_out : 2 * held_out], "tune")
    return [
        each if each.part else each.model_copy(update={"part": only or parts.get(group(each), "train")})
        for each in examples
    ]


def split(examples: Sequence[Example]) -> Parts:
    train, tune, test = ([each for each in examples if each.part == part] for part in ("train", "tune", "test"))
    # Two writers can hit on the same line. In real talk, a line that comes up again is no leak.
    held_out = {wording(each.text) for each in [*tune, *test] if not each.dialogue}
    train = [each for each in train if each.dialogue or wording(each.text) not in held_out]
    if not tune or len({each.label for each in train}) < 2:
        raise ClassifierError(
            f"The split leaves {len(train)} examples to train on and {len(tune)} to tune on, and training needs two "
            'labels or more. Add rows, from at least three dialogues or students, or a "part" column.'
        )
    return Parts(train, tune, test)
