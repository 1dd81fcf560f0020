"""Reads an exercise: a folder or zip with `task.md` and, optionally, `starter.py`."""

import zipfile
import zlib
from dataclasses import dataclass
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import cast

from adapters.files.text import decode
from adapters.platform import AdapterError
from bot.errors import Refusal

MAX_FILE_BYTES = 64 * 1024
_SHIPPED = Path(__file__).parent / "exercises"


@dataclass(frozen=True)
class Exercise:
    task: str
    starter: str = ""


def shipped(name: str) -> Exercise | None:
    folders = [folder for folder in _SHIPPED.iterdir() if folder.name == name.lower()]
    return _read(folders[0], name) if folders else None


def load(name_or_path: str) -> Exercise:
    path = Path(name_or_path)
    if path.is_dir():
        return _read(path, name_or_path)
    if path.is_file():
        try:
            with zipfile.ZipFile(path) as archive:
                return _read(cast(Traversable, zipfile.Path(archive)), name_or_path)
        except (zipfile.BadZipFile, zlib.error, RuntimeError) as error:
            raise Refusal(f"Cannot read {path} as a zip ({error}). Give a folder or zip that holds task.md.") from error
    if exercise := shipped(name_or_path):
        return exercise
    names = ", ".join(sorted(folder.name for folder in _SHIPPED.iterdir()))
    raise Refusal(f"There is no exercise {name_or_path}. Give a folder or zip that holds task.md, or one of: {names}.")


def _read(folder: Traversable, name: str) -> Exercise:
    files = _contents(folder)
    if len(files) == 1 and (only := next(iter(files.values()))).is_dir():  # a zip of the folder itself
        files = _contents(only)
    task = _text(files["task.md"]).strip() if "task.md" in files else ""
    if not task:
        raise Refusal(f"{name} has no task.md, or an empty one. Describe the task in a file of that name.")
    return Exercise(task, _text(files["starter.py"]) if "starter.py" in files else "")


def _contents(folder: Traversable) -> dict[str, Traversable]:
    return {each.name.lower(): each for each in folder.iterdir() if not each.name.startswith((".", "__"))}


def _text(file: Traversable) -> str:
    with file.open("rb") as stream:
        content = stream.read(MAX_FILE_BYTES + 1)
    if len(content) > MAX_FILE_BYTES:
        raise Refusal(f"{file.name} is over {MAX_FILE_BYTES // 1024} KiB. Shorten it.")
    try:
        return decode(content, file.name)
    except AdapterError as error:
        raise Refusal(str(error)) from error
