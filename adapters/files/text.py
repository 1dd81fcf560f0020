"""Turns a user's file into text."""

from typing import IO

from charset_normalizer import from_bytes

from adapters.platform import AdapterError


def read_at_most(stream: IO[bytes], limit: int, name: str, remedy: str) -> bytes:
    content = stream.read(limit + 1)
    if len(content) > limit:
        size = f"{limit >> 20} MiB" if limit >= 2**20 else f"{limit >> 10} KiB"
        raise AdapterError(f"{name} is over {size}. {remedy}")
    return content


def decode(content: bytes, name: str) -> str:
    # Left to choose among all code pages, the library misreads short Western files.
    readings = from_bytes(
        content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0, preemptive_behaviour=False
    )
    # It ranks by how usual the text looks, but what is valid as UTF-8 is never that by chance.
    best = next((each for each in readings if "utf_8" in each.could_be_from_charset), readings.best())
    if best is None or "\0" in str(best):
        raise AdapterError(f"{name} is not a text file. Save it as UTF-8 text.")
    return str(best).replace("\r\n", "\n").replace("\r", "\n")
