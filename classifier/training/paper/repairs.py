"""The paper's repairs to a transcript: repeated words are dropped, and words get their true case."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping

_WORD = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)?")
_REPEAT = re.compile(r"\b([\w']+(?: [\w']+){0,3})(?:,? \1(?![\w']))+", re.IGNORECASE)


def usual_cases(sentences: Iterable[str]) -> dict[str, str]:
    """The words that are mostly not in lower case, even inside a sentence, each with its commonest form."""
    counts = Counter(word for sentence in sentences for word in _WORD.findall(sentence)[1:])
    commonest = {word.lower(): word for word, _ in reversed(counts.most_common())}
    return {lower: word for lower, word in commonest.items() if word != lower}


def repaired(sentence: str, cases: Mapping[str, str]) -> str:
    once = _REPEAT.sub(r"\1", sentence)
    cased = _WORD.sub(lambda word: cases.get(word[0].lower(), word[0].lower()), once)
    return cased[:1].upper() + cased[1:]
