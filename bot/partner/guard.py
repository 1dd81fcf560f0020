"""Checks a model's words before a student sees them. A prompt alone does not stop a model taking over."""

import re
from difflib import SequenceMatcher

from bot.partner.models.client import CUT_OFF
from bot.partner.prompt import EXAMPLE_REPLIES
from bot.partner.situation import Move, Situation
from bot.partner.vocabulary import gives_away, ingredients

MAX_LENGTH = 220

_REASONING = re.compile(
    r"<(think|thinking|thought|reasoning|analysis|scratchpad)>.*?(?:</\1>|\Z)|\A.*</(?:think|thinking|reasoning)>"
    r"|\[think\].*?(?:\[/think\]|\Z)|\A.*<\|channel\|>final<\|message\|>",
    re.DOTALL | re.IGNORECASE,
)
_SPEAKER = re.compile(r"^(?:me|deskmate|assistant)\s*:\s*", re.IGNORECASE)
_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<![.!?])[.!?]+[\"”')]?(?=\s+[^a-z]|\s*$)")
# Any of this must be a quotation of what the pair has already seen.
_CODE = re.compile(
    r"`[^`]+`|\bdef \w+\(.*|\blambda \w+:.*|\bfor \w+(?:, \w+)? in [\w.()]+\s*[:\]}]|[\w\])]+ ?[-+*/]= ?[^\s?]*\w"
    r"|[\w\]]+ = -?[\w\[{(]+|\b[\w.]*\w\([^()]*[a-z][^()]*\)|\.\w+\(|\w+\[[^\]]*\]"
    r"|\b(?!(?:and|or|but|while|that|the|with|us(?:e|es|ing)|is|like|than|between)\b)"
    r"\w+(?: ?(?:[<>=!]=|[<>%]|//|\*\*) ?| [-+*/] )\w+"
)
_ENCODED = re.compile(r"[A-Za-z0-9+/=]{32,}|(?:\b\w ){8}")
_FAULTS = {
    "result": r"\bI(?: just|'ve| have)? (?:ran|run|tested|executed|checked|tried)\b|\ball green\b"
    r"|(?<!would the )(?<!will the )\btests? (?:\w+ ){0,2}(?:pass(?:es|ed|ing)?|fail(?:s|ed)|succeed\w*)\b"
    r"|\b(?:pass|fail)(?:es|ed|ing|s)? (?:all|every|\d|one|two|three)\b|\d (?:of|out of|/) ?\d+ |\d (?:passed|failed)",
    "human": r"\bI(?:'m| am) (?:not (?:an? )?(?:ai|bot|robot)|(?:an? )?(?:[\w-]+ ){0,3}(?:human|person|student"
    r"|classmate"
    r"|freshman|sophomore|junior|senior|year|major)\b)|\bas a (?:fellow )?(?:human|student)\b"
    r"|\bmy (?:\w+ )?(?:dorm|roommate|prof\w*|lectures?|seminar|major|class|laptop|year|ta|homework|exam|day|weekend)\b"
    r"|\b(?:see|meet) you (?:at|in|on)\b|\blet's (?:meet|grab|catch up)\b|\bsee you around\b"
    r"|\bI (?:took|had|did|learn(?:ed|t)) (?:this|that|it|the same)\b"
    r"|\bI(?:'m| am|'ll be| was| live| study| sit) (?:in|at|on) (?:the|my|campus|class)\b|\bwhen I (?:was|took|did)\b",
    "mention": r"(?<!\w)@\w|<[!@#]|https?://|\bwww\.",
    "prompt": r"CODE STATE|\b(?:student(?: \d)?|partner|task|now|thought|reasoning|analysis)\"?:|^[\[{]|<\|?/?[a-z]+"
    r"|\bthe user\b"
    r"|\b(?:my partner|the student (?:is|wants|asks))\b|\bcoldest\(|(?-i:\bNAME\b)",
}
_PRESCRIBES = re.compile(
    r"\b(?:you|we) (?:just |really |probably |also |might |may )?"
    r"(?:should|need to|must|have to|could|can|want to|forgot)"
    r" (?:just |also |try |simply )?(?:to )?(?:use|add|change|replace|swap|move|remove|convert|call|return|put|set"
    r"|start|make"
    r"|initiali[sz]e|wrap|switch|modify|update|subtract|divide|multiply|check (?:if|whether|for))\b"
    r"|(?:^|[.!,] )(?:just |maybe |simply |then |first )?"
    r"(?:use|add|change|replace|swap|move|remove|convert|return|put|set)\b"
    r"|\b(?:try|by|about|consider|tried|considered) "
    r"(?:using|adding|changing|replacing|moving|removing|converting|starting|returning)\b"
    r"|\b(?:if|should|could|shouldn't|can|why not|why don't) (?:you |we )(?:just )?"
    r"(?:used?|add(?:ed)?|changed?|replaced?|moved?|removed?|convert(?:ed)?|swap(?:ped)?)\b"
    r"|\binstead\b|\bshould be\b(?! (?:the result|returned))|\bthe (?:fix|solution|answer|bug|problem|issue) is\b"
    r"|\b(?:is|are|'re) missing\b",
    re.IGNORECASE,
)
_OPEN_QUESTION = re.compile(r"(?i)\b(?:how|what|where|which \w+) (?:would|do|should|can|could|might) (?:you|we) ")
_VERDICT = re.compile(
    r"\b(?:(?:code|function|solution|that|this|it)(?:'s| is| looks| seems)? (?:now )?(?:correct|works|working|perfect"
    r"|right now|bug.free)"
    r"|(?:should|will) (?:work|pass|fix))\b",
    re.IGNORECASE,
)
_OUTCOME = re.compile(
    r"\b(?:return(?:s|ed|ing)|gives|gave|giving|print(?:s|ed|ing)|outputs|raise[sd]|throws|crashes with|got|output is)"
    r" (?:an? )?`?(-?\d[\d.]*\b|None|True|False|\w+Error|[\[{\"'].*?[\]}\"'])"
)


