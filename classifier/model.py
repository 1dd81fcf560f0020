"""Runs a trained model: a folder of ONNX weights, a tokenizer and a description."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer

from classifier.labels import CLASSES, ClassifierError, Kind, Label, Score
from classifier.sentences import Sentence, split

SHIPPED = Path(__file__).parent / "shipped"
WEIGHTS, TOKENIZER, DESCRIPTION = "model.onnx", "tokenizer.json", "model.json"
MAX_TOKENS = 128
_BATCH_SIZE = 32


class Classifier:
    def __init__(self, folder: Path = SHIPPED) -> None:
        options = onnxruntime.SessionOptions()
        # Spinning threads would take a core from the event loop and from the partner's model.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        try:
            description = json.loads((folder / DESCRIPTION).read_bytes())
            self.version: str = description["version"]
            self._temperature: float = description["temperature"]
            self._confident_from: float = description["confident_from"]
            self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
            self._session = onnxruntime.InferenceSession(folder / WEIGHTS, options)
        except Exception as error:  # both native libraries raise bare Exceptions
            raise ClassifierError(
                f"Cannot load the classifier in {folder} ({error}). Reinstall Deskmate, or train it again."
            ) from error
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MAX_TOKENS)

    def score_messages(self, messages: Sequence[str]) -> list[list[tuple[Sentence, Score]]]:
        """Each message's sentences with their scores, computed together in batches."""
        sentences = [split(message) for message in messages]
        scores = iter(self.score([sentence.prose for group in sentences for sentence in group]))
        return [[(sentence, next(scores)) for sentence in group] for group in sentences]

    def score(self, sentences: Sequence[str]) -> list[Score]:
        probabilities = softmax(self.logits(sentences) / self._temperature)
        return [self._read(text, row) for text, row in zip(sentences, probabilities, strict=True)]

    def logits(self, sentences: Sequence[str]) -> NDArray[np.float64]:
        tokens = [encoding.ids for encoding in self._tokenizer.encode_batch(list(sentences))]
        logits = np.zeros((len(tokens), len(CLASSES)))
        # Sentences of like length go together, so little time is spent on padding.
        by_length = sorted(range(len(tokens)), key=lambda index: len(tokens[index]))
        for start in range(0, len(by_length), _BATCH_SIZE):
            batch = by_length[start : start + _BATCH_SIZE]
            logits[batch] = self._session.run(None, pad([tokens[index] for index in batch]))[0]
        return logits

    def _read(self, text: str, row: NDArray[np.float64]) -> Score:
        of_class = dict(zip(CLASSES, map(float, row), strict=True))
        probabilities = {
            Label.INCLUSIVE: of_class[Label.INCLUSIVE],
            Label.EXCLUSIVE: sum(of_class[kind] for kind in Kind),
            Label.NEUTRAL: of_class[Label.NEUTRAL],
        }
        label = max(probabilities, key=probabilities.__getitem__)
        kind = max(Kind, key=of_class.__getitem__) if label is Label.EXCLUSIVE else None
        confident = probabilities[label] >= self._confident_from and _in_latin_script(text)
        return Score(label, kind, probabilities, confident)


def pad(tokens: Sequence[Sequence[int]]) -> dict[str, NDArray[np.int64]]:
    """The network's inputs for one batch."""
    ids = np.zeros((len(tokens), max(map(len, tokens))), dtype=np.int64)
    mask = np.zeros_like(ids)
    for index, row in enumerate(tokens):
        ids[index, : len(row)] = row
        mask[index, : len(row)] = 1
    return {"input_ids": ids, "attention_mask": mask}


def softmax(logits: NDArray[np.float64]) -> NDArray[np.float64]:
    weights = np.exp(logits - logits.max(axis=1, keepdims=True))
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def _in_latin_script(text: str) -> bool:
    letters = [character for character in text if character.isalpha()]
    return sum(letter.isascii() for letter in letters) > 0.8 * len(letters)
