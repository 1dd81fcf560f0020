"""Times the classifier beside BERT-base under transformers, on the same sentences in one run.

Usage: python benchmarks/speed.py

The sentences are the written test lines. The contenders take turns of a second or two, and all turns count,
so that a shared processor's slow spells fall on each alike.
"""

import random
import subprocess
import sys
import time
from collections.abc import Callable, Sequence, Sized
from statistics import median

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer, logging

from bot import labelled
from bot.cli.tables import print_rows
from bot.settings import load_settings
from classifier.model import Classifier

BERT = "google-bert/bert-base-uncased"
SENTENCES, ROUNDS, BERT_BATCH, BERT_TURN = 512, 5, 32, 64
# `deskmate classify`, which says at its end how much memory it took. VmHWM is Linux's peak resident size.
COMMAND = """
import atexit, pathlib, sys
atexit.register(lambda: print(pathlib.Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]))
sys.argv[1:] = ["classify", "--json"]
from bot.cli.main import main
main()
"""


def bert() -> Callable[[Sequence[str]], torch.Tensor]:
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    tokenizer = AutoTokenizer.from_pretrained(BERT)
    model = AutoModelForSequenceClassification.from_pretrained(BERT, num_labels=3).eval()

    @torch.inference_mode()
    def score(sentences: Sequence[str]) -> torch.Tensor:
        batches = (sentences[start : start + BERT_BATCH] for start in range(0, len(sentences), BERT_BATCH))
        logits = [model(**tokenizer(batch, padding=True, return_tensors="pt")).logits for batch in batches]
        return torch.cat(logits).softmax(1)

    return score


def run_command(lines: Sequence[str]) -> tuple[float, float]:
    """Seconds from start to exit, and peak megabytes."""
    began = time.perf_counter()
    out = subprocess.check_output([sys.executable, "-c", COMMAND], input="\n".join(lines).encode())
    return time.perf_counter() - began, int(out.split()[-1]) * 1024 / 1e6


def main() -> None:
    lines = [each.text for each in labelled.load([]) if each.part == "test" and not each.unjudged]
    sentences = random.Random(0).sample(lines, SENTENCES)
    classifier, baseline = Classifier(load_settings().classifier), bert()
    by_length = sorted(sentences, key=len)
    # Each takes where its turn starts, and returns what it scored. Deskmate needs them all to fill a turn.
    contenders: dict[str, Callable[[int], Sized]] = {
        "Deskmate, splitting included": lambda _: classifier.score_messages(sentences),
        f"BERT-base, batches of {BERT_BATCH}": lambda start: baseline(sentences[start : start + BERT_TURN]),
        "BERT-base, batches sorted by length": lambda start: baseline(by_length[start : start + BERT_TURN]),
    }
    for score in contenders.values():
        score(0)  # a first call also sets up threads and memory
    scored, seconds = dict.fromkeys(contenders, 0), dict.fromkeys(contenders, 0.0)
    for start in [*range(0, SENTENCES, BERT_TURN)] * ROUNDS:
        for name, score in contenders.items():
            began = time.perf_counter()
            scored[name] += len(score(start))
            seconds[name] += time.perf_counter() - began
    rates = {name: scored[name] / seconds[name] for name in contenders}
    ours = next(iter(rates.values()))
    print_rows(
        [{"": name, "a second": round(rate), "Deskmate is": f"{ours / rate:.1f}x"} for name, rate in rates.items()]
    )
    print(f"\n`deskmate classify`, one line: {median(run_command(lines[:1])[0] for _ in range(ROUNDS)):.2f} s")
    print(f"`deskmate classify`, {len(lines):,} lines: {run_command(lines)[1]:.0f} MB at most")


if __name__ == "__main__":
    main()
