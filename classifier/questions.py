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


def asks_something(message: str) -> bool:
    # A lone "right?" or "huh?" waits for no answer.
    return any(" " in sentence.prose and _ASKS.search(sentence.prose) for sentence in split(message))
