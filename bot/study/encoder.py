"""How alike two texts are in meaning: the cosine of their sentence embeddings."""

import logging
from functools import cache
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from tokenizers import Tokenizer

from bot.errors import Refusal
from bot.study.measures import Similarity

ENCODER = "Xenova/all-MiniLM-L6-v2"
_WEIGHTS, _TOKENIZER = "onnx/model.onnx", "tokenizer.json"
_MAX_TOKENS = 256


def load(models: Path) -> Similarity:
    folder = models / ENCODER.replace("/", "--")
    _download(folder)
    try:
        session = onnxruntime.InferenceSession(str(folder / _WEIGHTS))
        tokenizer = Tokenizer.from_file(str(folder / _TOKENIZER))
    except Exception as error:  # both native libraries raise bare Exceptions
        raise Refusal(f"The sentence encoder in {folder} is damaged. Delete it, and it is fetched again.") from error
    tokenizer.no_padding()
    tokenizer.enable_truncation(_MAX_TOKENS)

    @cache
    def embed(text: str) -> NDArray[np.float32]:
        ids = np.array([tokenizer.encode(text).ids], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        mean: NDArray[np.float32] = session.run(None, inputs)[0][0].mean(axis=0)
        return mean / np.linalg.norm(mean)

    return lambda one, other: float(embed(one) @ embed(other)) if one.strip() and other.strip() else None


def _download(folder: Path) -> None:
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    try:
        for name in (_TOKENIZER, _WEIGHTS):
            if not (folder / name).is_file():
                hf_hub_download(ENCODER, name, local_dir=folder)
    except Exception as error:  # the hub's client raises its own errors, its HTTP library's and the system's
        raise Refusal(
            f"Cannot download the sentence encoder {ENCODER} ({type(error).__name__}). Check the connection to "
            f"huggingface.co, or put its {_TOKENIZER} and {_WEIGHTS} in {folder}."
        ) from error
