"""One turn of the partner: choose a move, word it, guard it."""

import asyncio
import logging
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Literal

from bot.partner import guard, prompt, script
from bot.partner.models.client import Model, ModelNotReady, ModelUnavailable
from bot.partner.moves import Line, Move, Situation, choose
from classifier.model import Classifier

_ATTEMPTS = 2
_E_MAIL = r"[\w.+-]{1,64}@[\w-]+\.[\w.]+"
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Reply:
    text: str = field(repr=False)
    move: Move
    worded_by: Literal["model", "script"]


async def take_turn(situation: Situation, model: Model, classifier: Classifier, names: Iterable[str]) -> Reply:
    move = choose(situation)
    told = situation if model.embedded else without_names(situation, names)
    for attempt in range(_ATTEMPTS if move in prompt.DIRECTIONS else 0):
        opening = prompt.opening_for(move, situation, attempt) if model.embedded else None
        try:
            raw = await model.complete(prompt.messages_for(move, told, opening))
        except ModelUnavailable as error:
            _log.warning("%s", error)
            return Reply(
                script.STILL_LOADING if isinstance(error, ModelNotReady) else script.MODEL_DOWN,
                move,
                "script",
            )
        if opening and not raw.startswith(opening):
            raw = opening + raw
        text = guard.tidy(raw)
        if not guard.fault_in(text, raw, situation) and not await _is_exclusive(text, classifier):
            return Reply(text, move, "model")
    return Reply(script.scripted(move, situation), move, "script")


async def _is_exclusive(text: str, classifier: Classifier) -> bool:
    [scored] = await asyncio.to_thread(classifier.score_messages, [text])
    return any(score.kind and score.confident for _, score in scored)


def without_names(situation: Situation, names: Iterable[str]) -> Situation:
    """Removes mentions, e-mail addresses, and every word of a participating student's name."""
    words = {word for name in names for word in re.findall(r"[^\W_]{2,}", name)}
    known = "|".join(map(re.escape, words)) or "(?!)"
    in_chat = re.compile(rf"{_E_MAIL}|(?<!\w)@\w[\w.'-]*|\b(?:{known})\b(?!\()", re.IGNORECASE)
    # In code a student called Max must not cost us max(), so only the name as written goes.
    in_code = re.compile(rf"{_E_MAIL}|\b(?:{known})\b")
    return replace(
        situation,
        task=in_chat.sub("NAME", situation.task),
        history=[Line(line.speaker, in_chat.sub("NAME", line.text)) for line in situation.history],
        words=in_chat.sub("NAME", situation.words),
        code=in_code.sub("NAME", situation.code),
    )
