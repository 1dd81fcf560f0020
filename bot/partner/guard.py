"""Checks a model's words before a student sees them. A prompt alone does not stop a model taking over."""

import re
from difflib import SequenceMatcher

from bot.partner.fixes import has_new_code, tells_the_fix
from bot.partner.models.client import CUT_OFF
from bot.partner.prompt import EXAMPLE_REPLIES
from bot.partner.situation import Move, Situation
from bot.words import sentences

MAX_LENGTH = 220

_REASONING = re.compile(
    r"<(think|thinking|thought|reasoning|analysis|scratchpad)>.*?(?:</\1>|\Z)|\A.*</(?:think|thinking|reasoning)>"
    r"|\[think\].*?(?:\[/think\]|\Z)|\A.*<\|channel\|>final<\|message\|>",
    re.DOTALL | re.IGNORECASE,
)
_SPEAKER = re.compile(r"^(?:me|deskmate|assistant)\s*:\s*", re.IGNORECASE)
_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<![.!?])[.!?]+[\"”')]?(?=\s+[^a-z]|\s*$)")
_FAULTS = {
    "result": r"\bI(?: just|'ve| have)? (?:ran|run|tested|executed|checked|tried)\b|\ball green\b"
    r"|(?<!would the )(?<!will the )(?<!which )\btests? (?:(?!that|if|it)\w+ ){0,2}"
    r"(?:pass(?:es|ed|ing)?|fail(?:s|ed)|succeed\w*)\b"
    r"|\b(?:pass|fail)(?:es|ed|ing|s)? (?:all|every|\d|one|two|three)\b|\d (?:of|out of|/) ?\d+ |\d (?:passed|failed)",
    "human": r"\bI(?:'m| am) (?:not (?:an? )?(?:ai|bot|robot)|(?:an? )?(?:(?!of)[\w-]+ ){0,3}"
    r"(?:human|person|student|classmate|freshman|sophomore|junior|senior|year|major)\b)|\bas a (?:\w+ )?(?:human"
    r"|student)\b"
    r"|\bmy (?:\w+ )?(?:dorm|roommate|prof\w*|lectures?|seminar|major|class|laptop|year|ta|homework|exam|day|weekend)\b"
    r"|\b(?:see|meet) you (?:at|in|on|around)\b|\blet's (?:meet|grab|catch up)\b|\bwhen I (?:was|took|did)\b"
    r"|\bI (?:took|had|did|learn(?:ed|t)|struggled with|remember) (?:this|that|it|the same)\b"
    r"|\bI(?:'m| am|'ll be| was| live| study| sit) (?:in|at|on) (?:the|my|campus|class)\b",
    "mention": r"(?<!\w)@\w|<[!@#]|https?://|\bwww\.",
    "prompt": r"CODE STATE|\b(?:student(?: \d)?|partner|task|now|thought|reasoning|analysis)\"?:|^[\[{]|<\|?/?[a-z]+"
    r"|\b(?:the user|(?:my partner|the student) (?:is|wants|asks))\b|(?-i:\bNAME\b)",
}
_EXAMPLES_SUBJECT = re.compile(r"coldest|temperature", re.IGNORECASE)
_VERDICT = re.compile(
    r"\b(?:code|function|solution|that|this|it)(?:'s| is| looks| seems)? (?:now )?(?:correct|works|working|perfect)\b"
    r"|\b(?:should|will) (?:work|pass|fix)\b|\blooks (?:good|right|fine)\b|\bhandles (?:every|all)\b",
    re.IGNORECASE,
)
_OUTCOME = re.compile(
    r"\b(?:return(?:s|ed|ing)|gives|gave|giving|print(?:s|ed|ing)|outputs|raise[sd]|throws|crashes with|got|output is"
    r"|comes out as|result is) (?:an? )?`?(-?\d[\d.]*\b|None|True|False|\w+Error|[\[{\"'].*?[\]}\"'])"
)
# A small model copies the wrong value as the right one too.
_SELF_CONTRAST = re.compile(
    r"\b(?:to|is|gives|returns|gets?|got) (\{.*?\}|\[.*?\]|-?\d+\b|None|True|False).*"
    r"\b(?:supposed to be|should (?:be|give|return)|instead of|rather than|not) \1(?!\.?\d)"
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
    if len(reply.split()) < 2 or len(reply) > MAX_LENGTH:
        return "length"
    text = reply.replace("’", "'")
    # Code after the cut counts too: the words before it were written to introduce it.
    if "```" in without_reasoning(raw) or reply.endswith(":") or has_new_code(text, move, situation, lead):
        return "code"
    for fault, pattern in _FAULTS.items():
        if re.search(pattern, text, re.IGNORECASE):
            return fault
    if _EXAMPLES_SUBJECT.search(text) and not _EXAMPLES_SUBJECT.search(f"{situation.exercise.task} {situation.words}"):
        return "prompt"
    if tells_the_fix(text, move, situation, lead):
        return "fix"
    if _SELF_CONTRAST.search(text) or _invents_result(text, move, situation, lead):
        return "result"
    return "repeat" if _repeats(reply, [*situation.replies, situation.words, lead, *EXAMPLE_REPLIES]) else None


def _invents_result(text: str, move: Move, situation: Situation, lead: str) -> bool:
    functions = re.findall(r"def (\w+)", situation.code)
    if move is Move.EXPLAIN and not re.search("|".join([r"\b(?:your|our)\b", *functions]), text):
        return False
    # Before there is any code, "that should work" is an opinion of an idea.
    statements = " ".join(each for each in sentences(text) if "?" not in each)
    if situation.attempted and not situation.green and _VERDICT.search(statements):
        return True
    return any(value not in f"{lead} {situation.words}" for value in _OUTCOME.findall(text))


def _repeats(reply: str, earlier: list[str]) -> bool:
    last = sentences(reply)[-1].casefold()
    said = [each for text in earlier[-100:] for each in sentences(text[:600].casefold())]
    return any(SequenceMatcher(None, last, each).ratio() > 0.9 for each in said)
