"""Runs a trained model: a folder of ONNX weights, a tokenizer and a description."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from pydantic import BaseModel
from tokenizers import Tokenizer

from classifier.batching import batches
from classifier.calibration import Calibration
from classifier.labels import CLASSES, ClassifierError, Score
from classifier.sentences import Sentence, split

SHIPPED = Path(__file__).parent / "shipped"
WEIGHTS, TOKENIZER, DESCRIPTION = "model.onnx", "tokenizer.json", "model.json"
MAX_TOKENS = 256
_THREADS = min(os.cpu_count() or 1, 4)


class _Description(BaseModel):
    version: str
    calibration: Calibration


class Classifier:
    def __init__(self, folder: Path | None = None) -> None:
        folder = folder or SHIPPED
        options = onnxruntime.SessionOptions()
        # A batch for each core is faster than cores that share a batch and wait for each other at every step.
        options.intra_op_num_threads = 1
        # The graph is already fused where that pays, and the further fusions are slower.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        # These would keep a plan for every shape of batch, and the memory of the largest.
        options.enable_mem_pattern = options.enable_cpu_mem_arena = False
        try:
            self._session = onnxruntime.InferenceSession(str(folder / WEIGHTS), options)
            self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
            description = _Description.model_validate_json((folder / DESCRIPTION).read_bytes())
        except Exception as error:  # both native libraries raise bare Exceptions
            raise ClassifierError(
                f"Cannot load the classifier in {folder} ({error}). "
                "Name a folder that `deskmate train` wrote with its default recipe."
            ) from error
        self.version, self.calibration = description.version, description.calibration
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MAX_TOKENS)
        self._threads = ThreadPoolExecutor(_THREADS, "classifier")

    def score_messages(self, messages: Sequence[str]) -> list[list[tuple[Sentence, Score]]]:
        """Each message's sentences with their scores, computed together in batches."""
        sentences = [split(message) for message in messages]
        scores = iter(self.score([sentence.prose for group in sentences for sentence in group]))
        return [[(sentence, next(scores)) for sentence in group] for group in sentences]

    def score(self, sentences: Sequence[str]) -> list[Score]:
        return self.calibration.scores(sentences, self.logits(sentences))

    def logits(self, sentences: Sequence[str]) -> NDArray[np.float64]:
        tokens = [encoding.ids for encoding in self._tokenizer.encode_batch_fast(list(sentences))]
        logits = np.zeros((len(tokens), len(CLASSES)))

        def run(batch: list[int]) -> None:
            ids, lengths = pad([tokens[index] for index in batch])
            logits[batch] = self._session.run(None, {"ids": ids, "lengths": lengths})[0]

        list(self._threads.map(run, batches([len(row) for row in tokens], _THREADS)))
        return logits


def pad(tokens: Sequence[Sequence[int]]) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """One batch as a matrix, and the length of each row."""
    lengths = np.array([len(row) for row in tokens], dtype=np.int32)
    ids = np.zeros((len(tokens), lengths.max()), dtype=np.int32)
    for index, row in enumerate(tokens):
        ids[index, : len(row)] = row
    return ids, lengths
