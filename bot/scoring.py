"""The job that scores stored messages, in batches, and passes them to the nudge policy."""

import asyncio
from collections.abc import Sequence
from typing import Any

from bot.nudges import issuing
from bot.services import Services
from classifier.labels import Label, Score
from classifier.sentences import Sentence
from storage import messages, nudges
from storage.tables import Message

BATCH_SIZE = 256


async def due(services: Services) -> Sequence[int]:
    """One key for all courses, so that their messages share batches."""
    async with services.store.read() as session:
        return [0] if await messages.any_unscored(session) else []


async def score_batch(services: Services, _key: int) -> None:
    async with services.store.read() as session:
        texts = {message.id: message.text or "" for message in await messages.unscored(session, BATCH_SIZE)}
    scores = await asyncio.to_thread(services.classifier.score_messages, list(texts.values()))
    scored = dict(zip(texts, scores, strict=True))

    async with services.store.write() as session:
        # A message edited while the model ran stays unscored, and is in the next batch.
        batch = [
            message
            for message in await messages.still_unscored(session, texts.keys())
            if (message.text or "") == texts[message.id]
        ]
        disputed = await nudges.disputed_wordings(session, {message.student_id for message in batch})
        rows = []
        for message in batch:
            message.scored = True
            for position, (sentence, score) in enumerate(scored[message.id]):
                withdrawn = bool(score.kind) and (
                    (message.student_id, issuing.wording_of(services, sentence.text)) in disputed
                )
                rows.append(_row(services, message, sentence, score) | {"position": position, "withdrawn": withdrawn})
        await messages.add_utterances(session, rows)
        for message in batch:
            if any(score.kind and score.confident for _, score in scored[message.id]):
                await issuing.consider(services, session, message)


def _row(services: Services, message: Message, sentence: Sentence, score: Score) -> dict[str, Any]:
    return {
        "message_id": message.id,
        "text": sentence.text,
        "label": score.label.value,
        "kind": score.kind and score.kind.value,
        "confident": score.confident,
        "model_version": services.classifier.version,
        **{label.value: score.probabilities[label] for label in Label},
    }
