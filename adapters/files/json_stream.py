"""Reads the records of a JSON file one at a time, however large the file is."""

import io
import json
import re
from collections.abc import Iterator
from typing import IO, Any

import ijson

from adapters.files.archives import File
from adapters.platform import AdapterError

MAX_RECORD_BYTES = 16 * 2**20
MAX_DEPTH = 100

_Events = Iterator[tuple[str, Any]]
_STEP = {"start_map": 1, "start_array": 1, "end_map": -1, "end_array": -1}
# A preview that was cut in the middle of an emoji holds half of it, which the parser refuses.
_HALF_CHARACTER = re.compile(r"(\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w)|\\ud[89a-f]\w\w", re.IGNORECASE)
_LONGEST_ESCAPE = 12


def records(file: File, under: str | None = None) -> Iterator[Any]:
    """The items of the file's list or, where it is an object, of the list under that key."""
    found = False
    for key, value in _parts(file):
        if key == under:
            if isinstance(value, _ListBegins):
                found = True
            elif found:
                yield value
    if not found:
        what = f'has no list of "{under}"' if under else "is not a list"
        raise AdapterError(f"{file} {what}, so it is not as its exporter wrote it. Export it again.")


def member(file: File, name: str) -> Any:
    """One value of the file's object. Reads no further than that."""
    return next((value for key, value in _parts(file) if key == name), None)


class _ListBegins:
    pass


class _Utf8:
    """A stream in any of JSON's encodings, as the parser takes it. Counts what the current record has used."""

    def __init__(self, stream: IO[bytes]) -> None:
        encoding = json.detect_encoding(stream.read(4))
        stream.seek(0)
        self._text = io.TextIOWrapper(stream, encoding)
        self.used = 0

    def read(self, size: int) -> bytes:
        pieces = [self._take(size)]
        while "\\" in pieces[-1][-_LONGEST_ESCAPE:]:
            pieces.append(self._take(_LONGEST_ESCAPE))
        return _HALF_CHARACTER.sub(lambda escape: escape[1] or "?", "".join(pieces)).encode()

    def _take(self, size: int) -> str:
        text = self._text.read(size)
        self.used += len(text)
        if self.used > MAX_RECORD_BYTES:
            raise ValueError(f"one record is over {MAX_RECORD_BYTES >> 20} MiB")
        return text


def _parts(file: File) -> Iterator[tuple[str | None, Any]]:
    """The outermost values with their keys. An outermost list comes item by item."""
    with file.open() as stream:
        source = _Utf8(stream)
        events: _Events = ijson.basic_parse(source)
        key, in_list = None, False
        try:
            for event, value in events:
                if event == "map_key":
                    key = value
                elif event == "end_array":
                    in_list = False
                elif event == "start_array" and not in_list:
                    in_list = True
                    yield key, _ListBegins()
                elif in_list or (key is not None and event != "end_map"):
                    yield key, _value(event, value, events)
                    source.used = 0
        except (ijson.JSONError, ArithmeticError, ValueError) as error:
            cause = "it is not UTF-8 text" if isinstance(error, UnicodeError) else str(error).partition("\n")[0]
            raise AdapterError(
                f"Cannot read {file} ({cause}). It was changed, damaged or cut short: export it again."
            ) from error


def _value(event: str, value: Any, events: _Events) -> Any:
    # The library's own `items` keeps a path for each level, so deep nesting would fill the memory.
    builder, depth = ijson.ObjectBuilder(), 0
    while True:
        builder.event(event, value)
        depth += _STEP.get(event, 0)
        if depth == 0:
            return builder.value
        if depth > MAX_DEPTH:
            raise ValueError(f"it is nested over {MAX_DEPTH} deep")
        event, value = next(events)
