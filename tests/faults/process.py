"""One life of the real `deskmate run`."""

import asyncio
import os
import signal

from tests.support.command import DESKMATE

# What deploy/deskmate.service allows.
_SECONDS_TO_STOP = 30
# The log gives a traceback's frames with no heading.
_TRACEBACK = '  File "'


class Life:
    def __init__(self, process, log_file):
        self._process, self.log = process, []
        self.connected = asyncio.Event()
        self.ended = asyncio.create_task(self._follow(log_file))

    @staticmethod
    async def begin(folder, settings):
        inherited = {name: value for name, value in os.environ.items() if not name.upper().startswith("DESKMATE_")}
        own = {f"DESKMATE_{name}": str(value) for name, value in settings.items()} | {"XDG_STATE_HOME": str(folder)}
        process = await asyncio.create_subprocess_exec(
            DESKMATE, "run", cwd=folder, env=inherited | own, stderr=asyncio.subprocess.PIPE
        )
        return Life(process, folder / "deskmate.log")

    async def _follow(self, log_file):
        with log_file.open("a", buffering=1) as file:
            async for raw in self._process.stderr:
                self.log.append(line := raw.decode())
                file.write(line)
                if " Connected to " in line:
                    self.connected.set()
            file.write(f"--- exit status {await self._process.wait()}\n")
        return self._process.returncode

    async def comes_up(self):
        connected = asyncio.create_task(self.connected.wait())
        await asyncio.wait([connected, self.ended], timeout=120, return_when=asyncio.FIRST_COMPLETED)
        connected.cancel()
        return self.connected.is_set()

    async def kill(self):
        if self._process.returncode is None:
            self._process.kill()
        await self.ended

    async def stop(self, *, amid_outage):
        """Returns what was wrong with the stop, if anything. An outage is logged with tracebacks."""
        self._process.terminate()
        await asyncio.wait([self.ended], timeout=_SECONDS_TO_STOP)
        if not self.ended.done():
            await self.kill()
            return "it did not stop in time"
        status = self.ended.result()
        if status == -signal.SIGTERM and not self.log:  # still importing, with nothing open
            return None
        if status != 0:
            return f"it stopped with status {status}"
        afterwards = "".join(self.log).partition(" Stopping.")[2]
        signs = ["Unclosed", "never retrieved", "never awaited"] + [_TRACEBACK] * (not amid_outage)
        untidy = [sign for sign in signs if sign in afterwards]
        return f"it logged {untidy} as it stopped" if untidy else None
