"""Reads an exercise: a folder or zip with `task.md` and, optionally, `starter.py`, `test_*.py` and `solution.py`."""

import io
import lzma
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import cast

from adapters.files.text import decode, read_at_most
from adapters.platform import AdapterError
from bot.errors import Refusal

MAX_FILE_BYTES = 64 * 1024
MAX_TEST_FILES = 20
MAX_ZIP_BYTES = 8 * 2**20
MAX_ZIP_ENTRIES = 2000
_SHIPPED = Path(__file__).parent / "exercises"
_BAD_ZIP = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, RuntimeError, ValueError)


@dataclass(frozen=True)
class Exercise:
    task: str = field(repr=False)
    starter: str = field(default="", repr=False)
    tests: Mapping[str, str] = field(default_factory=dict, repr=False, hash=False)  # file name to source, in order
    solution: str = field(default="", repr=False)


def shipped_names() -> list[str]:
    return sorted(task.parent.name for task in _SHIPPED.glob("*/task.md"))


def shipped(name: str) -> Exercise | None:
    return _read(_SHIPPED / name.lower(), name) if name.lower() in shipped_names() else None


def load(name_or_path: str) -> Exercise:
    path = Path(name_or_path)
    if path.is_dir():
        return _read(path, name_or_path)
    if path.is_file():
        with path.open("rb") as stream:
            return from_zip(stream.read(MAX_ZIP_BYTES + 1), name_or_path)
    if exercise := shipped(name_or_path):
        return exercise
    names = ", ".join(shipped_names())
    raise Refusal(f"There is no exercise {name_or_path}. Give a folder or zip that holds task.md, or one of: {names}.")


def from_zip(content: bytes, name: str) -> Exercise:
    if len(content) > MAX_ZIP_BYTES:
        raise Refusal(f"{name} is over {MAX_ZIP_BYTES >> 20} MiB. Zip only task.md and the Python files.")
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if len(archive.infolist()) > MAX_ZIP_ENTRIES:
                raise Refusal(f"{name} holds over {MAX_ZIP_ENTRIES:,} files. Zip only task.md and the Python files.")
            return _read(cast(Traversable, zipfile.Path(archive)), name)
    except _BAD_ZIP as error:
        raise Refusal(f"Cannot read {name} as a zip ({error}). Give a folder or zip that holds task.md.") from error


def read_source(file: Traversable) -> str:
    try:
        with file.open("rb") as stream:
            return decode(read_at_most(stream, MAX_FILE_BYTES, file.name, "Shorten it."), file.name)
    except AdapterError as error:
        raise Refusal(str(error)) from error


def _read(folder: Traversable, name: str) -> Exercise:
    entries = _contents(folder)
    if len(entries) == 1 and (only := next(iter(entries.values()))).is_dir():  # a zip of the folder itself
        entries = _contents(only)
    files = {key: entry for key, entry in entries.items() if entry.is_file()}

    def text(key: str) -> str:
        return read_source(files[key]) if key in files else ""

    if not (task := text("task.md").strip()):
        raise Refusal(f"{name} has no task.md, or an empty one. Describe the task in a file of that name.")
    tests = sorted(key for key in files if fnmatchcase(key, "test_*.py"))
    if len(tests) > MAX_TEST_FILES:
        raise Refusal(f"{name} has over {MAX_TEST_FILES} test files. Join some.")
    misnamed = [key for key in entries if key in ("test", "tests", "test.py", "tests.py") or key.endswith("_test.py")]
    if misnamed and not tests:
        raise Refusal(f"{name} has tests in {misnamed[0]}, where they would not run. Put test_*.py beside task.md.")
    return Exercise(task, text("starter.py"), {key: text(key) for key in tests}, text("solution.py"))


def _contents(folder: Traversable) -> dict[str, Traversable]:
    return {each.name.lower(): each for each in folder.iterdir() if not each.name.startswith((".", "__"))}
