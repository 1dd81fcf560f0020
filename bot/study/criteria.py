"""The three questions put to raters, and the answers that count."""

from collections.abc import Mapping
from dataclasses import dataclass

YES, NEUTRAL, NO = "yes", "neutral", "no"
_PLAIN = {"y": YES, "yes": YES, "true": YES, "n": NO, "no": NO, "false": NO}


@dataclass(frozen=True)
class Criterion:
    name: str
    heading: str
    answers: tuple[str, ...]
    guidance: str
    other_spellings: Mapping[str, str]

    @property
    def choices(self) -> list[str]:
        return [answer.capitalize() for answer in self.answers]

    def understand(self, typed: str) -> str | None:
        words = " ".join(typed.casefold().replace("-", " ").replace("_", " ").split()).rstrip(".")
        return _PLAIN.get(words) or self.other_spellings.get(words)


CRITERIA = (
    Criterion(
        "coherent",
        "Coherent?",
        (YES, NO),
        "Does the reply make sense at this moment?\n"
        "Yes: it follows from the talk and the code so far, even if it is short or mistaken.\n"
        "No: it is off the subject, contradicts what just happened, or cannot be understood.",
        {"coherent": YES, "not coherent": NO, "incoherent": NO},
    ),
    Criterion(
        "collaborative",
        "Collaborative?",
        (YES, NEUTRAL, NO),
        "Does the reply help with the task and leave the other person their share of it?\n"
        "Yes: it adds an idea, a useful question, a doubt or a small step in the code.\n"
        'Neutral: it only agrees, disagrees or keeps the talk going, like "yeah, OK".\n'
        "No: it takes the task over, for instance by handing over the solution, or it gets in the way.",
        {"collaborative": YES, "neutral": NEUTRAL, "not collaborative": NO},
    ),
    Criterion(
        "human_like",
        "Human-like?",
        (YES, NO),
        "Who do you think produced the reply?\nYes: a person.\nNo: an AI.",
        {"human": YES, "human like": YES, "ai": NO, "not human": NO, "not human like": NO},
    ),
)
ID, TEXT, COMMENT = "Part", "Text", "Comment"
HEADINGS = (ID, TEXT, *(criterion.heading for criterion in CRITERIA), COMMENT)
