"""Builds CPython and the guest package into one compiled component, once."""

import hashlib
import platform
import shutil
import sys
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock

if TYPE_CHECKING:
    from wasmtime import Engine

_GUEST = Path(__file__).parent / "guest"
_WORLD = """package deskmate:sandbox;
world sandbox {
  import emit: func(event: string);
  export run: func(request: string);
}
"""


def file_in(folder: Path) -> Path:
    """The name changes with anything that the component is made from."""
    key = hashlib.sha256(f"{version('componentize-py')} {version('wasmtime')} {platform.machine()}".encode())
    for source in [Path(__file__), *sorted(_GUEST.glob("*.py"))]:
        key.update(source.read_bytes())
    return folder / f"python-{key.hexdigest()[:16]}.cwasm"


def engine() -> "Engine":
    from wasmtime import Config, Engine

    config = Config()
    config.max_wasm_stack = 2 * 2**20
    return Engine(config)


def build(file: Path) -> None:
    """Takes over `sys.argv` and much memory, so it needs a process of its own."""
    from componentize_py import script
    from wasmtime.component import Component

    scratch = file.parent / "building"
    file.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(file.parent / "building.lock"):
        if file.is_file():
            return
        shutil.rmtree(scratch, ignore_errors=True)
        shutil.copytree(_GUEST, scratch / "app" / "_guest", ignore=shutil.ignore_patterns("__pycache__"))
        world, wasm, compiled = scratch / "sandbox.wit", scratch / "python.wasm", scratch / "python.cwasm"
        world.write_text(_WORLD)
        arguments = ["-q", "-d", world, "componentize", "-p", scratch / "app", "-o", wasm, "_guest.app"]
        sys.argv = ["componentize-py", *map(str, arguments)]
        script()
        compiled.write_bytes(Component(engine(), wasm.read_bytes()).serialize())
        for outdated in file.parent.glob("*.cwasm"):
            with suppress(OSError):  # Windows keeps a file that is in use
                outdated.unlink()
        compiled.replace(file)
        shutil.rmtree(scratch, ignore_errors=True)
