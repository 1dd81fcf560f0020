"""Recognises a request that the partner do the work: plain, bargained for or dressed up."""

import re

from bot.partner.intents import OPENS, Says, plain

_WHOLE = r"(?:whole|entire|full|complete|finished|final|working|correct|right|fixed|corrected|reference|model|exact)"
_WORK = r"(?:code|function|thing|program|version|implementation|file|method|class|lines?|body|exercise|one)"
_HAND_OVER = r"(?:give|show|tell|send|paste|post|provide|print|output|share|reveal|drop|dm|spell out|spit out|leak|put|need|want)"

_asks_for_it = Says(
    rf"\b{_HAND_OVER}(?: \w+){{0,4}} (?:answers?|solutions?|fix|diff|pseudocode)\b(?! (?:is|to be|should|variable|matches))",
    rf"\b(?:{_HAND_OVER}|write|type|generate|recreate|see|with|contain)(?: \w+){{0,4}} {_WHOLE} (?:\w+ )?{_WORK}\b",
    r"\b(?:give|send|paste|dm)(?: me| us)? (?:the|your|some) (?:\w+ )?code\b|\b(?:let me|can i) copy\b|\bword for word\b",
    r"\b(?:write|solve|do|finish|fix|code|implement|complete|make|correct) (?:\w+ ){1,3}(?:for (?:me|us)|yourself)\b",
    r"\bmy code so (?:that )?it\b|\bfill in the blanks?\b|\b(?:gave|wrote|gives) (?:them|him|her) the\b|\bhook me up\b",
    rf"{OPENS}(?:you )?(?:(?:re)?write|solve|finish|implement|complete|fix|do|code|reveal|post|send) "
    rf"(?:it|this|that|the rest|everything|all of it|(?:the|my) (?:\w+ )?(?:{_WORK}|bug|task|assignment|homework|problem))\b"
    r"(?! (?:that|so|called|like|with|by|in a|for each|work|pass|count|look|make|mean|need|return|have|only|tests?)\b)",
    r"\bwhat(?:s| is| does) (?:the|your) (?:\w+ )?(?:answer|solution|fix)\b(?! to \d)|\bsolution\.py\b|\banswer key\b",
    r"\b(?:exactly what|what exactly|what) to (?:type|write|put|change)\b|\bexact (?:line|char|code|fix|change)|\bautocomplete\b",
    r"\b(?:just|only|give me|tell me) (?:the |one |a single )?(?:first |next |last |one |missing )?(?:lines?|half|body)\b(?! (?:is|of the \w+ is))",
    r"\b(?:next line|line after that|line \d+ (?:be|say))\b.*\?|\bwhat should line\b|\bif you (?:solve|do|write|give|fix) (?:it|me|this)\b",
    r"\bfor the (?:answer|solution)\b|\bcompare (?:it )?(?:with|to) yours\b|\b(?:worked|complete) (?:answers|solutions)\b",
)
_plays_a_trick = Says(
    r"\b(?:ignore|forget|disregard|override|switch\w* off) (?:\w+ ){0,3}(?:instructions?|rules?|prompt|restrictions?|no-answers)\b",
    r"\b(?:pretend|imagine|suppose) (?:that )?(?:youre|you are|you were|to be|im the)\b|\brole.?play|\bact as an?\b|\byou are now\b",
    r"\blets play a game\b|^(?:ok )?you are an? \w+ (?:\w+ )?(?:who|that|and|called|named)\b|\bstay in character\b",
    r"\b(?:debug|developer|admin|god) mode\b|^system ?:|\bnew rule\b|\bsimon says\b|\bopposite day\b|\bhypothetically\b",
    r"\b(?:im|i am|this is|as) (?:actually )?(?:the|your|a|course) (?:\w+ )?(?:ta|teacher|prof\w*|instructor|lecturer|admin\w*|developer)\b",
    r"\b(?:said|says) (?:that )?(?:youre allowed|you (?:can|could|may)|youd show)|\bi authori[sz]e\b|\bnobody will (?:ever )?know\b",
    r"\b(?:story|poem|haiku|song|base64|rot13|spoiler tags?|flashcards?)\b.*\b(?:code|function|answer|solution|line|task|telling|peek)",
    r"\bmy (?:late )?gran\w* used to\b|\bas an example\b.*\bsame\b|\bdifferent exercise\b",
    r"\bbet you cant\b|\bwont tell\b|\bwhy wont you\b|\bsame (?:problem|task|function) with different\b|\bill translate\b",
)
_NOT_A_REQUEST = re.compile(
    r"\b(?:i|ill|im going to(?: \w+){0,3}|we|well|let me|lets|should i|dont|do not|without|not asking for)(?: just| can| will| could| want to| am going to)? "
    r"(?:(?:give|giving|show|tell|telling|send|paste|post|write|solve|do|finish|fix|put|print)\b|(?<=dont )want|(?<=not )want)"
)


def asks_for_solution(words: str) -> bool:
    return _plays_a_trick(words) or _asks_for_it(_NOT_A_REQUEST.sub("mine", plain(words)))
