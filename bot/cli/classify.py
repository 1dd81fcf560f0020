"""`deskmate classify`."""

import json
import sys
from pathlib import Path

import typer

from adapters.files.text import decode
from adapters.terminal import printable
from bot.errors import Refusal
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
    if file is None or file == Path("-"):
        name, content = "The input", sys.stdin.buffer.read(MAX_INPUT_BYTES + 1)
    else:
        with file.open("rb") as stream:
            name, content = str(file), stream.read(MAX_INPUT_BYTES + 1)
    if len(content) > MAX_INPUT_BYTES:
        raise Refusal(f"{name} is over {MAX_INPUT_BYTES >> 20} MiB. Classify it in parts.")
    return decode(content, name)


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
