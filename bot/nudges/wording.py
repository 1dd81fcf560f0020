"""What a nudge says."""

import re
from collections.abc import Sequence

from adapters.cards import Button, Card, Part, card, shorten
from classifier.labels import Kind

_READINGS = {
    Kind.COMMAND: "Several instructions in a row can leave a teammate carrying out steps, with no say in them.",
    Kind.TAKEOVER: "It could read as leaving one person alone with work or a decision that the team shares.",
    Kind.DISMISSAL: "It could read as waving away a teammate's idea or question.",
    Kind.OTHERING: "It could read as drawing a circle with a teammate outside it.",
}
# For each kind, the first pattern that the sentence matches picks the suggestion.
_ALTERNATIVES = {
    Kind.COMMAND: [("", "Here is what I'd try next. What do you think?")],
    Kind.TAKEOVER: [
        (
            r"\b(decided|chose|picked|agreed|settled)\b",
            "Here's what I'm leaning towards. Does it work for you?",
        ),
        (
            r"\b(rewrote|redid|replaced|deleted|changed|already)\b",
            "I tried another version. Can we compare them?",
        ),
        (
            r"\b(your (problem|job|mess)|on your own|yourself)\b",
            "I'm short of time now. When can we look at it?",
        ),
        ("", "I have an idea for this part. Want to work through it together?"),
    ],
    Kind.DISMISSAL: [
        (
            r"\b(understand|get it|explain|over your head)\b",
            "It's a tricky bit. Which part shall we go over?",
        ),
        (
            r"\b(did you|have you|do you) (even|actually)\b",
            "I read it differently. Can we check it together?",
        ),
        ("", "I'm not convinced yet. Can you say more about what you have in mind?"),
    ],
    Kind.OTHERING: [("", "Some of us have done this before. Who'd like to pair on it?")],
}
_ORDER = re.compile(
    r"(?:(?:ok(?:ay)?|so|now|then|and|no|just|also|you (?:need|have) to)\b\W*)*"
    r"(?P<order>(?:add|change|check|close|commit|delete|fix|go|make|merge|move|open|push|put|rebase|remove|"
    r"rename|revert|rewrite|run|try|update|use|write) [^.!?,;]{2,80}?)(?: right)?(?: now)?[.!]*",
    re.IGNORECASE,
)
_MAX_QUOTE = 300


def nudge_card(nudge_id: int, team: str, kind: Kind, sentences: Sequence[str]) -> Card:
    return card(
        f"A quick thought on something you wrote in {team}:",
        Part("quote", "\n".join(shorten(sentence, _MAX_QUOTE) for sentence in sentences)),
        f"{_READINGS[kind]} Another way to put it:",
        Part("quote", alternative(kind, sentences[-1])),
        "I'm an AI and I miss context, so I may be wrong. "
        "Nobody else sees this tip, though staff may see totals for your team.",
        buttons=(
            Button("That's wrong", "tip-wrong", str(nudge_id)),
            Button("Snooze", "tip-snooze", str(nudge_id)),
            Button("Stop", "tip-stop", str(nudge_id)),
        ),
    )


def alternative(kind: Kind, sentence: str) -> str:
    if kind is Kind.COMMAND and (match := _ORDER.fullmatch(sentence)):
        verb, _, rest = match["order"].partition(" ")
        return f"Shall we {verb.lower()} {rest}? What do you think?"
    return next(text for pattern, text in _ALTERNATIVES[kind] if re.search(pattern, sentence, re.IGNORECASE))
