"""Joins Deskmate's labels for public talk to the talk itself, which is not distributed with it."""

import csv
import hashlib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from pydantic import BaseModel, ValidationError

from classifier.labels import ClassifierError, Kind, Label
from classifier.sentences import split
from classifier.training.examples import Example, Part

LABELS = Path(__file__).parents[1] / "data" / "public"
# Nothing from these trains or tunes a model. One is speech, the other typed chat.
UNSEEN_SOURCES = ("ami_software_planning", "irc_dev_channels")
# Kept for evaluation by others.
_RESERVED_MEETINGS = "EN2002"


class Turn(BaseModel, frozen=True):
    source: str
    dialogue: str
    turn: int
    speaker: str
    text: str
    human_labels: dict[str, object] = {}

    @property
    def part(self) -> Part:
        if self.source in UNSEEN_SOURCES or self.dialogue.startswith(_RESERVED_MEETINGS):
            return "test"
        # Fixed by a hash, so that new labels move no dialogue.
        percentile = int.from_bytes(hashlib.sha256(f"{self.source}/{self.dialogue}".encode()).digest()[:4]) % 100
        return "train" if percentile < 76 else "tune" if percentile < 88 else "test"


Corpora = Mapping[str, Sequence[Turn]]


def read_turns(corpora: Path, source: str) -> list[Turn]:
    file = corpora / f"{source}.jsonl"
    try:
        return [Turn.model_validate_json(line) for line in file.read_bytes().splitlines() if line.strip()]
    except ValidationError as error:
        raise ClassifierError(
            f"{file} is not a corpus. Each line needs a JSON object with source, dialogue, turn, speaker and text."
        ) from error


def fingerprint(sentence: str, digits: int = 8) -> str:
    return hashlib.sha256(sentence.encode()).hexdigest()[:digits]


def read_corpora(folder: Path | None) -> Corpora:
    """Those that Deskmate has labels for."""
    sources = sorted(file.stem for file in LABELS.glob("*.csv"))
    return {source: read_turns(folder, source) for source in sources} if folder else {}


def labelled_talk(corpora: Corpora, labels: Path | None = None) -> Iterator[Example]:
    for source, talk in corpora.items():
        file, turns = (labels or LABELS) / f"{source}.csv", {(turn.dialogue, turn.turn): turn for turn in talk}
        for row in csv.DictReader(file.read_text(encoding="utf-8").splitlines()):
            turn = turns.get((row["dialogue"], int(row["turn"])))
            text = " ".join(turn.text.split())[int(row["start"]) : int(row["end"])] if turn else ""
            if turn is None or fingerprint(text) != row["hash"]:
                raise ClassifierError(
                    f"Turn {row['turn']} of {row['dialogue']} in {source}.jsonl is not the one that was "
                    "labelled. Use the corpora that docs/training.md describes."
                )
            natural = row["sampling"] == "random"
            origin = "unseen sources" if turn.source in UNSEEN_SOURCES else "unseen dialogues"
            yield Example(
                text=text,
                label=Label(row["label"]),
                kind=Kind(row["kind"]) if row["kind"] else None,
                part=turn.part,
                source=f"real talk, {origin}" if natural else "real talk, picked as hard",
                natural=natural,
                dialogue=f"{turn.source}/{turn.dialogue}",
            )


def training_talk(corpora: Corpora) -> list[str]:
    """Every sentence of the training dialogues, with or without a label."""
    turns = [turn for talk in corpora.values() for turn in talk]
    return [sentence.prose for turn in turns if turn.part == "train" for sentence in split(turn.text)]
