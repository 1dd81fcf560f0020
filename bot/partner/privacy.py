"""Keeps names from an outside model."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import replace

from bot.partner.situation import Situation

STAND_IN = "NAME"
_ADDRESS = re.compile(r"[\w.+-]{1,64}@[\w-]+\.[\w.]+")
_MENTION = re.compile(r"(?<!\w)@\w[\w.'-]*")
_WORD = re.compile(r"[^\W\d_]{2,}")
# In a large course somebody is called each of these. Written in lower case, they are taken for the word.
_ALSO_WORDS = {
    *("an", "do", "he", "her", "in", "is", "it", "me", "my", "no", "of", "on", "or", "she", "so", "the", "them"),
    *("they", "to", "you", "bill", "can", "day", "else", "large", "list", "little", "long", "low", "mark", "max"),
    *("may", "min", "new", "page", "price", "read", "round", "run", "self", "set", "short", "small", "sum", "will"),
}


class Anonymiser:
    """Removes mentions, e-mail addresses, and each word of a participating student's name, however it is cased."""

    def __init__(self, names: Iterable[str]) -> None:
        self._words = {_folded(word) for name in names for word in _WORD.findall(name)}

    def code(self, text: str) -> str:
        return _WORD.sub(self._replaced, _ADDRESS.sub(STAND_IN, text))

    def chat(self, text: str) -> str:
        return self.code(_MENTION.sub(STAND_IN, text))

    def situation(self, situation: Situation) -> Situation:
        """Covers all that a prompt is made from."""
        return replace(
            situation,
            exercise=replace(situation.exercise, task=self.chat(situation.exercise.task)),
            earlier=[replace(line, words=self.chat(line.words)) for line in situation.earlier],
            words=self.chat(situation.words),
            code=self.code(situation.code),
            setting=replace(situation.setting, team_talk=list(map(self.chat, situation.setting.team_talk))),
        )

    def _replaced(self, word: re.Match[str]) -> str:
        is_name = {_folded(word[0]), _folded(word[0]).removesuffix("s")} & self._words
        return STAND_IN if is_name and _ALSO_WORDS.isdisjoint({word[0], word[0].removesuffix("s")}) else word[0]


def _folded(word: str) -> str:
    return "".join(each for each in unicodedata.normalize("NFKD", word.casefold()) if not unicodedata.combining(each))
