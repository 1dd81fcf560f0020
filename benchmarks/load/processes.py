"""What Linux says of a process and its children."""

import os
from contextlib import suppress
from pathlib import Path


def family(pid: int) -> list[int]:
    found = [pid]
    for file in Path(f"/proc/{pid}/task").glob("*/children"):
        with suppress(OSError):  # a thread or a child may end at any time
            found += [each for child in file.read_text().split() for each in family(int(child))]
    return found


def child_running(pid: int, module: str) -> int:
    return next(each for each in family(pid) if module in Path(f"/proc/{each}/cmdline").read_text())


def processor_seconds(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def megabytes(pid: int) -> float:
    """Resident memory, summed over the family, so a page that two of them share counts twice."""
    pages = 0
    for each in family(pid):
        with suppress(OSError):
            pages += int(Path(f"/proc/{each}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 1e6
