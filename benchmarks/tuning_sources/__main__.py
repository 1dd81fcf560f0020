"""Compares models on talk from sources that train none of them, so that one can be chosen without the test data.

Usage: python -m benchmarks.tuning_sources CHECKOUTS [MODEL...]

CHECKOUTS is a folder that holds these repositories from github.com, each under its own name:
marler8997/zig-irc-logs at 5e99528, qTox/qtox-irc-logs at 2c9e178, fluid-project/fluid-irc-logs at 8adbcc6, and
ethereum/pm at cea5a169.

The labels beside this file are model-made. Of 41,000 sentences, only those that some model found at all likely to be
exclusive have one. So recall is too high here, and so is the precision of a model that errs on quite other sentences.
The labels in random/ are for 7,998 of the 41,000, drawn at random.
"""

import sys
from pathlib import Path

from benchmarks.sources import print_figures
from benchmarks.tuning_sources.logs import read_corpora
from classifier.labels import Kind

LABELS = Path(__file__).parent
RANDOM = LABELS / "random"
_FIGURES = (
    "exclusive_precision",
    "exclusive_recall",
    "exclusive_f1",
    "confident_exclusive_precision",
    "confident_exclusive_recall",
    *(f"{kind}_{figure}" for kind in Kind for figure in ("found", "confident_precision")),
)

if __name__ == "__main__":
    folder, *models = map(Path, sys.argv[1:])
    print_figures(read_corpora(folder, LABELS), LABELS, models, _FIGURES)
    print_figures(read_corpora(folder, RANDOM), RANDOM, models, ("inclusive_f1", "exclusive_f1"))
