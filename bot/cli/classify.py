"""`deskmate classify`."""

import json
import sys
from contextlib import nullcontext
from pathlib import Path

import typer

from adapters.files.text import decode, read_at_most
from adapters.terminal import printable
from classifier.labels import Score, highest_ranking
from classifier.model import Classifier

MAX_INPUT_BYTES = 64 * 2**20
_LINES_AT_ONCE = 512


def classify_lines(file: Path | None, model: Path | None, *, as_json: bool) -> None:
    lines = [line.strip() for line in _read(file).split("\n") if line.strip()]
    classifier = Classifier(model)
    for start in range(0, len(lines), _LINES_AT_ONCE):
        batch = lines[start : start + _LINES_AT_ONCE]
        for line, scored in zip(batch, classifier.score_messages(batch), strict=True):
            score = highest_ranking(score for _, score in scored)
            typer.echo(_as_json(line, score) if as_json else _as_row(line, score))


def _read(file: Path | None) -> str:
    path = None if file == Path("-") else file
    name = str(path or "The input")
    with path.open("rb") if path else nullcontext(sys.stdin.buffer) as stream:
        return decode(read_at_most(stream, MAX_INPUT_BYTES, name, "Classify it in parts."), name)


def _as_json(line: str, score: Score) -> str:
    scores = {label: round(probability, 4) for label, probability in score.probabilities.items()}
    return json.dumps(
        {
            "text": line,
            "label": score.label,
            "kind": score.kind,
            "scores": scores,
            "confident": score.confident,
        }
    )


def _as_row(line: str, score: Score) -> str:
    label = f"{score.label} ({score.kind})" if score.kind else score.label
    certainty = f"{score.probabilities[score.label]:4.0%} {'confident' if score.confident else ''}"
    return f"{label:<21} {certainty:<14}  {printable(line)}"
