"""Changes settings in `.env`, and keeps its other lines, even those that cannot be read."""

import os
import re
import tempfile
from collections.abc import Mapping
from pathlib import Path

from adapters.files.text import decode
from bot.errors import Refusal
from bot.settings import ENV_FILE


def save(values: Mapping[str, str]) -> None:
    """Leaves the file as UTF-8 that only its owner can read. The values must need no quotes."""
    file = ENV_FILE.resolve()
    if file.is_dir():
        raise Refusal(f"{ENV_FILE} is a folder, perhaps a virtual environment. Move it, or work elsewhere.")
    content = file.read_bytes() if file.exists() else b""
    lines = decode(content, str(ENV_FILE)).removesuffix("\n").split("\n") if content else []
    for name, value in values.items():
        sets_it = re.compile(rf"\s*(export\s+)?{name}\b", re.IGNORECASE).match
        first = next((number for number, line in enumerate(lines) if sets_it(line)), len(lines))
        lines[first:] = [f"{name}={value}", *(line for line in lines[first:] if not sets_it(line))]
    # Nobody else can enter a temporary folder, and an interruption leaves the old file whole and no copy of it.
    with tempfile.TemporaryDirectory(dir=file.parent, prefix=".env.") as folder:
        new = Path(folder) / file.name
        new.touch(mode=0o600)
        new.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
        new.replace(file)


def open_to_others(file: Path) -> bool:
    """Windows has no such mode bits."""
    return os.name == "posix" and bool(file.stat().st_mode & 0o077)
