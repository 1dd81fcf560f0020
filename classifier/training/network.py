"""Fine-tunes a sentence encoder to tell the six classes apart."""

import random
from collections.abc import Callable, Sequence

import torch
from tokenizers import Tokenizer
from transformers import AutoModel

from classifier.labels import CLASSES
from classifier.model import pad
from classifier.training.examples import Example

_BATCH_SIZE = 32
_LEARNING_RATE = 1.5e-4
_WARM_UP_SHARE = 0.1


class Network(torch.nn.Module):
    def __init__(self, base: str) -> None:
        super().__init__()
        self.encoder = AutoModel.from_pretrained(base, attn_implementation="eager")
        self.head = torch.nn.Linear(self.encoder.config.hidden_size, len(CLASSES))

    def forward(self, input_ids: torch.Tensor, attention_mask: torch.Tensor) -> torch.Tensor:
        states = self.encoder(input_ids=input_ids, attention_mask=attention_mask).last_hidden_state
        weights = attention_mask.unsqueeze(-1).to(states.dtype)
        logits: torch.Tensor = self.head((states * weights).sum(1) / weights.sum(1))
        return logits


def fit(
    network: Network,
    tokenizer: Tokenizer,
    examples: Sequence[Example],
    epochs: int,
    shuffler: random.Random,
    report: Callable[[str], None],
) -> None:
    rows = [(tokenizer.encode(example.prose).ids, CLASSES.index(example.target)) for example in examples]
    steps = epochs * -(-len(rows) // _BATCH_SIZE)
    optimiser = torch.optim.AdamW(network.parameters(), lr=_LEARNING_RATE, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser,
        lambda step: min((step + 1) / (steps * _WARM_UP_SHARE), (1 - step / steps) / (1 - _WARM_UP_SHARE), 1),
    )
    network.train()
    for epoch in range(1, epochs + 1):
        # A jittered sort by length cuts padding, yet the batches differ in every epoch.
        rows.sort(key=lambda row: len(row[0]) + shuffler.uniform(-4, 4))
        batches = [rows[start : start + _BATCH_SIZE] for start in range(0, len(rows), _BATCH_SIZE)]
        shuffler.shuffle(batches)
        total_loss = 0.0
        for batch in batches:
            tokens, targets = zip(*batch, strict=True)
            logits = network(**{name: torch.from_numpy(array) for name, array in pad(tokens).items()})
            loss = torch.nn.functional.cross_entropy(logits, torch.tensor(targets))
            torch.autograd.backward(loss)
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()
            total_loss += loss.item()
        report(f"Epoch {epoch} of {epochs}: loss {total_loss / len(batches):.3f}")
    network.eval()
