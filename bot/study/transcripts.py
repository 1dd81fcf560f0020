"""Reads dialogues: a JSON file for each, or a table with a row for each turn."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

from pydantic import ValidationError

from adapters.files.tables import MAX_BYTES, read_table
from adapters.files.text import decode
from bot.errors import Refusal
from bot.partner import exercise as exercises
from bot.study.records import Dialogue, Turn

_SUFFIXES = (".json", ".csv", ".tsv", ".xlsx", ".jsonl")
_NEEDED = ("dialogue", "speaker", "text")


def read(paths: Sequence[Path], skipping: Path) -> dict[str, Dialogue]:
    """Dialogues by name. `skipping` is the study's own folder, which may lie among the transcripts."""
    files = {file.resolve(): file for path in paths for file in files_in(path, _SUFFIXES)}
    dialogues: dict[str, Dialogue] = {}
    for resolved, file in files.items():
        if resolved != skipping.resolve() / "study.json":
            found = [(file.stem, _from_json(file))] if file.suffix.lower() == ".json" else _from_table(file)
            for name, dialogue in found:
                dialogues[f"{file}:{name}" if name in dialogues else name] = dialogue
    return dialogues


def files_in(path: Path, suffixes: Sequence[str]) -> list[Path]:
    if not path.is_dir():
        return [path]
    files = [
        file
        for file in sorted(path.rglob("*"))
        if file.suffix.lower() in suffixes
        and file.is_file()
        # Hidden files, and those that macOS and an open Excel leave.
        and not any(part.startswith((".", "__", "~$")) for part in file.relative_to(path).parts)
    ]
    if not files:
        raise Refusal(f"{path} has no file ending in {', '.join(suffixes)}. Give a folder that has.")
    return files


def _from_json(file: Path) -> Dialogue:
    if file.stat().st_size > MAX_BYTES:
        raise Refusal(f"{file} is over {MAX_BYTES >> 20} MiB. Give each dialogue a file of its own.")
    form = 'Give one dialogue, as {"task": ..., "turns": [{"speaker": ..., "text": ...}]}.'
    try:
        dialogue = Dialogue.model_validate(json.loads(decode(file.read_bytes(), str(file))))
    except ValidationError as error:
        first = error.errors()[0]
        place = " ".join(str(step + 1) if isinstance(step, int) else step for step in first["loc"])
        cause = f"{place.replace('turns ', 'turn ')}: {first['msg'].lower()}" if place else "not a JSON object"
        raise Refusal(f"{file}, {cause}. {form}") from error
    except (ValueError, RecursionError) as error:
        raise Refusal(f"{file} is not JSON ({error}). {form}") from error
    if dialogue.exercise:
        return _with_exercise(dialogue, dialogue.exercise, file)
    if dialogue.task is None:
        raise Refusal(f"{file} has neither a task nor an exercise. {form}")
    return dialogue


def _with_exercise(dialogue: Dialogue, name: str, file: Path) -> Dialogue:
    beside = (file.parent / name).resolve()
    try:
        exercise = exercises.shipped(name) if not beside.exists() else None
        if exercise is None:
            name, exercise = str(beside), exercises.load(str(beside))
    except Refusal as refusal:
        raise Refusal(f"{file}: {refusal}") from refusal
    starter = exercise.starter if dialogue.starter is None else dialogue.starter
    return Dialogue(task=dialogue.task or exercise.task, exercise=name, starter=starter, turns=dialogue.turns)


def _from_table(file: Path) -> Iterator[tuple[str, Dialogue]]:
    grouped: dict[str, list[dict[str, str]]] = {}
    for number, cells in read_table(file, [[name] for name in _NEEDED], ("code", "task")):
        if blank := [name for name in ("dialogue", "speaker") if not cells.get(name)]:
            raise Refusal(f"{file}, line {number}: no {blank[0]}. Fill it in on every row.")
        grouped.setdefault(cells["dialogue"], []).append(cells)
    for name, rows in grouped.items():
        turns = [
            Turn.model_validate({"text": ""} | {column: value for column, value in row.items() if value})
            for row in rows
        ]
        yield name, Dialogue(task=next((row["task"] for row in rows if row.get("task")), ""), turns=turns)
