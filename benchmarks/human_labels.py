"""Sets the classifier's labels beside those that people gave the AMI corpus, in meetings of the test part.

Usage: python benchmarks/human_labels.py CORPORA

People labelled dialogue acts, and whether "you" is generic, so this is a check of sense and not of accuracy:
eliciting acts should be mostly inclusive, and a generic "you" should hardly ever be exclusive.
"""

import sys
from collections import defaultdict
from pathlib import Path

from bot.cli.tables import print_rows
from classifier.labels import Label, Score, highest_ranking
from classifier.model import Classifier
from classifier.training import public


def main(corpora: Path) -> None:
    turns = [turn for turn in public.read_turns(corpora, "ami_dialogue_acts") if turn.part == "test"]
    groups: defaultdict[str, list[Score]] = defaultdict(list)
    for turn, scored in zip(turns, Classifier().score_messages([turn.text for turn in turns]), strict=True):
        score = highest_ranking(score for _, score in scored)
        act, yous = str(turn.human_labels.get("act")), set(turn.human_labels.get("you", ()))
        groups["Elicit (all four)" if act.startswith("Elicit") else act].append(score)
        if yous == {"generic"} or yous & {"singular", "plural"}:
            groups["you: generic" if yous == {"generic"} else "you: the listener"].append(score)
    print_rows(
        [
            {
                "human label": name,
                "turns": len(scores),
                **{label.value: sum(score.label is label for score in scores) / len(scores) for label in Label},
                "confidently exclusive": sum(bool(score.kind) and score.confident for score in scores),
            }
            for name, scores in sorted(groups.items())
        ]
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
