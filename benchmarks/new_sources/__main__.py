"""Measures the classifier on two sources that took no part in building it.

Usage: python -m benchmarks.new_sources SLACK ICSI [MODEL...]

SLACK is a checkout of github.com/preethac/Software-related-Slack-Chats-with-Disentangled-Conversations at 8804415,
and ICSI one of github.com/NathanDuran/MRDA-Corpus at 58006b3. The labels beside this file are model-made.
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from adapters.slack.messages import plain_text
from benchmarks.sources import print_figures
from classifier.training import public

_CHANNELS = ("clojurians-clojure", "elmlang-general", "racket-general")
_FIGURES = (
    "exclusive_rate",
    "inclusive_f1",
    "exclusive_precision",
    "exclusive_recall",
    "exclusive_f1",
    "confident_exclusive_precision",
    "confident_exclusive_recall",
)


def slack(checkout: Path) -> Iterator[public.Turn]:
    for channel in _CHANNELS:
        file = checkout / "data" / channel.partition("-")[0] / "2019" / f"merged-{channel}.xml"
        for number, message in enumerate(ElementTree.parse(file).iter("message")):
            text = plain_text(message.findtext("text", ""), {})
            yield public.Turn(source="slack", dialogue=channel, turn=number, speaker="", text=text)


def icsi(checkout: Path) -> Iterator[public.Turn]:
    for file in sorted(file for part in ("test", "val") for file in (checkout / "mrda_data" / part).iterdir()):
        for number, line in enumerate(file.read_text(encoding="utf-8").splitlines()):
            speaker, text, *_ = line.split("|")
            yield public.Turn(source="icsi", dialogue=file.stem, turn=number, speaker=speaker, text=text)


if __name__ == "__main__":
    slack_checkout, icsi_checkout, *models = map(Path, sys.argv[1:])
    corpora = {"slack": list(slack(slack_checkout)), "icsi": list(icsi(icsi_checkout))}
    print_figures(corpora, Path(__file__).parent, models, _FIGURES)
