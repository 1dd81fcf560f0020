"""Keeps a long-running process's memory near what it uses."""

import asyncio
import ctypes
import gc
import platform

_M_ARENA_MAX = -8
_TRIM_SECONDS = 5
_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def share_one_heap() -> None:
    """glibc would give each thread a heap, and each heap would stay as large as its busiest moment."""
    if _GLIBC:
        _GLIBC.mallopt(_M_ARENA_MAX, 1)


async def keep_small() -> None:
    """For the time after start-up."""
    gc.collect()
    gc.freeze()  # or each full collection would stop everything while it walks the libraries
    while True:
        if _GLIBC:
            await asyncio.to_thread(_GLIBC.malloc_trim, 0)
        await asyncio.sleep(_TRIM_SECONDS)
