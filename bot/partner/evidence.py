"""Puts what a run showed into words. Every result that the partner states comes from here, never from a model."""

import re

from adapters.cards import shorten
from bot.partner.sandbox.limits import MAX_SECONDS
from bot.partner.sandbox.results import Case, Run
from bot.partner.situation import Situation
from bot.words import counted, listed, sentences, stems

_LONGEST_CALL = 70
_LONGEST_VALUE = 50
_HANDY_LENGTH = 35
_LONGEST_QUOTE = 130


def brief(text: str, length: int = _LONGEST_VALUE) -> str:
    """One short line. Students' code can put anything in a value or an error."""
    return re.sub(r"(?<!\w)@(?=\w)|<(?=[!@#])", "\\g<0>\u200b", shorten(re.sub(r"[\r\n]+", " ", text), length))


def crash_in(situation: Situation) -> Run | None:
    """A run that stopped. A program that only waits for input has not crashed."""
    for run in (situation.trial, situation.run):
        if run and run.error and (run is situation.run or "EOFError" not in run.error):
            return run
    return None


def timed_out(situation: Situation) -> bool:
    run = crash_in(situation)
    return run is not None and f"{MAX_SECONDS} s" in str(run.error)


def crash(situation: Situation) -> list[str]:
    """Here and below, a list holds other ways to say one thing."""
    if situation.syntax_problem:
        problem = brief(situation.syntax_problem, 120)
        return [f"Python can't parse {problem}.", f"The parser stops at {problem}."]
    run = crash_in(situation)
    if run is None:
        return []
    if timed_out(situation):
        where = f", around line {run.line}" if run.line else ""
        return [f"It was still running after {MAX_SECONDS} s{where}.", f"It doesn't finish in {MAX_SECONDS} s{where}."]
    error = brief(str(run.error).partition(". ")[0].rstrip("."), 100)
    where = f" at line {run.line}" if run.line and "line " not in error else ""
    return [f"The run stopped{where}: {error}.", f"It didn't finish{where}: {error}."]


def score(run: Run) -> list[str]:
    total = len(run.cases)
    if not run.failed:
        every = "The test passes" if total == 1 else f"All {total} tests pass"
        return [f"{every}!", f"That's {total} out of {total}, all green.", f"Still green: {total} of {total} pass."]
    return [f"{run.passed} of {counted(total, 'test')} pass.", f"We're at {run.passed} of {total} passing."]


def clearest(cases: list[Case]) -> Case:
    """The first that can be told in a line. Tests usually go from easy to hard."""
    return min(cases, key=lambda case: (not case.call, len(f"{case.call}{case.expected}{case.actual}") > 75))


def failure(case: Case) -> list[str]:
    subject = _subject(case)
    if case.error:
        error = brief(case.error, 80).rstrip(".") + (f" on line {case.line}" if case.line else "")
        return [f"{subject} hits {error}.", f"{subject} crashes with {error}."]
    if case.actual is None or case.expected is None:
        at = f" at {brief(case.assertion, _LONGEST_CALL)}" if case.assertion else ""
        return [f"The test “{name_of(case)}” fails{at}.", f"We still fail “{name_of(case)}”."]
    actual, expected = brief(case.actual), brief(case.expected)
    if not _has_call(case):
        return [
            f"{subject} expects {expected}, but gets {actual}.",
            f"{subject} gets {actual} where it wants {expected}.",
        ]
    return [f"{subject} gives {actual}, not {expected}.", f"{subject} should give {expected}, but we get {actual}."]


def examples(run: Run) -> list[str]:
    """What the tests expect, for a pair that has no code yet."""
    told = [case for case in run.cases if _has_call(case) and case.expected]
    # The shortest are edge cases, and make a poor first example.
    told.sort(key=lambda case: abs(len(f"{case.call}{case.expected}") - _HANDY_LENGTH))
    return [f"{_subject(case)} should give {brief(str(case.expected))}." for case in told]


def inside(case: Case, code: str) -> list[str]:
    """Where the pair's function was when it returned or raised, and its own variables there."""
    if not case.line:
        return []
    values = [
        f"{name} is {brief(value, 30)}"
        for name, value in case.variables.items()
        if not value.startswith("<") and not re.search(rf"def .*\b{re.escape(name)}\b", code)
    ]
    if not values:
        return [f"{_subject(case)} ends at line {case.line}."]
    return [f"When {_subject(case, start=False)} gets to line {case.line}, {listed(values[:3])}."]


def rule(task: str, case: Case) -> list[str]:
    """The sentence of the task that the test's name points to, or else that name."""
    quotable = sentences(" ".join(task.replace("`", "").split()))
    quotable = [each for each in quotable if len(each) <= _LONGEST_QUOTE and not each.startswith("Write")]
    best = max(quotable, key=lambda each: len(stems(each) & stems(name_of(case))), default="")
    if stems(best) & stems(name_of(case)):
        return [f"The task says: “{brief(best, _LONGEST_QUOTE)}”"]
    return [f"The failing test is called “{name_of(case)}”."] if name_of(case).count(" ") > 1 else []


def printed(situation: Situation) -> list[str]:
    trial = situation.trial
    assert trial
    output = trial.output.strip()
    if trial.error:
        return ["It's waiting for input. I can give it some, a line for each, as in “run with input 5, 7”."]
    if situation.trial_call:
        call, value = brief(situation.trial_call, _LONGEST_CALL), situation.trial_value
        return [f"{call} gives {brief(value, 80)}." if value else f"I got no value from {call}."]
    if not output:
        return ["It runs without an error, and prints nothing. I can try a call if you give me one."]
    if "\n" in output or len(output) > 80:
        return ["I ran it, and the output is below.", "Here's what it printed."]
    return [f"It prints “{brief(output, 80)}”.", f"I ran it and got “{brief(output, 80)}”."]


def name_of(case: Case) -> str:
    return brief(re.sub(r"^test_?", "", re.split(r"::|\.(?=test)", case.test)[-1]).replace("_", " "), 60)


def _has_call(case: Case) -> bool:
    return 0 < len(case.call or "") <= _LONGEST_CALL


def _subject(case: Case, *, start: bool = True) -> str:
    if _has_call(case):
        return brief(str(case.call), _LONGEST_CALL)
    return f"{'The' if start else 'the'} test “{name_of(case)}”"
