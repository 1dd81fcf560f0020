"""From labelled files to a model folder that `Classifier` loads."""

import hashlib
import json
import random
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch
import transformers

from classifier.labels import ClassifierError
from classifier.model import DESCRIPTION, MAX_TOKENS, TOKENIZER, WEIGHTS, Classifier
from classifier.training.examples import load_parts
from classifier.training.export import export
from classifier.training.figures import best_temperature, measure
from classifier.training.network import Network, fit

# The rule of Ubani, Nielsen and Li (AAAI 2023): act only on labels given with 90% confidence.
_CONFIDENT_FROM = 0.9
# Lines from no dialogue are written ones. They are few, yet hold nearly all takeovers, dismissals and othering.
_WRITTEN_SHOWINGS = 3


def train(
    files: Sequence[Path], folder: Path, *, base: str, epochs: int, seed: int, report: Callable[[str], None]
) -> dict[str, Any]:
    """Returns the model's description, which holds its figures on the test part."""
    parts = load_parts(files)
    folder.mkdir(parents=True, exist_ok=True)
    report(f"{len(parts.train)} examples to train on, {len(parts.tune)} to tune, {len(parts.test)} to test")
    torch.manual_seed(seed)
    transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(base).backend_tokenizer
        network = Network(base)
    except (OSError, ValueError) as error:
        raise ClassifierError(
            f"Cannot load the base model {base}. Check its name and your connection to huggingface.co."
        ) from error
    tokenizer.no_padding()
    tokenizer.enable_truncation(MAX_TOKENS)
    written = [example for example in parts.train if example.dialogue is None]
    fit(network, tokenizer, [*parts.train, *written * (_WRITTEN_SHOWINGS - 1)], epochs, random.Random(seed), report)

    export(network, folder / WEIGHTS)
    tokenizer.save(str(folder / TOKENIZER), pretty=False)
    description: dict[str, Any] = {
        "version": hashlib.sha256((folder / WEIGHTS).read_bytes()).hexdigest()[:12],
        "base": base,
        "epochs": epochs,
        "seed": seed,
        "examples": {"train": len(parts.train), "tune": len(parts.tune), "test": len(parts.test)},
        "confident_from": _CONFIDENT_FROM,
        "temperature": 1.0,
    }

    def saved() -> Classifier:
        (folder / DESCRIPTION).write_text(json.dumps(description, indent=2) + "\n")
        return Classifier(folder)

    # Calibration and figures come from the exported model, which is the one that runs.
    tuning_logits = saved().logits([example.prose for example in parts.tune])
    description["temperature"] = best_temperature(tuning_logits, parts.tune)
    description["test"] = measure(parts.test, saved().score([example.prose for example in parts.test]))
    saved()
    return description
