"""Replays real group chat through `deskmate analyze`, and prints how often it nudges and flags.

Usage: python benchmarks/real_talk.py CORPUS.jsonl

Each line of the corpus has source, dialogue, speaker and text. Only dialogues outside the classifier's
training part are used. Each becomes a team, with a made-up 20 seconds between messages.
"""

import asyncio
import json
import sys
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from bot.analysis import analyze
from classifier.labels import Label
from classifier.training.examples import Example

START, GAP_SECONDS = 1_800_000_000, 20


def write_export(corpus: Path, folder: Path) -> None:
    dialogues: defaultdict[str, list[dict[str, Any]]] = defaultdict(list)
    for line in corpus.read_text(encoding="utf-8").splitlines():
        row = json.loads(line)
        if Example(text="", label=Label.NEUTRAL, source=row["source"], dialogue=row["dialogue"]).part != "train":
            dialogues[row["dialogue"]].append(row)
    for number, rows in enumerate(dialogues.values()):
        messages = [
            {"ts": f"{START + turn * GAP_SECONDS}.0", "user": f"{number}-{row['speaker']}", "text": row["text"]}
            for turn, row in enumerate(rows)
        ]
        (folder / f"team-{number}").mkdir()
        (folder / f"team-{number}" / "2027-01-15.json").write_text(json.dumps(messages))


def main(corpus: Path) -> None:
    with TemporaryDirectory() as folder:
        write_export(corpus, Path(folder))
        figures = asyncio.run(analyze([Path(folder)], lambda scored, read: None))
    print(f"{figures.messages} messages in {len(figures.teams)} teams")
    print(f"{figures.nudges} nudges, {1000 * figures.nudges / figures.messages:.1f} per 1,000 messages")
    print(f"{len(figures.flagged)} teams flagged")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
