"""Makes more sentences from those there are."""

import random
import re
from collections.abc import Iterator, Sequence

_CHAT_SPELLINGS = {
    "about": "abt", "are": "r", "because": "bc", "going to": "gonna", "just": "jus", "people": "ppl", "please": "pls",
    "something": "smth", "though": "tho", "want to": "wanna", "you": "u", "you're": "ur", "your": "ur",
}  # fmt: skip
_SPELT_OUT = re.compile(rf"\b({'|'.join(_CHAT_SPELLINGS)})\b(?!')", re.IGNORECASE)
_OPENERS = ("ok", "so", "yeah", "um", "uh", "Okay, so", "Yeah,", "well", "bro", "hey", "also", "lol", "ugh", "and")
_CLOSERS = ("lol", "tbh", "btw", "haha", "lmao", "bro", "man", ":)", "😭", "ngl", "fr", "then", "though")


def retyped(sentence: str, chance: random.Random) -> str:
    """The sentence as somebody else might type it. By the labelling guide, none of this changes a label."""
    if chance.random() < 0.4:
        sentence = _SPELT_OUT.sub(lambda word: _CHAT_SPELLINGS[word[0].casefold()], sentence)
    if chance.random() < 0.5:
        sentence = re.sub(r"['’,]|[.!]+$", "", sentence)
    elif chance.random() < 0.5 and sentence[-1:].isalpha():
        sentence += chance.choice("..!")
    words = sentence.split()
    if chance.random() < 0.4 and (long := [index for index, word in enumerate(words) if len(word) > 4]):
        index = chance.choice(long)
        words[index] = _mistyped(words[index], chance)
    if chance.random() < 0.25:
        words.insert(0, chance.choice(_OPENERS))
    if chance.random() < 0.2 and sentence[-1:].isalpha():
        words.append(chance.choice(_CLOSERS))
    return " ".join(words)


def recombined(sentences: Sequence[str], chance: random.Random) -> Iterator[str]:
    """Endless new sentences for a teacher to label: a clause alone, two crossed at a shared word, a pronoun changed."""
    tails: dict[str, list[list[str]]] = {}
    split = [sentence.casefold().split() or [""] for sentence in sentences]
    for words in split:
        for index, word in enumerate(words):
            tails.setdefault(word, []).append(words[index:])
    while True:
        words, way = chance.choice(split), chance.random()
        clauses = re.split(r", | (?:and|but|so|because|bc|n) ", " ".join(words))
        if way < 0.25 and len(clauses) > 1:
            yield chance.choice(clauses)
        elif way < 0.5 and (changed := [_other_person(word, chance) for word in words]) != words:
            yield " ".join(changed)
        else:
            index = chance.randrange(len(words))
            yield " ".join(words[:index] + chance.choice(tails[words[index]]))


def _other_person(word: str, chance: random.Random) -> str:
    for persons in (("i", "you", "we", "they"), ("my", "your", "our", "the"), ("i'll", "you'll", "we'll")):
        if (usual := {"u": "you", "ur": "your", "ill": "i'll"}.get(word, word)) in persons and chance.random() < 0.6:
            return chance.choice([other for other in persons if other != usual])
    return word


def _mistyped(word: str, chance: random.Random) -> str:
    at = chance.randrange(1, len(word) - 1)
    swapped = word[:at] + word[at + 1] + word[at] + word[at + 2 :]
    return chance.choice((swapped, word[:at] + word[at + 1 :], word[: at + 1] + word[at:]))
