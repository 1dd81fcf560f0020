"""Trains the small model with and without each idea, and measures it on the tuning part.

Usage: python benchmarks/ablations.py CORPORA [MODEL...]

Each trained MODEL, such as the teacher and the shipped student, gets a row too.
Average precision needs no threshold, so it shows what an idea adds to the network and not to its calibration.
To save time, the three trained here have a smaller encoder than the recipe, and two epochs where it takes three.
"""

import random
import re
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from sklearn.metrics import average_precision_score

from bot import labelled
from bot.cli.tables import print_rows
from classifier.labels import Label, Score
from classifier.questions import asks_something
from classifier.training import public, student, systems
from classifier.training.examples import Example, split
from classifier.training.figures import by_source, measure
from classifier.training.network import Network, Schedule
from classifier.training.tuning import calibrate

_BASE = "sentence-transformers/all-MiniLM-L6-v2"
_OPENING = re.compile(r"(?:(?:ok(?:ay)?|so|now|then|and|but|no|yeah|just|also|well|um|uh)\b\W*)*(\w+)", re.IGNORECASE)


def cues(sentences: Sequence[str], verbs: set[str]) -> np.ndarray:
    """Whether each is a question, and whether it opens as an imperative. They must not need a parser to run."""
    return np.array([[asks_something(each), opening(each) in verbs] for each in sentences], dtype=float)


def opening(sentence: str) -> str:
    return match[1].casefold() if (match := _OPENING.match(sentence)) else ""


def imperative_verbs(examples: Sequence[Example]) -> set[str]:
    """The words that spaCy mostly tags as a bare verb where they open a sentence."""
    import spacy

    votes: dict[str, list[bool]] = {}
    for parsed in spacy.load("en_core_web_sm", enable=["tok2vec", "tagger"]).pipe(each.prose for each in examples):
        word = opening(parsed.text)
        votes.setdefault(word, []).extend([token.tag_ == "VB" for token in parsed if token.lower_ == word][:1])
    return {word for word, its_votes in votes.items() if 2 * sum(its_votes) > len(its_votes)}


def row(name: str, tuning: Sequence[Example], scores: Sequence[Score]) -> dict[str, object]:
    figures: dict[str, object] = {"model": name}
    sources = by_source(tuning, scores)
    for short, source in (("real", "real talk, unseen dialogues"), ("written", "written")):
        examples, its_scores = sources[source]
        figures[f"{short} AP"] = float(
            average_precision_score(
                [example.label is Label.EXCLUSIVE for example in examples],
                [score.probabilities[Label.EXCLUSIVE] for score in its_scores],
            )
        )
        figures[f"{short} F1"] = measure(examples, its_scores)["exclusive_f1"].value
    print(figures, file=sys.stderr, flush=True)
    return figures


def main(corpora: Path, models: Sequence[Path]) -> None:
    parts = split(labelled.load([], public.read_corpora(corpora)))
    tuning = [example.prose for example in parts.tune]
    plain, verbs = student.from_labels(parts.train), imperative_verbs(parts.train)
    rows = []
    for name, (sentences, targets), with_cues in (
        ("labels alone", plain, False),
        ("with imperative and question features", plain, True),
        ("with retyped copies", student.with_retyped_copies(parts.train, plain, random.Random(0)), False),
    ):
        torch.manual_seed(0)
        network = Network(_BASE, targets.shape[1], features=2 * with_cues)
        network.freeze(0)
        schedule = Schedule(epochs=2, learning_rate=2e-4, batch_size=64)
        features = cues(sentences, verbs) if with_cues else None
        network.fit(sentences, targets, schedule, random.Random(0), lambda line: None, features)
        logits = network.logits(tuning, cues(tuning, verbs) if with_cues else None)
        rows.append(row(name, parts.tune, calibrate(parts.tune, logits).scores(tuning, logits)))
    print_rows([*rows, *(row(model.name, parts.tune, systems.load(model).score(tuning)) for model in models)])


if __name__ == "__main__":
    main(Path(sys.argv[1]), [Path(name) for name in sys.argv[2:]])