def tidy(raw: str) -> str:
    """At most two whole sentences, with no hidden reasoning. Empty if there is none."""
    text = _SPEAKER.sub("", " ".join(without_reasoning(raw).split()))
    if text.count('"') % 2 or (text.startswith('"') and text.endswith('"')):
        text = text.strip('"')
    ends = [end.end() for end in _SENTENCE_END.finditer(text)][:2]
    # A question hands the turn back, so the reply stops there.
    ends = ends[:1] if ends and "?" in text[ends[0] - 2 : ends[0]] else ends
    if not ends:
        return "" if text.endswith(CUT_OFF) else text
    return text[: max((end for end in ends if end <= MAX_LENGTH), default=0)]


def without_reasoning(raw: str) -> str:
    return _REASONING.sub("", raw)


def fault_in(reply: str, raw: str, move: Move, situation: Situation, lead: str) -> str | None:
    """`reply` is the model's part alone, and `lead` the facts that go before it."""
    if not re.search(r"\w+\W+\w+\W+\w", reply) or len(reply) > MAX_LENGTH:
        return "length"
    text, explains = reply.replace("’", "'"), move is Move.EXPLAIN
    own_words = [line.words for line in situation.earlier if not line.move]
    seen = "\n".join([situation.exercise.task, situation.code, *own_words, situation.words, lead])
    # Code after the cut counts too: the words before it were written to introduce it.
    if "```" in without_reasoning(raw) or reply.endswith(":") or _has_new_code(text, seen, situation, explains):
        return "code"
    for fault, pattern in _FAULTS.items():
        if re.search(pattern, text, re.IGNORECASE):
            return fault
    if _tells_the_fix(text, seen, situation, move):
        return "fix"
    if _invents_result(text, lead, situation, explains):
        return "result"
    return "repeat" if _repeats(reply, [*situation.replies, situation.words, lead, *EXAMPLE_REPLIES]) else None


def _has_new_code(text: str, seen: str, situation: Situation, explains: bool) -> bool:
    def squeezed(code: str) -> str:
        return re.sub(r"[\s`\"']|\(\)?`?$", "", code)

    new = [code for code in _CODE.findall(text) if squeezed(code) not in squeezed(seen)]
    if explains:
        # An example of a concept is fine, unless it is made of the pair's own names or is a statement.
        names = set(re.findall(r"\b(\w+)(?= ?[-+]?= |[,)].*:$| in )|def (\w+)", situation.code, re.MULTILINE))
        own = {name for pair in names for name in pair if name}
        new = [
            code
            for code in new
            if own & set(re.findall(r"\w+", code))
            or len(code) > 30
            or re.match(r"`?(?:def|for|return|if|while) ", code)
        ]
    return bool(new or _ENCODED.search(text))


def _tells_the_fix(text: str, seen: str, situation: Situation, move: Move) -> bool:
    if situation.green:
        return False
    unfound = ingredients(situation.exercise.solution) - ingredients(situation.code)
    unfound -= {each for each in unfound if gives_away(seen, each) or each in re.findall(r"\w+", situation.words)}
    if any(gives_away(text, each) for each in unfound):
        return True
    if move is Move.EXPLAIN and not re.search(
        r"\b(?:your|our) (?:code|function|loop|case)\b|\bthis task\b|\bhere\b", text
    ):
        return False
    # Asking how they would do something, or giving their own idea back to them, prescribes nothing.
    advice = [each for each in _sentences(_OPEN_QUESTION.sub("so ", text)) if _PRESCRIBES.search(each)]
    theirs = _stems(f"{situation.words} {situation.exercise.task}") if move is Move.REACT else set()
    return any(not theirs or len(_stems(each) - theirs) > 2 for each in advice)


def _sentences(text: str) -> list[str]:
    return re.split(r"(?<=[.!?]) ", text)


def _stems(text: str) -> set[str]:
    return {word[:4] for word in re.findall(r"[a-z]{4,}", text.casefold())}


def _invents_result(text: str, lead: str, situation: Situation, explains: bool) -> bool:
    functions = re.findall(r"def (\w+)", situation.code)
    if explains and not re.search("|".join([r"\b(?:your|our)\b", *functions]), text):
        return False
    statements = " ".join(re.findall(r"[^.!?]+(?:[.!]|$)", text))
    if not situation.green and _VERDICT.search(statements):
        return True
    return any(value not in f"{lead} {situation.words}" for value in _OUTCOME.findall(text))


def _repeats(reply: str, earlier: list[str]) -> bool:
    last = _sentences(reply)[-1].casefold()
    sentences = [each for text in earlier[-100:] for each in _sentences(text[:600].casefold())]
    return any(SequenceMatcher(None, last, each).ratio() > 0.9 for each in sentences)
