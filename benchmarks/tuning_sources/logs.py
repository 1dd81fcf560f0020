"""Reads the tuning sources' chat logs and call transcripts as turns."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path

from classifier.training import public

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


def read_corpora(checkouts: Path, labels: Path) -> public.Corpora:
    """Only the files that the folder `labels` has labels for."""

    def labelled_files(source: str) -> set[str]:
        with (labels / f"{source}.csv").open(encoding="utf-8") as rows:
            return {row["dialogue"] for row in csv.DictReader(rows)}

    return {source: list(turns(checkouts, source, labelled_files(source))) for source in READERS}
