"""The sandbox's process. It reads requests and prints events, a line of JSON each, until its input closes."""

import json
import os
import sys
import threading
from pathlib import Path
from queue import SimpleQueue

from wasmtime import Store, Trap, WasiConfig, WasmtimeError
from wasmtime.component import Component, Linker

from bot.partner.sandbox import cache
from bot.partner.sandbox.limits import MAX_MEMORY_BYTES

_MAX_EVENT = 200_000
_TOO_DEEP = "RecursionError: the calls went too deep. Look for recursion that never ends."


def _work(job: str, file: Path, requests: SimpleQueue[bytes]) -> None:
    try:
        if job == "build":
            cache.build(file)
            _tell("ready")
        else:
            _serve(file, requests)
    except BaseException as error:  # a panic in either library is no Exception
        _tell("unavailable", cause=str(error).strip().partition("\n")[0][:200] or type(error).__name__)
    finally:
        os._exit(0)


def _serve(file: Path, requests: SimpleQueue[bytes]) -> None:
    engine = cache.engine()
    component = Component.deserialize_file(engine, str(file))
    linker = Linker(engine)
    linker.add_wasip2()
    with linker.root() as root:
        root.add_func("emit", lambda _, event: _pass_on(event))
    _tell("ready")
    while request := requests.get():
        with Store(engine) as store:
            store.set_limits(memory_size=MAX_MEMORY_BYTES)
            store.set_wasi(WasiConfig())  # grants nothing: no folder, address, variable or stream
            run = linker.instantiate(store, component).get_func(store, "run")
            assert run
            try:
                run(store, request.decode())
            except (Trap, WasmtimeError) as trap:
                _tell("stop", error=_why(str(trap)))
        _tell("end")


def _why(trap: str) -> str:
    if "call stack exhausted" in trap:
        return _TOO_DEEP
    if "exit status" in trap:
        return "The code ended Python itself, as os._exit() does."
    return "Python crashed. The code may have run out of memory, or nested calls or data too deeply."


def _pass_on(event: str) -> None:
    if len(event) <= _MAX_EVENT and "\n" not in event:
        # The mark keeps the guest from speaking as the worker.
        _write(f">{event}")


def _tell(kind: str, **details: str) -> None:
    _write(json.dumps({"kind": kind, **details}))


def _write(line: str) -> None:
    sys.stdout.buffer.write(f"{line}\n".encode())
    sys.stdout.buffer.flush()


if __name__ == "__main__":
    waiting: SimpleQueue[bytes] = SimpleQueue()
    threading.stack_size(16 * 2**20)  # the guest runs on this stack
    threading.Thread(target=_work, args=(sys.argv[1], Path(sys.argv[2]), waiting), daemon=True).start()
    for each in sys.stdin.buffer:
        waiting.put(each)
    os._exit(0)  # the parent has gone, so a run in progress goes too
