"""The embedded model's process. It reads a key, prints one line of JSON, and serves until its input closes."""

import json
import os
import sys
import threading
from pathlib import Path

import xllamacpp

from bot.partner.models.client import ModelUnavailable
from bot.partner.models.download import fetch
from bot.partner.models.embedded import CONTEXT_TOKENS


def serve(name: str, folder: Path, niceness: int) -> None:
    if sys.platform != "win32":
        os.nice(niceness)
    key = sys.stdin.readline().strip()
    parent_alive = threading.Thread(target=_exit_with_parent, daemon=True)
    parent_alive.start()
    try:
        server = _load(fetch(name, folder), key)
    except (ModelUnavailable, OSError) as error:
        _tell(error=str(error))
        os._exit(1)
    _tell(url=f"{server.listening_address}/v1")
    parent_alive.join()


def _load(file: Path, key: str) -> xllamacpp.Server:
    parameters = xllamacpp.CommonParams()
    parameters.model.path = str(file)
    parameters.n_ctx = CONTEXT_TOKENS
    parameters.n_parallel = 1
    parameters.hostnames = ["127.0.0.1"]
    parameters.api_keys = [key]
    parameters.ui = False
    parameters.cache_ram_mib = 1024
    parameters.cpuparams.n_threads = parameters.cpuparams_batch.n_threads = min(os.cpu_count() or 1, 8)
    parameters.verbosity = -1  # its log can quote a prompt
    try:
        return xllamacpp.Server(parameters)
    except RuntimeError as error:
        raise ModelUnavailable(f"llama.cpp cannot load {file}. Delete or replace it, and try again.") from error


def _exit_with_parent() -> None:
    sys.stdin.read()
    os._exit(0)


def _tell(**outcome: str) -> None:
    sys.stdout.write(json.dumps(outcome) + "\n")
    sys.stdout.flush()


if __name__ == "__main__":
    serve(sys.argv[1], Path(sys.argv[2]), int(sys.argv[3]))
