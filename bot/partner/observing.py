"""The first step of a turn: work out the CODE STATE, and run it."""

import ast
import asyncio
import re
from collections.abc import Sequence
from dataclasses import replace

from bot.partner import intents, syntax
from bot.partner.exercise import Exercise
from bot.partner.gist import Gist, gist_of
from bot.partner.languages import other_language
from bot.partner.sandbox.results import Run
from bot.partner.shares import program_lines, work_after
from bot.partner.situation import Line, Setting, Situation
from bot.partner.workbench import Workbench
from classifier.questions import asks_something

MAX_CODE_LENGTH = 100_000
_INPUT = re.compile(r"\b(?:with(?: the)? (?:input|stdin)|input:)\W?\s*(.+)", re.IGNORECASE | re.DOTALL)
_LONGEST_CALL = 200
_NO_TASK_YET = intents.Says(r"\b(?:help(?: me)?(?: with (?:my|some|this|an?) ?\w*)?|pair|are you \w+(?: \w+)?)\W*$")
_NAMES_A_PRODUCT = intents.Says(r"\b(?:program|function|script|method|class) (?:that|which|to)\b")


async def observe(
    exercise: Exercise, earlier: Sequence[Line], new: Sequence[Line], setting: Setting, workbench: Workbench
) -> Situation:
    situation = await asyncio.to_thread(_read, exercise, earlier, new, setting)
    code, words = situation.code, situation.words
    if situation.language or not workbench.is_on or len(code) > MAX_CODE_LENGTH:
        return situation
    call = _call_in(words, code) if situation.gist is not Gist.BEG and not situation.partner_drives else ""
    asked = intents.asks_to_run(words) or situation.gist is Gist.RUN
    situation = replace(situation, run=await workbench.test(code, exercise, afresh=asked))
    given = _INPUT.search(words) if asked else None
    if call and (asked or (_wonders_about(call, words) and situation.attempted and not situation.code_posted)):
        situation = await _with_call(situation, call, workbench)
    elif code and (given or (not exercise.tests and (asked or situation.code_posted))):
        stdin = re.sub(r", ?| then ", "\n", given[1]) + "\n" if given else ""
        situation = replace(situation, trial=await workbench.run(code, stdin))
    return replace(situation, can_run=bool(situation.run or situation.trial or not code))


def _wonders_about(call: str, words: str) -> bool:
    return len(words.replace(call, "").split()) < 6


async def _with_call(situation: Situation, call: str, workbench: Workbench) -> Situation:
    """The call is run as a test, so the code is imported, and nothing that it prints is taken for the value."""
    probe = Exercise("", tests={"test_call.py": f"def test_call():\n    assert {call} is ..."})
    run = await workbench.test(situation.code, probe)
    if run is None or not run.cases:
        return replace(situation, trial=run)
    [case] = run.cases
    trial = Run(error=run.error or case.error, line=run.line or case.line)
    return replace(situation, trial=trial, trial_call=call, trial_value=case.actual or "")


def _read(exercise: Exercise, earlier: Sequence[Line], new: Sequence[Line], setting: Setting) -> Situation:
    work = work_after(exercise.starter, [*earlier, *new])
    stating = [] if exercise.task else _stating_task([*earlier, *new])
    exercise = replace(exercise, task=exercise.task or " ".join(line.words for line in stating))
    language = None if exercise.tests else other_language(work.code, exercise.task)
    addressed = [line for line in new if not line.overheard]
    words = "\n".join(line.words for line in addressed or new)
    return Situation(
        exercise=exercise,
        earlier=[*earlier, *(line for line in new if line.overheard and addressed)],
        words=words,
        gist=gist_of(words),
        code=work.code,
        code_posted=any(line.code for line in new),
        code_ignored=_is_ignored(new, work.code),
        states_task=any(line is each for line in new for each in stating),
        addressed=bool(addressed),
        language=language,
        syntax_problem=None if language else syntax.problem_in(work.code),
        partner_lines=work.partner_lines,
        setting=setting,
    )


def _is_ignored(new: Sequence[Line], code: str) -> bool:
    posted = [line.code for line in new if line.code]
    return bool(posted) and "def " not in posted[-1] and not program_lines(posted[-1]) <= program_lines(code)


def _stating_task(lines: Sequence[Line]) -> list[Line]:
    """A pair that brought no task states it in their first message of any substance."""
    for line in lines:
        words, length = line.words, len(line.words.split())
        vague = length < 4 or (length < 12 and _NO_TASK_YET(words))
        aside = length < 15 and asks_something(words) and gist_of(words) in (Gist.CONCEPT, Gist.IDENTITY)
        if not (line.move or vague or (aside and not _NAMES_A_PRODUCT(words))):
            return [line]
    return []


def _call_in(words: str, code: str) -> str:
    """A call of one of the pair's functions, as in "try total([1, 2])"."""
    defined = re.findall(r"^(?:def|class) (\w+)", code, re.MULTILINE)
    start = next((found.start() for found in re.finditer(r"\b(\w+)\(", words) if found[1] in defined), None)
    text = "" if start is None else words[start : start + _LONGEST_CALL].translate(str.maketrans("“”‘’", "\"\"''"))
    for end in reversed([found.end() for found in re.finditer(r"\)", text)]):
        if syntax.error_in(text[:end]) is None:
            match syntax.parse(text[:end]).body:
                case [ast.Expr(ast.Call())]:
                    return text[:end]
    return ""
