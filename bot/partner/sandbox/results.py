"""What a run in the sandbox comes to. Every text in it can come from a student."""

from pydantic import BaseModel, ConfigDict


class SandboxUnavailable(Exception):
    """The message names the cause and the remedy."""


class Case(BaseModel):
    """One test. The details are of its failing assert or, if it passed, of its first."""

    model_config = ConfigDict(frozen=True)

    test: str
    passed: bool
    call: str | None = None  # the expression under test, if it is a direct call that reads well alone
    expected: str | None = None
    actual: str | None = None
    assertion: str | None = None  # the source of the failing assert
    error: str | None = None  # what the code raised
    line: int | None = None  # the student's line that raised, or else from which their function last returned
    variables: dict[str, str] = {}  # the locals there


class Run(BaseModel):
    model_config = ConfigDict(frozen=True)

    cases: tuple[Case, ...] = ()  # a stopped run lists the tests that it never reached too, as not passed
    output: str = ""
    error: str | None = None  # why the run stopped
    line: int | None = None  # the student's line at which it stopped

    @property
    def passed(self) -> int:
        return sum(case.passed for case in self.cases)

    @property
    def failed(self) -> int:
        return len(self.cases) - self.passed
