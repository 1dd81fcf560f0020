"""The paper's BERT, plain or with its repairs and linguistic features, and its rule for confidence."""

import random
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from pydantic import BaseModel

from classifier.calibration import softmax
from classifier.labels import Label, Score
from classifier.training.examples import Example
from classifier.training.network import Matrix, Network, Report, Schedule
from classifier.training.paper import pmi, repairs

# The paper's errors of case imply the cased model.
BASE = "google-bert/bert-base-cased"
SCHEDULE = Schedule(epochs=3, learning_rate=5e-5, batch_size=32)
_FROZEN_BLOCKS = 6
_CONFIDENT_ABOVE = 0.9
_NGRAMS_PER_LABEL = 3
_LINGUISTICS = "linguistics.json"


class _Linguistics(BaseModel):
    """What the repairs and the features take from the training examples."""

    cases: dict[str, str]
    ngrams: list[str]

    def prepare(self, sentences: Sequence[str]) -> tuple[list[str], Matrix]:
        from classifier.training.paper.grammar import features_of, tags_of  # plain BERT needs no spaCy

        repaired = [repairs.repaired(sentence, self.cases) for sentence in sentences]
        rows = [
            [*features_of(tags), *(ngram in ngrams for ngram in self.ngrams)]
            for tags, ngrams in zip(tags_of(repaired), map(pmi.ngrams_of, repaired), strict=True)
        ]
        return repaired, np.array(rows, dtype=np.float64)


def train(
    examples: Sequence[Example],
    folder: Path,
    *,
    linguistic: bool,
    base: str,
    schedule: Schedule,
    seed: int,
    report: Report,
) -> None:
    sentences, features = [example.prose for example in examples], None
    if linguistic:
        ngrams = [association.term for association in pmi.top_ngrams(examples, _NGRAMS_PER_LABEL)]
        linguistics = _Linguistics(cases=repairs.usual_cases(sentences), ngrams=ngrams)
        sentences, features = linguistics.prepare(sentences)
        (folder / _LINGUISTICS).write_text(linguistics.model_dump_json(), encoding="utf-8")
    network = _network(base, features)
    network.freeze(_FROZEN_BLOCKS)
    targets = np.eye(len(Label))[[list(Label).index(example.label) for example in examples]]
    network.fit(sentences, targets, schedule, random.Random(seed), report, features)
    network.save(folder)


class Bert:
    def __init__(self, folder: Path, *, linguistic: bool) -> None:
        self._linguistics = (
            _Linguistics.model_validate_json((folder / _LINGUISTICS).read_bytes()) if linguistic else None
        )
        self._network = _network(folder, self._prepare(["."])[1])
        self._network.load_head(folder)

    def score(self, sentences: Sequence[str]) -> list[Score]:
        scores = []
        for row in softmax(self._network.logits(*self._prepare(sentences))).tolist():
            probabilities = dict(zip(Label, row, strict=True))
            label = max(probabilities, key=probabilities.__getitem__)
            scores.append(Score(label, None, probabilities, probabilities[label] > _CONFIDENT_ABOVE))
        return scores

    def _prepare(self, sentences: Sequence[str]) -> tuple[Sequence[str], Matrix | None]:
        return self._linguistics.prepare(sentences) if self._linguistics else (sentences, None)


def _network(base: str | Path, features: Matrix | None) -> Network:
    return Network(base, len(Label), features=0 if features is None else features.shape[1], mean_pooled=False)
