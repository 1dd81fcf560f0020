"""The model that needs no setting: llama.cpp in a child process, on loopback, with a random key."""

import asyncio
import json
import secrets
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from bot.partner.models.client import ChatMessage, Limits, ModelBusy, ModelNotReady, ModelUnavailable, ServerModel

# Longer than loading takes, and far shorter than a download.
_WAIT_SECONDS = 30
_QUEUE_SECONDS = 15
_TOO_SLOW = "The embedded model is too slow on this machine just now. Free its cores, or set DESKMATE_LLM_URL."
CONTEXT_TOKENS = 4096


class EmbeddedModel:
    embedded = True
    context_tokens = CONTEXT_TOKENS

    def __init__(self, name: str, folder: Path, niceness: int = 0) -> None:
        self._name, self._folder, self._niceness = name, folder, niceness
        self._process: asyncio.subprocess.Process | None = None
        self._starting: asyncio.Task[ServerModel] | None = None
        self._one_at_a_time = asyncio.Lock()

    async def ready(self) -> None:
        await self._server()

    async def complete(self, messages: Sequence[ChatMessage], limits: Limits | None = None) -> str:
        try:
            server = await asyncio.wait_for(self._server(), _WAIT_SECONDS)
        except TimeoutError as error:
            raise ModelNotReady("The partner's model is still being set up.") from error
        # Two replies at once would each take twice as long, and would not share the cached start of the prompt.
        try:
            async with asyncio.timeout(_QUEUE_SECONDS):
                await self._one_at_a_time.acquire()
        except TimeoutError as error:
            raise ModelBusy("The embedded model has a queue. Add cores, or set DESKMATE_LLM_URL.") from error
        try:
            return await server.complete(messages, limits)
        finally:
            self._one_at_a_time.release()

    async def close(self) -> None:
        starting, self._starting = self._starting, None
        process, self._process = self._process, None
        if starting and not starting.done():
            starting.cancel()
        elif starting and not starting.cancelled() and not starting.exception():
            await starting.result().close()
        if process:
            with suppress(ProcessLookupError):
                process.kill()
            await process.communicate()

    async def _server(self) -> ServerModel:
        if self._process and self._process.returncode is not None:
            await self.close()  # it failed or died: start afresh
        self._starting = self._starting or asyncio.create_task(self._start())
        return await asyncio.shield(self._starting)

    async def _start(self) -> ServerModel:
        key = secrets.token_urlsafe()
        process = self._process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", "bot.partner.models.server", self._name, self._folder, str(self._niceness)),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            # Ctrl-C is for the parent, which then stops it. In a session of its own, Linux would ignore its niceness.
            process_group=0,
        )
        assert process.stdin and process.stdout
        process.stdin.write(f"{key}\n".encode())
        outcome = json.loads(await process.stdout.readline() or "{}")
        if "url" not in outcome:
            raise ModelUnavailable(
                outcome.get("error")
                or f"llama.cpp stopped while loading {self._name}. Free 3 GB of memory, or set DESKMATE_LLM_URL."
            )
        return ServerModel(outcome["url"], self._name, key, timeout=120, if_too_slow=_TOO_SLOW)
