"""Puts a run's events together. They arrive as it goes, so a run that is killed keeps what it had reached."""

from typing import Literal

from pydantic import BaseModel, ValidationError

from bot.partner.sandbox.limits import MAX_OUTPUT
from bot.partner.sandbox.results import Case, Run

_CUT = "\n[cut: too long]\n"


class _Event(BaseModel):
    kind: Literal["plan", "print", "case", "skip", "stop", "finish"]
    tests: list[str] = []
    text: str = ""
    case: Case | None = None
    error: str | None = None
    line: int | None = None


class Progress:
    def __init__(self) -> None:
        self._cases: dict[str, Case] = {}
        self._printed = ""
        self._reports = ""
        self._running: str | None = None
        self._ending: _Event | None = None

    def add(self, line: bytes) -> None:
        try:
            event = _Event.model_validate_json(line)
        except ValidationError:
            return
        if self._ending:
            return
        if event.kind == "print":
            self._printed = (self._printed + event.text)[: MAX_OUTPUT + 1]
            return
        self._reports = (self._reports + event.text)[: MAX_OUTPUT + 1]
        if event.kind == "plan":
            self._cases = {name: Case(test=name, passed=False) for name in event.tests}
        elif event.kind == "skip":
            self._cases = {name: case for name, case in self._cases.items() if name not in event.tests}
        elif event.kind in ("stop", "finish"):
            self._ending = event
        if event.case and event.case.test in self._cases:
            self._cases[event.case.test] = event.case
            self._running = None if event.case.passed or event.text else event.case.test

    def stop(self, error: str) -> None:
        self._ending = self._ending or _Event(kind="stop", error=error)

    def result(self) -> Run:
        ending = self._ending or _Event(kind="finish")
        cases = dict(self._cases)
        if ending.error and self._running in cases:
            cases[self._running] = cases[self._running].model_copy(update={"error": ending.error})
        # A flood of prints must not crowd out the failures.
        reports = _cut(self._reports, max(MAX_OUTPUT - len(self._printed) - 1, MAX_OUTPUT * 3 // 4))
        printed = _cut(self._printed, MAX_OUTPUT - len(reports) - bool(reports))
        output = "\n".join(part for part in (printed, reports) if part)
        return Run(cases=tuple(cases.values()), output=output, error=ending.error, line=ending.line)


def _cut(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - len(_CUT)] + _CUT
