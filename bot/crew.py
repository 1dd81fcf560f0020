"""Who does the heavy part of a job: this process, or any worker."""

from collections.abc import Awaitable, Callable
from typing import ParamSpec, Protocol

Arguments = ParamSpec("Arguments")
Work = Callable[Arguments, Awaitable[None]]


class Crew(Protocol):
    @property
    def scale(self) -> int:
        """How many times more keys may be under way than one process could work on."""

    def share(self, name: str, work: Work[Arguments], at_once: int = 1) -> Work[Arguments]:
        """Returns a function that has the work done, and waits for that. `at_once` is for each process.

        The work takes a key and other plain values, by position, and may use no platform.
        """


class Alone:
    scale = 1

    def share(self, name: str, work: Work[Arguments], at_once: int = 1) -> Work[Arguments]:
        return work
