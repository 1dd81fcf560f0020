"""Runs the installed `deskmate` command."""

import asyncio
import os
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

DESKMATE = Path(sys.executable).with_name("deskmate")
ROOT = Path(__file__).parents[2]


@dataclass
class Finished:
    status: int
    out: str
    err: str

    @property
    def refusal(self):
        assert self.status != 0
        assert self.out == ""
        [line] = self.err.splitlines()
        return line


async def start(*arguments, environment=None, **settings):
    settings = {f"DESKMATE_{name}": str(value) for name, value in settings.items()}
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), asyncio.subprocess.PIPE)
    return await asyncio.create_subprocess_exec(
        DESKMATE, *arguments, env=os.environ | {"COLUMNS": "200"} | settings | (environment or {}), **pipes
    )


async def finish(process, stdin=b""):
    try:
        out, err = await asyncio.wait_for(process.communicate(stdin), 300)
    finally:
        if process.returncode is None:
            process.kill()
    return Finished(process.returncode, out.decode(), err.decode())


async def deskmate(*arguments, stdin=b"", **settings):
    return await finish(await start(*arguments, **settings), stdin)


async def eventually(look, count=1):
    async with asyncio.timeout(60):
        while len(found := await look()) < count:  # noqa: ASYNC110
            await asyncio.sleep(0.05)
    return found


def shared(name):
    path = ROOT.parent / "shared" / name
    if not path.exists():
        pytest.skip(f"needs ../shared/{name}, which is not part of the project")
    return path
