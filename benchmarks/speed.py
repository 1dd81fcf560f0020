"""Times the classifier beside BERT-base under transformers, on the same sentences in one run.

Usage: python benchmarks/speed.py

The sentences are the written test lines. Rounds of each contender alternate, and its median round counts.
"""

import random
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from statistics import median

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer, logging

from bot import labelled
from bot.cli.tables import print_rows
from bot.settings import load_settings
from classifier.model import Classifier

BERT = "google-bert/bert-base-uncased"
SENTENCES, ROUNDS, BERT_BATCH = 512, 5, 32
# `deskmate classify`, which says at its end how much memory it took. VmHWM is Linux's peak resident size.
COMMAND = """
import atexit, pathlib, sys
atexit.register(lambda: print(pathlib.Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]))
sys.argv[1:] = ["classify", "--json"]
from bot.cli.main import main
main()
"""


def bert() -> Callable[[Sequence[str], int], None]:
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    tokenizer = AutoTokenizer.from_pretrained(BERT)
    model = AutoModelForSequenceClassification.from_pretrained(BERT, num_labels=3).eval()

    @torch.inference_mode()
    def score(sentences: Sequence[str], batch: int) -> None:
        for start in range(0, len(sentences), batch):
            model(**tokenizer(sentences[start : start + batch], padding=True, return_tensors="pt")).logits.softmax(1)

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
    contenders: dict[str, Callable[[], object]] = {
        "Deskmate, splitting included": lambda: classifier.score_messages(sentences),
        f"BERT-base, batches of {BERT_BATCH}": lambda: baseline(sentences, BERT_BATCH),
        "BERT-base, batches sorted by length": lambda: baseline(sorted(sentences, key=len), BERT_BATCH),
    }
    seconds: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(ROUNDS):
        for name, score in contenders.items():
            began = time.perf_counter()
            score()
            seconds[name].append(time.perf_counter() - began)
    rates = {name: SENTENCES / median(times) for name, times in seconds.items()}
    ours = next(iter(rates.values()))
    print_rows(
        [{"": name, "a second": round(rate), "Deskmate is": f"{ours / rate:.1f}x"} for name, rate in rates.items()]
    )
    print(f"\n`deskmate classify`, one line: {median(run_command(lines[:1])[0] for _ in range(ROUNDS)):.2f} s")
    print(f"`deskmate classify`, {len(lines):,} lines: {run_command(lines)[1]:.0f} MB at most")


if __name__ == "__main__":
    main()
