"""Tells the host what happens. Results go by a function of the host's, so nothing that is printed can pass for one."""

import io
import os
import sys
from json import JSONEncoder

_encode = JSONEncoder(ensure_ascii=False).encode
_exit = os._exit
_WRITES_SENT_SINGLY = 300  # a call to the host is slow, so later ones go in batches
_BATCH = 1000
_emit = None
_held = bytearray()
_room = _writes = 0


def connect(emit):
    global _emit
    _emit = emit


def tell(kind, **details):
    _send_printed()
    _send(kind=kind, **details)


def end(kind, **details):
    """Leaves at once, past any `except` or `finally` in the student's code."""
    tell(kind, **details)
    _exit(0)


def allow_output(characters):
    global _room
    _room = 4 * characters  # in bytes, at worst


def open_streams(typed=""):
    """New ones, since the last test may have closed or replaced them."""
    sys.stdin = sys.__stdin__ = io.TextIOWrapper(io.BytesIO(typed.encode(errors="replace")), "utf-8")
    for name in ("stdout", "stderr"):
        stream = io.TextIOWrapper(_Printed(), "utf-8", "replace", write_through=True)
        setattr(sys, name, stream)
        setattr(sys, f"__{name}__", stream)


class _Printed(io.RawIOBase):
    def writable(self):
        return True

    def write(self, data):
        global _room, _writes
        if _room > 0:
            _held.extend(data[:_room])
            _room -= len(data)
            _writes += 1
            if _writes <= _WRITES_SENT_SINGLY or len(_held) >= _BATCH or _room <= 0:
                _send_printed()
        return len(data)


def _send_printed():
    text = _held.decode(errors="replace")
    _held.clear()
    for start in range(0, len(text), 10_000):
        _send(kind="print", text=text[start : start + 10_000])


def _send(**event):
    _emit(_encode(event).encode(errors="replace").decode())
