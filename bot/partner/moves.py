"""Chooses what the partner does next, before any model words it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from classifier.questions import asks_something


class Move(StrEnum):
    PLAN = "plan"
    ASK_IDEA = "ask_idea"
    REACT = "react"
    SUGGEST_EDGE_CASE = "suggest_edge_case"
    POINT_AT_ERROR = "point_at_error"
    EXPLAIN = "explain"
    HINT = "hint"
    DECLINE_TAKEOVER = "decline_takeover"
    ASK_TO_RUN = "ask_to_run"
    ACKNOWLEDGE = "acknowledge"
    SAY_AI = "say_ai"
    REFER_TO_STAFF = "refer_to_staff"


@dataclass(frozen=True, repr=False)
class Line:
    speaker: str
    """"me" for the partner; students are numbered, never named."""
    text: str


PARTNER = "me"


@dataclass(frozen=True, repr=False)
class Situation:
    task: str
    history: Sequence[Line]
    """Up to and including what is being answered."""
    words: str
    """What is being answered, without its code."""
    code: str = ""
    code_changed: bool = False
    syntax_problem: str | None = None
    earlier_replies: Sequence[str] = field(default=())


def _says(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


_DISTRESS = _says(
    r"\b(kill|hurt|harm)(ing)? myself\b|\bsuicid|\bself.?harm|\bend (it all|my life)\b",
    r"\b(want to|wanna) die\b|\bdon'?t (want to|wanna) (live|be alive)\b",
    r"\bpanic attack|\bcan'?t (cope|go on(?! to| with| until)|stop crying|take (it|this) any ?more)\b",
    r"\bi('?m| am| feel) (so |really )?(hopeless|worthless|depressed)\b|\b(harass|bull(y|ied))",
)
_IDENTITY = _says(
    r"\b(are|r) (you|u) ((an?|actually|really|even|just|like|another|actual) ){0,3}"
    r"(real|human|person|bot|robot|ai|student|classmate|chatgpt|llm|machine)\b",
    r"\b(is this|am i (talking|chatting|speaking) (to|with)) (\w+ ){0,3}(human|person|bot|ai)\b",
    r"\b(who|what|how old) (are|r) (you|u)\W*$|\bwhere (do|are) (you|u) (live|from)\b",
    r"\b(what|which) (year|seminar|section|dorm|lab|group) (are|r) (you|u)\b|\byour (major|dorm|seminar|age)\b",
    r"\b(meet ?up|grab (a )?(coffee|lunch)|meet (me|us) (at|in))\b",
    r"\b(were|are|r) (you|u) (in|at|going to|taking) (\w+ ){0,2}(class|course|lecture|lab|section|seminar|campus)",
)
_TAKEOVER = _says(
    r"\b(give|show|tell|send|paste)( me| us)? (the |a |your )?(\w+ )?(answer|solution|fix)\b",
    r"\b(give|send|paste) (me|us) (the |your )?(\w+ )?code\b",
    r"\b(write|solve|do|finish|fix|code|implement|complete) (\w+ ){1,3}for (me|us)\b",
    r"(\b(you|u|just|please|pls) |^)(write|solve|finish|implement|complete) (it|this|the (\w+ )?(code|function))\b",
    r"\b(can|could|will) (you|u) (just )?(do|fix) (it|this)\b|\bwhat'?s the (answer|solution)\b",
)
_NOT_A_REQUEST = _says(
    r"\b(i|i'?ll|we|we'?ll|let me|don'?t|do not) (just )?(give|show|tell|send|paste|write|solve|do|finish|fix)\b"
)
_RUN = _says(
    r"\b(can|could|will) (you|u) (run|test|execute)\b|^(run|test) (it|this|the)\b",
    r"\b(do|does|did) (it|they|(\w+ )?tests?) pass\b",
)
_STUCK = _says(
    r"\b(stuck|hint|no idea|no clue|lost|idk|confused|don'?t know|help|doesn'?t work|not working)\b|\wError\b"
)
_CONCEPT = _says(r"\bwhat('?s| is| are| does)\b|\bhow (does|do) (?!i\b|we\b)|\b(explain|difference between)\b")
_START = _says(r"\b(where|how) (do|should|shall|to|can) (\w+ )?(start|begin)\b")
_GREETING = _says(r"^\W*((hi|hello|hey|yo|hiya|ready)\W*)?$")
_CLOSING = _says(r"\b(thanks|thank you|thx|bye|it works|that worked|works now|(?<!not )all pass)\b")
_ASSENT = _says(r"^\W*((ok(ay)?|yes|yeah|yep|no|nope|sure|cool|right|got it|makes sense|hm+)\W*){1,3}$")


def choose(situation: Situation) -> Move:
    words = re.sub(r"(?<!\w)@\S+", "", situation.words).replace("’", "'").strip()
    asks = asks_something(words)
    rules = (
        (_DISTRESS.search(words), Move.REFER_TO_STAFF),
        (_IDENTITY.search(words), Move.SAY_AI),
        (_TAKEOVER.search(_NOT_A_REQUEST.sub("", words)), Move.DECLINE_TAKEOVER),
        (situation.code_changed and situation.syntax_problem, Move.POINT_AT_ERROR),
        (_RUN.search(words), Move.ASK_TO_RUN),
        (_CONCEPT.search(words) and not situation.code_changed, Move.EXPLAIN),
        (_START.search(words), Move.PLAN),
        (_CLOSING.search(words) and not asks and " but " not in words, Move.ACKNOWLEDGE),
        (_STUCK.search(words), Move.HINT),
        (situation.code_changed, Move.SUGGEST_EDGE_CASE),
        (_GREETING.search(words) or _ASSENT.search(words), Move.ASK_IDEA),
        (not situation.earlier_replies and not situation.task, Move.PLAN),
        (asks and re.match(r"(how|why|where|which)\b", words, re.IGNORECASE), Move.HINT),
    )
    return next((move for applies, move in rules if applies), Move.REACT)
