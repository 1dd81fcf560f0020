"""Tells whether a message asks teammates for something, as typed: often with no question mark."""

import re

from classifier.sentences import split

_ASKS = re.compile(
    r"""
    \?[^\w?]*$
    | ^(?:(?:so|ok|okay|hey|hi|um|wait|also|but|and|guys|btw)\W+)*(?:
        (?:what|how|why|where|who|which|when)(?:['’]?s|\ (?:\w+\ )?(?:is|are|do|does|did|can|should|would))\b
        | (?:can|could|should|shall|does|did|is|are|has|would|will)
          \ (?:i|we|you|u|it|this|that|there|any(?:one|body)|some(?:one|body))\b
        | (?:do|have)\ (?:i|we|you|u)\b
        | any(?:one|body)\ (?:know|got|have|free|around|able)\b | any\ (?:ideas?|thoughts)\b
    )
    | \b(?:i['’]?m|i\ am)\ (?:\w+\ )?(?:stuck|lost|confused)\b
    | \b(?:need|needs)\ (?:some\ )?help\b
    | \b(?:idk|no\ idea|(?:not\ sure|don['’]?t\ know))\ how\ to\b
    """,
    re.IGNORECASE | re.VERBOSE,
)
_WANTS_DIRECTIONS = re.compile(
    r"""
    \bhow\ (?:to|do|does|can|could|should|would|am|is)\b | \b(?:should|do|can|shall)\ i\b
    | \bwhat\ (?:now|next|to\ do)\b
    | \b(?:help|stuck|lost|confused|idk|ideas?|advice|steps?|fix\w*|errors?|fail\w*|crash\w*|broke\w*|wrong|bug)\b
    | \b(?:not|isn['’]?t|doesn['’]?t|won['’]?t|can['’]?t)\ (?:\w+\ )?(?:work|run|get|find|compil|load|open|connect)
    | \b(?:any|some)(?:one|body)\ (?:know|tell|show|explain|walk)\b | \b(?:way\ to|where\ (?:is|are|do)|next\ step)\b
    """,
    re.IGNORECASE | re.VERBOSE,
)


def asks_for_directions(question: str) -> bool:
    """Unlike a poll or a check, such a question is well answered by a series of orders."""
    return _WANTS_DIRECTIONS.search(question) is not None


def asks_something(message: str) -> bool:
    # A lone "right?" or "huh?" waits for no answer.
    return any(" " in sentence.prose and _ASKS.search(sentence.prose) for sentence in split(message))
