"""Compares models on talk from sources that train none of them, so that one can be chosen without the test data.

Usage: python -m benchmarks.tuning_sources CHECKOUTS [MODEL...]

CHECKOUTS is a folder that holds these repositories from github.com, each under its own name:
marler8997/zig-irc-logs at 5e99528, qTox/qtox-irc-logs at 2c9e178, fluid-project/fluid-irc-logs at 8adbcc6, and
ethereum/pm at cea5a169.

The labels beside this file are model-made. Of 41,000 sentences, only those that some model found at all likely to be
exclusive have one. So recall is too high here, and so is the precision of a model that errs on quite other sentences.
"""

import csv
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path

from benchmarks.sources import print_figures
from classifier.labels import Kind
from classifier.training import public

LABELS = Path(__file__).parent
_FIGURES = (
    "exclusive_precision",
    "exclusive_recall",
    "exclusive_f1",
    "confident_exclusive_precision",
    "confident_exclusive_recall",
    *(f"{kind}_{figure}" for kind in Kind for figure in ("found", "confident_precision")),
)

Said = tuple[str, str]
"""A speaker, and their words."""


def _chat(lines: Sequence[Said]) -> Iterator[Said]:
    """Without colour codes and a bridge's prefix, and with the name of whoever is addressed made a mention."""
    present = {speaker.strip("@+_ ").lower() for speaker, _ in lines}
    for speaker, typed in lines:
        text = re.sub(r"^<[^>]+> ", "", re.sub(r"\x03\d*|[\x00-\x1f]", "", typed)).replace("\\'", "'")
        addressed = re.match(r"([\w\[\]|-]+)[:,] ", text)
        if addressed and addressed[1].strip("_").lower() in present:
            text = f"@A: {text[addressed.end() :]}"
        yield speaker, text


def _chat_in_paragraphs(log: str) -> Iterable[Said]:
    return _chat(re.findall(r"^\d+\n(.*)\n(.*)", log, re.MULTILINE))


def _chat_in_lines(log: str) -> Iterable[Said]:
    return _chat(re.findall(r"^\S+ <([^>]+)> (.*)", log, re.MULTILINE))


def _call(transcript: str) -> Iterable[Said]:
    cues = groupby(re.findall(r"-->.*\n([^:\n]+): (.*)", transcript), key=lambda cue: cue[0])
    return [(speaker, " ".join(text.strip() for _, text in turn)) for speaker, turn in cues]


READERS: dict[str, Callable[[str], Iterable[Said]]] = {
    "zig-irc-logs": _chat_in_paragraphs,
    "qtox-irc-logs": _chat_in_lines,
    "fluid-irc-logs": _chat_in_lines,
    "pm": _call,
}


def turns(checkouts: Path, source: str, files: Iterable[str]) -> Iterator[public.Turn]:
    for file in files:
        log = (checkouts / source / file).read_text(encoding="utf-8", errors="replace")
        for number, (speaker, text) in enumerate(READERS[source](log)):
            yield public.Turn(source=source, dialogue=file, turn=number, speaker=speaker, text=text)


def _labelled_files(source: str) -> set[str]:
    with (LABELS / f"{source}.csv").open(encoding="utf-8") as labels:
        return {row["dialogue"] for row in csv.DictReader(labels)}


if __name__ == "__main__":
    folder, *models = map(Path, sys.argv[1:])
    corpora = {source: list(turns(folder, source, _labelled_files(source))) for source in READERS}
    print_figures(corpora, LABELS, models, _FIGURES)
