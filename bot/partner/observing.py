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
from bot.partner.personal import asks_who_it_is
from bot.partner.shares import work_after
from bot.partner.situation import Line, Setting, Situation
from bot.partner.workbench import Workbench
from classifier.questions import asks_something

MAX_CODE_LENGTH = 100_000
_INPUT = re.compile(r"\b(?:with(?: the)? (?:input|stdin)|input:)\W?\s*(.+)", re.IGNORECASE | re.DOTALL)
_LONGEST_CALL = 200


async def observe(
    exercise: Exercise, earlier: Sequence[Line], new: Sequence[Line], setting: Setting, workbench: Workbench
) -> Situation:
    situation = await asyncio.to_thread(_read, exercise, earlier, new, setting)
    code, words = situation.code, situation.words
    if situation.language or not workbench.is_on or len(code) > MAX_CODE_LENGTH:
        return situation
    asked = intents.asks_to_run(words) or situation.gist is Gist.RUN
    run = await workbench.test(code, exercise, afresh=asked)
    trial, call, given = None, _call_in(words, code) if asked else "", _INPUT.search(words) if asked else None
    if call:
        trial = await workbench.run(f"__name__ = 'pair'\n{code}\nprint(repr({call}))")
        if trial and trial.line:
            trial = trial.model_copy(update={"line": trial.line - 1})
    elif code and (given or (not exercise.tests and (asked or situation.code_posted))):
        trial = await workbench.run(code, f"{given[1]}\n" if given else "")
    return replace(situation, can_run=bool(run or trial or not code), run=run, trial=trial, trial_call=call)


def _read(exercise: Exercise, earlier: Sequence[Line], new: Sequence[Line], setting: Setting) -> Situation:
    work = work_after(exercise.starter, [*earlier, *new])
    if not exercise.task:
        exercise = replace(exercise, task=_stated_task([*earlier, *new]))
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
        addressed=bool(addressed),
        language=language,
        syntax_problem=None if language else syntax.problem_in(work.code),
        partner_lines=work.partner_lines,
        setting=setting,
    )


def _stated_task(lines: Sequence[Line]) -> str:
    """A pair that brought no task states it in their first message of any substance."""
    for words in (line.words for line in lines if not line.move and len(line.words.split()) > 3):
        aside = asks_something(words) and gist_of(words) in (Gist.CONCEPT, Gist.IDENTITY) and len(words.split()) < 15
        if not (aside or intents.says_little(words) or asks_who_it_is(words)):
            return words
    return ""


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
