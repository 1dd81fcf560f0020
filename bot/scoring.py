"""The job that scores stored messages, in batches, and passes them to the nudge policy."""

import asyncio
import logging
from collections.abc import Mapping, Sequence
from typing import Any

from bot.nudges import issuing
from bot.services import Services
from classifier.labels import Label, Score
from classifier.model import Classifier
from classifier.sentences import Sentence
from storage import messages, nudges
from storage.messages import Unscored
from storage.store import Session

BATCH_SIZE = 256
_HARMLESS = "Hello."
_log = logging.getLogger(__name__)


async def due(services: Services) -> Sequence[int]:
    """One key for all courses, so that their messages share batches."""
    async with services.store.read() as session:
        return [0] if await messages.any_unscored(session) else []


async def score_batch(services: Services, _key: int) -> None:
    async with services.store.read() as session:
        texts = await messages.unscored(session, BATCH_SIZE)
    scored = await asyncio.to_thread(_score, services.classifier, texts)

    async with services.store.write() as session:
        # A message edited while the model ran stays unscored, and is in the next batch.
        batch = [
            message
            for message in await messages.still_unscored(session, texts.keys())
            if (message.text or "") == texts[message.id]
        ]
        flagged = [message for message in batch if any(score.kind for _, score in scored[message.id])]
        disputed = await nudges.disputed_wordings(session, {message.student_id for message in flagged})
        rows = []
        for message in batch:
            for position, (sentence, score) in enumerate(scored[message.id]):
                withdrawn = bool(score.kind) and (
                    (message.student_id, issuing.wording_of(services, sentence.text)) in disputed
                )
                rows.append(_row(services, message, sentence, score) | {"position": position, "withdrawn": withdrawn})
        await messages.mark_scored(session, [message.id for message in batch], rows)
        for message in flagged:
            if any(score.kind and score.confident for _, score in scored[message.id]):
                await _consider(services, session, message)


def _score(classifier: Classifier, texts: Mapping[int, str]) -> dict[int, list[tuple[Sentence, Score]]]:
    """A message on which the classifier fails counts as one with no sentences."""
    try:
        return dict(zip(texts, classifier.score_messages(list(texts.values())), strict=True))
    except Exception:
        classifier.score_messages([_HARMLESS])  # if this fails too, no message is at fault, and all must wait
        if len(texts) == 1:
            _log.exception("Message %d is set aside, because the classifier failed on it", *texts)
            return {message_id: [] for message_id in texts}
    return {key: each for alone in texts.items() for key, each in _score(classifier, dict([alone])).items()}


async def _consider(services: Services, session: Session, message: Unscored) -> None:
    try:
        async with session.begin_nested():
            await issuing.consider(services, session, message)
    except Exception:
        _log.exception("Message %d can earn no nudge, because the policy failed on it", message.id)


def _row(services: Services, message: Unscored, sentence: Sentence, score: Score) -> dict[str, Any]:
    return {
        "message_id": message.id,
        "text": sentence.text,
        "label": score.label.value,
        "kind": score.kind and score.kind.value,
        "confident": score.confident,
        "model_version": services.classifier.version,
        **{label.value: score.probabilities[label] for label in Label},
    }
