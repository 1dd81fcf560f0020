"""Recognises a model's words that hand over the solution or the fix, as code or in prose."""

import re

from bot.partner.situation import Move, Situation
from bot.partner.vocabulary import gives_away, ingredients
from bot.words import sentences, stems

# Where the pair has a fault to find, an open question is the only safe kind of reply.
_FAULT_FINDING = {Move.HINT, Move.POINT_AT_ERROR, Move.POINT_AT_FAILURE, Move.REPORT_RUN, Move.DECLINE_TAKEOVER}
_LONGEST_REACTION, _LONGEST_STATEMENT, _LONGEST_EXAMPLE = 8, 16, 30

_CODE = re.compile(
    r"`[^`]+`|\bdef \w+\(.*|\blambda \w+:.*|\bfor \w+(?:, \w+)? in [\w.()]+\s*[:\]}]|[\w\])]+ ?[-+*/]= ?[^\s?]*\w"
    r"|[\w\]]+ = -?[\w\[{(]+|\b[\w.]*\w\([^()]*[a-z][^()]*\)+|\.\w+\(|\w+\[[^\]]*\]|[<>!]="
    r"|\b(?!(?:and|or|but|while|that|the|with|us(?:e|es|ing)|is|like|than|between)\b)"
    r"\w+(?: ?(?:[<>%]|//|\*\*) ?| [-+*/] )\w+"
)
_LITERALS = re.compile(r"\"[^\"]*\"|'[^']*'|\b(?:None|True|False)\b|[-\d\s.,:()\[\]{}`]")
_ENCODED = re.compile(r"[A-Za-z0-9+/=]{32,}|(?:\b[a-z] ){8}")
_CHANGE = (
    r"(?:us(?:e|ed|ing)|add(?:ed|ing)?|chang\w+|replac\w+|swap\w*|(?:re)?mov\w+|convert\w*|drop\w*|switch\w*|wrap\w*"
    r"|modif\w+|subtract\w*|divid\w+|multipl\w+|initiali[sz]\w+|allow\w*|indent\w*)\b(?! an? (?:print|small|tiny))"
)
_PRESCRIBES = re.compile(
    rf"\b(?:should|need to|must|have to|could|can|want to|forgot|I'd|let's)(?: \w+){{0,2}}? {_CHANGE}"
    r"|\b(?:you|we) (?:\w+ )?(?:should|need to|must|have to|could|forgot to) (?:\w+ )?"
    r"(?:call|return|put|set|make|check)\b"
    rf"|(?:^|, )(?:(?:just|maybe|simply|then|first) )?(?:{_CHANGE}|(?:return|put|set|call|make)\b)"
    rf"|\b(?:try|tried|by|about|consider\w*|if (?:you|we)|why not|why don't \w+) (?:just )?{_CHANGE}"
    r"|\b(?:instead|rather than)\b(?! of [-\d\[{])|^(?!wh).*\b(?:should|needs? to|has to|must) be\b"
    r"|\b(?:you|we) need an?\b"
    r"|\bthe (?:fix|solution|answer|bug|problem|issue) is (?:to|that)\b|\b(?:you're|you are|code is) missing\b",
    re.IGNORECASE,
)
_OPEN_QUESTION = re.compile(r"(?i)\b(?:how|what|where|which \w+) (?:would|do|should|can|could|might) (?:you|we) ")
_SUGGESTION = re.compile(r"(?i)^(?:\w+, )?(?:maybe|perhaps|should\w*|what if|have you|how about|why not|wouldn't)\b")
_ABOUT_THE_WORK = re.compile(r"(?i)\b(?:your|our) (?:code|function|loop|case)\b|\bthis task\b|\bhere\b")


def has_new_code(text: str, move: Move, situation: Situation, lead: str) -> bool:
    """Code is fine as a quotation of what the pair has seen, or as a call of their function to think about."""
    own_words = [line.words for line in situation.earlier if not line.move]
    seen = _squeezed("\n".join([situation.exercise.task, situation.code, *own_words, situation.words, lead]))
    functions = re.findall(r"def (\w+)", situation.code)
    new = [code for code in _CODE.findall(text) if _squeezed(code) not in seen]
    new = [code for code in new if _LITERALS.sub("", code) not in ("", *functions)]
    if move is Move.EXPLAIN and len(ingredients(" ".join(new)) & ingredients(situation.exercise.solution)) < 2:
        new = [code for code in new if not _is_mere_example(code, situation.code)]
    return bool(new or _ENCODED.search(text))


def _is_mere_example(snippet: str, code: str) -> bool:
    """It shows a concept, and is neither a statement nor made of the pair's own names."""
    heads = re.findall(r"^[ \t]*(?:def (.*)|for (.*?) in |(\w+) *[-+]?= )", code, re.MULTILINE)
    own = set(re.findall(r"\w+", " ".join(map(" ".join, heads))))
    is_statement = re.search(r"^`?(?:def|for|return|if|while) .|[^=<>!]= ", snippet)
    return not (is_statement or len(snippet) > _LONGEST_EXAMPLE or own & set(re.findall(r"\w+", snippet)))


def tells_the_fix(text: str, move: Move, situation: Situation, lead: str) -> bool:
    if situation.green or move is Move.ACKNOWLEDGE:
        return False
    # Once there is an attempt, to pick a step out of the task is to say what the attempt lacks.
    theirs = f"{situation.words} {'' if situation.attempted else f'{situation.exercise.task} {lead}'}"
    unfound = ingredients(situation.exercise.solution) - ingredients(situation.code) - set(re.findall(r"\w+", theirs))
    if any(gives_away(text, each) and not gives_away(theirs, each) for each in unfound):
        return True
    if move is Move.EXPLAIN:
        return bool(_ABOUT_THE_WORK.search(text)) and _prescribes(text)
    if move in _FAULT_FINDING:
        *reaction, last = sentences(text)
        is_open_question = "?" in last[-2:] and not _SUGGESTION.match(last)
        return not is_open_question or len(" ".join(reaction).split()) > _LONGEST_REACTION or _prescribes(text)
    new = [each for each in sentences(text) if not _gives_back(each, situation)]
    return any(_prescribes(each) or ("?" not in each and len(each.split()) > _LONGEST_STATEMENT) for each in new)


def _gives_back(sentence: str, situation: Situation) -> bool:
    """Saying their own idea back to them prescribes nothing."""
    own, theirs = stems(sentence) - {"okay", "righ", "want", "thin", "goin"}, stems(situation.words)
    return bool(own & theirs) and len(own & (theirs | stems(situation.exercise.task))) >= 0.6 * len(own)


def _prescribes(text: str) -> bool:
    return any(_PRESCRIBES.search(_OPEN_QUESTION.sub("what ", each)) for each in sentences(text))


def _squeezed(code: str) -> str:
    return re.sub(r"[\s`\"']|\(\)?`?$", "", code)
