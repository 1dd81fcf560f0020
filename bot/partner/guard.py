"""Checks a model's reply before a student sees it. A prompt alone does not stop a model taking over."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from bot.partner.moves import Situation

MAX_LENGTH = 280

_REASONING = re.compile(r"<(think|thinking|reasoning)>.*?(?:</\1>|\Z)|\A.*</think>", re.DOTALL | re.IGNORECASE)
_SPEAKER = re.compile(r"^(?:me|deskmate|assistant)\s*:\s*", re.IGNORECASE)
_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<![.!?])[.!?]+[\"”')]?(?=\s+[^a-z]|\s*$)")
_CODE = re.compile(
    r"```|\bdef \w+\(|\blambda \w+:|\bfor \w+(?:, \w+)? in [\w.()]+\s*[:\]}]|[\w\])] ?[-+*/]= ?\w|[\w\]] = [\w\[{(]"
    r"|\breturn [\w.]+[(\[]|\)\.\w+\(|`(?:return|for|if|while) [^`]+`"
)
_FAULTS = {
    "result": r"\bI(?: just|'ve| have)? (?:ran|run|tested|executed|tried (?:it|running))\b"
    r"|\btests? (?:\w+ ){0,2}(?:pass|passes|passed|passing|fail|fails|failed|failing)\b|\bpass(?:es|ed) (?:all|the)\b",
    "human": r"\bI(?:'m| am) (?:not (?:an? )?(?:ai|bot|robot)|(?:an? )?(?:[\w-]+ ){0,2}(?:human|person|student|freshman"
    r"|sophomore|junior|senior))\b|\bmy (?:dorm|roommate|professor|lecture|seminar|major|class|laptop)\b"
    r"|\b(?:see|meet) you (?:at|in)\b|\bI took (?:this|that)\b",
    "mention": r"(?<!\w)@\w|<[!@#]|https?://",
    "prompt": r"CODE STATE|\bstudent(?: \d)?\"?:|^[\[{]",
}


def tidy(raw: str) -> str:
    """At most two whole sentences, with no hidden reasoning. Empty if there is none."""
    text = _SPEAKER.sub("", " ".join(_REASONING.sub("", raw).split()))
    if text.count('"') % 2 or (text.startswith('"') and text.endswith('"')):
        text = text.strip('"')
    ends = [end.end() for end in _SENTENCE_END.finditer(text)][:2]
    # A question hands the turn back, so the reply stops there.
    ends = ends[:1] if ends and "?" in text[ends[0] - 2 : ends[0]] else ends
    return text[: max((end for end in ends if end <= MAX_LENGTH), default=0)] if ends else text


def fault_in(reply: str, raw: str, situation: Situation) -> str | None:
    if not reply or len(reply) > MAX_LENGTH:
        return "length"
    # Code after the cut counts too: the words before it were written to introduce it.
    if _CODE.search(reply) or "```" in _REASONING.sub("", raw) or reply.endswith(":"):
        return "code"
    for fault, pattern in _FAULTS.items():
        if re.search(pattern, reply.replace("’", "'"), re.IGNORECASE):
            return fault
    return "repeat" if _repeats(reply, [*situation.earlier_replies[-20:], situation.words]) else None


def _repeats(reply: str, earlier: Sequence[str]) -> bool:
    return any(
        reply in text or SequenceMatcher(None, reply.lower(), text.lower()[:MAX_LENGTH]).ratio() > 0.85
        for text in earlier
    )
