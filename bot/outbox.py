"""Queues cards in the transaction that causes them, and delivers them afterwards."""

import logging
from collections.abc import Collection, Sequence
from datetime import datetime, timedelta
from typing import Any

from adapters.cards import Card
from adapters.events import Place
from adapters.platform import AdapterError, Busy, Failure, Platform, Undelivered
from bot.services import Services
from storage import courses, outbox, students
from storage.store import Session
from storage.students import CLOCK_SKEW
from storage.tables import Course, Delivery, Outgoing

_FIRST_RETRY = timedelta(seconds=2)
_LONGEST_RETRY = timedelta(minutes=5)
_log = logging.getLogger(__name__)


async def post(
    session: Session,
    key: str,
    course_id: int,
    card: Card,
    not_before: datetime,
    *,
    worth_sending_for: timedelta = timedelta(days=7),
    **destination_and_owner: Any,
) -> None:
    await outbox.add(
        session,
        Outgoing(
            key=key,
            course_id=course_id,
            card=card.to_json(),
            not_before=not_before,
            give_up_at=not_before + worth_sending_for,
            **destination_and_owner,
        ),
    )


async def due(services: Services) -> Sequence[int]:
    async with services.store.read() as session:
        return await outbox.due(session, services.platforms, services.clock())


async def deliver(services: Services, outgoing_id: int) -> None:
    async with services.store.write() as session:
        row = await outbox.find(session, outgoing_id)
        if row is None or row.state in (Delivery.SENT, Delivery.FAILED):
            return
        if row.state is Delivery.SENDING and row.nudge_id:  # the last attempt never reported back
            _give_up(row, Failure.IN_DOUBT)
            return
        if row.give_up_at < services.clock():
            _give_up(row, "too_late")
            return
        try:
            card = Card.from_json(row.card or "")
        except ValueError:
            _log.error("Card %s is damaged, and is dropped.", row.key)
            _give_up(row, "damaged")
            return
        row.state = Delivery.SENDING
        row.attempts += 1
        doubt, row.in_doubt_since = row.in_doubt_since, row.in_doubt_since or services.clock()
        course = await courses.get(session, row.course_id)
        others = await outbox.lately_sent_beside(session, row) if doubt else set()

    message_id, failure = None, None
    try:
        message_id = await _send(services, course, row, card, doubt, others)
    except Undelivered as error:
        _log.warning("Card %s was not delivered: %s", row.key, error)
        failure = error.failure
    except Exception:
        _log.exception("Card %s could not be sent", row.key)
        failure = Failure.IN_DOUBT

    async with services.store.write() as session:
        if row := await outbox.find(session, outgoing_id):
            if failure is Failure.BUSY:
                row.in_doubt_since = doubt
            await _record(session, row, message_id, failure, services.clock())


async def _send(
    services: Services, course: Course, row: Outgoing, card: Card, doubt: datetime | None, others: Collection[str]
) -> str:
    platform = services.platforms[course.platform]
    if row.user:
        place = await _inbox(platform, course.space, row.user)
    else:
        place = Place(course.platform, course.space, str(row.channel), row.thread)
    # The fingerprint makes the key differ between databases, whose row ids all start at 1.
    key = services.store.fingerprint(row.key)
    try:
        if doubt and (found := await platform.find_sent(place, card, key, doubt - CLOCK_SKEW, others)):
            return found
    except Busy as error:
        raise Undelivered(Failure.BUSY, "its first copy could not be looked for") from error
    except AdapterError as error:
        _log.warning("Card %s may arrive twice: %s", row.key, error)
    return await platform.send(place, card, key)


async def _inbox(platform: Platform, space: str, user: str) -> Place:
    try:
        return await platform.open_inbox(space, user)
    except Undelivered as error:
        if error.failure is Failure.IN_DOUBT:  # about the inbox, not the card
            raise Undelivered(Failure.BUSY, "its inbox could not be opened") from error
        raise


async def _record(
    session: Session, row: Outgoing, message_id: str | None, failure: Failure | None, now: datetime
) -> None:
    if failure is None:
        row.state, row.message_id, row.card, row.failure = Delivery.SENT, message_id, None, None
    # A nudge twice is worse than none. Any other card is looked for, and then sent again.
    elif failure is Failure.BUSY or (failure is Failure.IN_DOUBT and not row.nudge_id):
        row.state, row.failure = Delivery.PENDING, failure
        row.not_before = now + min(_FIRST_RETRY * 2 ** min(row.attempts - 1, 10), _LONGEST_RETRY)
    else:
        _give_up(row, failure)
    if row.user and row.student_id and failure in (None, Failure.INBOX_CLOSED):
        await students.note_inbox(session, row.student_id, row.user, now if failure else None)


def _give_up(row: Outgoing, failure: str) -> None:
    row.state, row.failure, row.card = Delivery.FAILED, failure, None
