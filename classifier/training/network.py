"""A pretrained encoder with a linear head, and the loop that fine-tunes it."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
import transformers
from numpy.typing import NDArray
from tokenizers import Tokenizer

from classifier.labels import ClassifierError
from classifier.model import MAX_TOKENS, pad

Matrix = NDArray[np.float64]
Report = Callable[[str], None]

_HEAD = "head.pt"
_WARM_UP_SHARE = 0.06
# Processors with bfloat16 instructions train several times faster with them.
_HAS_BFLOAT16 = bool(torch.cpu.get_capabilities().get("avx512_bf16"))


@dataclass(frozen=True)
class Schedule:
    epochs: int
    learning_rate: float
    batch_size: int


class Network(torch.nn.Module):
    def __init__(self, base: str | Path, outputs: int, *, features: int = 0, mean_pooled: bool = True) -> None:
        """`base` is a model on Hugging Face, a folder that holds one, or a folder written by `save`."""
        super().__init__()
        transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
        transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
        try:
            self._pretrained_tokenizer = transformers.AutoTokenizer.from_pretrained(base)
            # On a processor, the fused attention and the dropout inside it take longer than all else together.
            self.encoder = transformers.AutoModel.from_pretrained(
                base, attn_implementation="eager", attention_probs_dropout_prob=0.0
            )
        except (OSError, TypeError, ValueError) as error:
            raise ClassifierError(
                f"Cannot load the base model {base}. Name a BERT or RoBERTa encoder, "
                "and check your connection to huggingface.co."
            ) from error
        self.tokenizer: Tokenizer = self._pretrained_tokenizer.backend_tokenizer
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(MAX_TOKENS)
        self.head = torch.nn.Linear(self.encoder.config.hidden_size + features, outputs)
        self._mean_pooled = mean_pooled
        self.eval()

    def forward(self, tokens: Sequence[Sequence[int]], features: Matrix | None = None) -> torch.Tensor:
        ids, lengths = map(torch.from_numpy, pad(tokens))
        mask = torch.arange(ids.shape[1]) < lengths[:, None]
        with torch.autocast("cpu", enabled=_HAS_BFLOAT16):
            encoded = self.encoder(input_ids=ids.long(), attention_mask=mask)
        if self._mean_pooled:
            pooled = (encoded.last_hidden_state * mask[..., None]).sum(1) / lengths[:, None]
        else:
            pooled = encoded.pooler_output.float()
        if features is not None:
            pooled = torch.cat([pooled, torch.from_numpy(features).float()], dim=1)
        logits: torch.Tensor = self.head(pooled)
        return logits

    def without_dropout(self) -> None:
        for module in self.modules():
            if isinstance(module, torch.nn.Dropout):
                module.p = 0.0

    def keep_lowest(self, blocks: int) -> None:
        del self.encoder.encoder.layer[blocks:]
        self.encoder.config.num_hidden_layers = len(self.encoder.encoder.layer)

    def hasten(self, frozen_blocks: int) -> None:
        """Blocks that do not learn need no dropout, nor weights that are rounded anew at every step."""
        for module in self.encoder.encoder.layer[:frozen_blocks].modules():
            if isinstance(module, torch.nn.Dropout):
                module.p = 0.0
            elif isinstance(module, torch.nn.Linear) and _HAS_BFLOAT16:
                module.bfloat16()

    def freeze(self, blocks: int) -> None:
        """The embeddings and the lowest blocks keep their pretrained weights."""
        for module in (self.encoder.embeddings, *self.encoder.encoder.layer[:blocks]):
            module.requires_grad_(False)

    def fit(
        self,
        sentences: Sequence[str],
        targets: Matrix,
        schedule: Schedule,
        shuffler: random.Random,
        report: Report,
        features: Matrix | None = None,
    ) -> None:
        """Each row of `targets` holds the probability wanted for each output."""
        tokens = self.encode(sentences)
        steps = schedule.epochs * -(-len(tokens) // schedule.batch_size)
        weights = [weight for weight in self.parameters() if weight.requires_grad]
        optimiser = torch.optim.AdamW(weights, lr=schedule.learning_rate, fused=True)
        rate = torch.optim.lr_scheduler.LambdaLR(
            optimiser,
            lambda step: min((step + 1) / (steps * _WARM_UP_SHARE), (1 - step / steps) / (1 - _WARM_UP_SHARE), 1),
        )
        self.train()
        for epoch in range(1, schedule.epochs + 1):
            # A jittered sort by length cuts padding, yet the batches differ in every epoch.
            batches = list(_batches([len(row) + shuffler.uniform(-2, 2) for row in tokens], schedule.batch_size))
            shuffler.shuffle(batches)
            total_loss = 0.0
            for batch in batches:
                logits = self([tokens[index] for index in batch], None if features is None else features[batch])
                loss = torch.nn.functional.cross_entropy(logits, torch.from_numpy(targets[batch]).float())
                torch.autograd.backward(loss)
                torch.nn.utils.clip_grad_norm_(weights, 1.0)
                optimiser.step()
                rate.step()
                optimiser.zero_grad()
                total_loss += loss.item()
            report(f"Epoch {epoch} of {schedule.epochs}: loss {total_loss / len(batches):.3f}")
        self.eval()

    def logits(self, sentences: Sequence[str], features: Matrix | None = None) -> Matrix:
        tokens = self.encode(sentences)
        logits = np.zeros((len(tokens), self.head.out_features))
        with torch.no_grad():
            for batch in _batches([len(row) for row in tokens], 128):
                rows = [tokens[index] for index in batch]
                logits[batch] = self(rows, None if features is None else features[batch]).numpy()
        return logits

    def encode(self, sentences: Sequence[str]) -> list[list[int]]:
        return [encoding.ids for encoding in self.tokenizer.encode_batch(list(sentences))]

    def save(self, folder: Path) -> None:
        self.encoder.float().save_pretrained(folder)
        self._pretrained_tokenizer.save_pretrained(folder)
        torch.save(self.head.state_dict(), folder / _HEAD)

    def load_head(self, folder: Path) -> None:
        self.head.load_state_dict(torch.load(folder / _HEAD, weights_only=True))


def _batches(lengths: Sequence[float], size: int) -> Iterator[list[int]]:
    order = sorted(range(len(lengths)), key=lengths.__getitem__)
    return (order[start : start + size] for start in range(0, len(order), size))
