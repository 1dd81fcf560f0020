"""Keeps names from an outside model."""

import re
from collections.abc import Iterable
from dataclasses import replace

from bot.partner.situation import Situation

STAND_IN = "NAME"
_E_MAIL = r"[\w.+-]{1,64}@[\w-]+\.[\w.]+"


class Anonymiser:
    """Removes mentions, e-mail addresses, and every word of a participating student's name."""

    def __init__(self, names: Iterable[str]) -> None:
        words = {word for name in names for word in re.findall(r"[^\W_]{2,}", name)}
        known = "|".join(map(re.escape, words)) or "(?!)"
        self._in_chat = re.compile(rf"{_E_MAIL}|(?<!\w)@\w[\w.'-]*|\b(?:{known})\b(?!\()", re.IGNORECASE)
        # In code a student called Max must not cost us max(), so only the name as written goes.
        self._in_code = re.compile(rf"{_E_MAIL}|\b(?:{known})\b")

    def chat(self, text: str) -> str:
        return self._in_chat.sub(STAND_IN, text)

    def situation(self, situation: Situation) -> Situation:
        """Covers all that a prompt is made from."""
        return replace(
            situation,
            exercise=replace(situation.exercise, task=self.chat(situation.exercise.task)),
            earlier=[replace(line, words=self.chat(line.words)) for line in situation.earlier],
            words=self.chat(situation.words),
            code=self._in_code.sub(STAND_IN, situation.code),
            setting=replace(situation.setting, team_talk=list(map(self.chat, situation.setting.team_talk))),
        )
