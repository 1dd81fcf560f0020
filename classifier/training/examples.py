"""Reads labelled sentences and splits them into training, tuning and test parts."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError, field_validator

from classifier.labels import ClassifierError, Kind, Label
from classifier.sentences import prose_of

Part = Literal["train", "tune", "test"]


class Example(BaseModel, frozen=True, coerce_numbers_to_str=True):
    text: str
    label: Label
    kind: Kind | None = None
    source: str = ""
    dialogue: str | None = None
    sampling: str | None = None

    @field_validator("label", "kind", mode="before")
    @classmethod
    def _in_any_case(cls, spelling: object) -> object:
        return (spelling.strip().lower() or None) if isinstance(spelling, str) else spelling

    @property
    def prose(self) -> str:
        return prose_of(self.text)

    @property
    def target(self) -> Label | Kind:
        return self.kind or self.label

    @property
    def part(self) -> Part:
        """Fixed by a hash of the dialogue: no conversation is in two parts, and new data moves no old row."""
        group = f"{self.source}/{self.dialogue or self.text.casefold()}"
        percentile = int.from_bytes(hashlib.sha256(group.encode()).digest()[:4]) % 100
        return "train" if percentile < 76 else "tune" if percentile < 88 else "test"


@dataclass(frozen=True)
class Parts:
    train: Sequence[Example]
    tune: Sequence[Example]
    test: Sequence[Example]


def load_parts(files: Iterable[Path]) -> Parts:
    examples = [example for file in files for example in _read(file)]
    parts = Parts(*([each for each in examples if each.part == part] for part in ("train", "tune", "test")))
    if not (parts.train and parts.tune and parts.test):
        raise ClassifierError(
            f"{len(examples)} examples are too few to split into training, tuning and test parts. "
            "Add more, from more dialogues."
        )
    return parts


def _read(file: Path) -> Iterable[Example]:
    try:
        lines = file.read_text(encoding="utf-8-sig").split("\n")
    except UnicodeDecodeError as error:
        raise ClassifierError(f"{file} is not UTF-8 text. Save it as UTF-8 JSON Lines.") from error
    for number, line in enumerate(lines, start=1):
        if not line.strip():
            continue
        try:
            example = Example.model_validate_json(line)
        except ValidationError as error:
            first = error.errors()[0]
            raise ClassifierError(
                f"{file}, line {number}: {' '.join([*map(str, first['loc']), first['msg']])}. "
                'Give one JSON object a line, with "text", "label" and "kind".'
            ) from error
        if (example.label is Label.EXCLUSIVE) != (example.kind is not None):
            raise ClassifierError(
                f"{file}, line {number}: exclusive lines, and no others, need a kind ({', '.join(Kind)})."
            )
        yield example
