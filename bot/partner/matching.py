"""`/deskmate pair`: a classmate first, with the AI always one press away."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from adapters.cards import Button, Card, card, shorten
from adapters.platform import Failure, Undelivered
from bot import outbox
from bot.actions import Action, Request, Role
from bot.errors import Refusal
from bot.partner import library, pairing
from bot.partner.exercise import Exercise
from bot.services import Services
from storage import courses, offers, pairings, students
from storage.store import Session
from storage.students import Enrolment
from storage.tables import Offer, Pairing

WAIT_MINUTES = 15
_KEPT_FOR = timedelta(days=1)
_NO_REPEAT_FOR = timedelta(days=14)
_INBOX_CLOSED = "I can't send you a direct message. Allow them from this server, or mention me in your team's channel."
_IN_YOUR_INBOX = "If no direct message arrives, allow them from me, or mention me in your team's channel instead."
_WITH_A_CLASSMATE = "You would see each other's names, and I would pass your messages on."


async def pair(request: Request) -> Card:
    services, course, student = request.services, request.course, request.enrolment
    assert student
    try:
        inbox = await services.platforms[course.platform].open_inbox(course.space, student.user)
    except Undelivered as error:
        closed = error.failure is Failure.INBOX_CLOSED
        raise Refusal(_INBOX_CLOSED if closed else "I could not open a direct message. Please try again.") from error
    now, topic = services.clock(), request.invocation.argument.strip()
    async with services.store.write() as session:
        own = await offers.of_student(session, student.student_id)
        if own and own.waiting:  # asking again keeps their place, and the promise of an outcome
            own.topic = topic or own.topic
        else:
            own = Offer(student_id=student.student_id, topic=topic, channel=inbox.channel, expires_at=now + _KEPT_FOR)
            await offers.put(session, own)
        return await _choices(session, student, own, now)


async def _choices(session: Session, student: Enrolment, own: Offer, now: datetime, opening: str = "") -> Card:
    if other := await _best_match(session, student, own, now):
        topic = f" on “{shorten(other.topic, 200)}”" if other.topic else ""
        join = Button("Pair with a classmate", "pair-join", f"{own.id} {other.id}", primary=True)
        return card(opening, f"A classmate is waiting to pair{topic}. {_WITH_A_CLASSMATE}", buttons=(join, _alone(own)))
    if own.waiting:
        return card(opening, "You are still waiting for a classmate.", buttons=(_alone(own), _stop(own)))
    proposal = f"I can show your topic to those who ask in the next {WAIT_MINUTES} minutes."
    return card(
        opening, f"No new classmate is waiting. {proposal} {_WITH_A_CLASSMATE}", buttons=(_wait(own), _alone(own))
    )


async def _best_match(session: Session, student: Enrolment, own: Offer, now: datetime) -> Offer | None:
    """The same topic first, then the longest wait. A recent partner is passed over."""
    passed_over = {own.student_id, *await pairings.partners_since(session, own.student_id, now - _NO_REPEAT_FOR)}
    others = [
        each for each in await offers.waiting(session, student.course_id, now) if each.student_id not in passed_over
    ]
    return min(others, key=lambda each: library.name_from(each.topic) != library.name_from(own.topic), default=None)


async def _start_waiting(request: Request) -> Card:
    now = request.services.clock()
    async with request.services.store.write() as session:
        own, student = await _own_offer(session, request, request.row_id)
        if await _best_match(session, student, own, now):
            return await _choices(session, student, own, now, "Somebody has just come.")
        own.waiting, own.expires_at = True, now + timedelta(minutes=WAIT_MINUTES)
    promise = f"I'll send you a direct message within {WAIT_MINUTES} minutes, whether or not somebody comes."
    return card(promise, buttons=(_alone(own), _stop(own)))


async def _stop_waiting(request: Request) -> Card:
    async with request.services.store.write() as session:
        own, _ = await _own_offer(session, request, request.row_id)
        await offers.withdraw(session, own.student_id)
    return card("You are no longer waiting.")


async def _start_alone(request: Request) -> Card:
    now = request.services.clock()
    async with request.services.store.write() as session:
        own, student = await _own_offer(session, request, request.row_id)
        await _leave_others(session, request, student, own.channel)
        started = await _start(session, student, own.channel, own.topic, now)
        await offers.withdraw(session, student.student_id)
        opening = "Think of me as a fellow student: you drive first, and I'll think along."
        await pairing.greet(session, started, opening, _first_question(started), now)
    return card(f"I'm sending you a direct message. {_IN_YOUR_INBOX}")


async def _join(request: Request) -> Card:
    now = request.services.clock()
    own_id, other_id = [*request.row_ids, 0][:2]
    async with request.services.store.write() as session:
        own, student = await _own_offer(session, request, own_id)
        waiting = await offers.waiting(session, student.course_id, now)
        other = next((each for each in waiting if each.id == other_id != own.id), None)
        if other is None:
            return await _choices(session, student, own, now, "That classmate is no longer waiting.")
        host = await students.get(session, other.student_id)
        await _leave_others(session, request, student, own.channel)
        await _leave_others(session, request, host, other.channel)
        started = await _start(session, host, other.channel, other.topic or own.topic, now)
        await pairing.seat_guest(session, started, student.student_id, own.channel)
        opening = (
            f"{host.name} and {student.name}, you are paired: {host.name} drives first. I pass on what each of you "
            "writes here, keep your code and run its tests. To talk to me, begin with “Deskmate”."
        )
        await pairing.greet(session, started, opening, _first_question(started), now)
    return card(f"You are paired with {host.name}, in your direct messages with me. {_IN_YOUR_INBOX}")


async def due(services: Services) -> Sequence[int]:
    async with services.store.read() as session:
        return await offers.expired(session, services.clock())


async def give_up(services: Services, offer_id: int) -> None:
    now = services.clock()
    async with services.store.write() as session:
        offer = await offers.find(session, offer_id)
        if offer is None or offer.expires_at > now:
            return
        if not offer.waiting:
            await offers.withdraw(session, offer.student_id)
            return
        key = f"offer:{offer.id}:{offer.expires_at.isoformat()}"
        course = await courses.of_student(session, offer.student_id)
        offer.waiting, offer.expires_at = False, now + _KEPT_FOR
        outcome = card("No classmate came this time.", buttons=(_alone(offer), _wait(offer)))
        await outbox.post(session, key, course.id, outcome, now, channel=offer.channel, student_id=offer.student_id)


async def _own_offer(session: Session, request: Request, offer_id: int) -> tuple[Offer, Enrolment]:
    """The offer names the course, which a direct message on Discord does not."""
    place, offer = request.invocation.place, await offers.find(session, offer_id)
    for student in await students.of_user(session, place.platform, place.space, request.invocation.caller.id):
        if offer and offer.student_id == student.student_id:
            return offer, student
    raise Refusal("That offer is over. /deskmate pair makes a new one.")


async def _leave_others(session: Session, request: Request, student: Enrolment, channel: str) -> None:
    now = request.services.clock()
    for enrolment in await students.of_user(session, request.invocation.place.platform, None, student.user):
        if earlier := await pairing.open_in(session, enrolment.course_id, channel, None, now):
            await pairing.end(session, earlier, now, by=enrolment.student_id)


async def _start(session: Session, student: Enrolment, channel: str, topic: str, now: datetime) -> Pairing:
    exercise = await library.find(session, student.course_id, topic) or (Exercise(topic) if topic else None)
    return await pairing.start(session, student, channel, now, exercise=exercise)


def _first_question(started: Pairing) -> str:
    return (
        "How would you start?" if started.task else "What are we working on? Name an exercise, or describe your task."
    )


def _alone(offer: Offer) -> Button:
    return Button("Start with Deskmate now", "pair-now", str(offer.id))


def _wait(offer: Offer) -> Button:
    return Button("Wait for a classmate", "pair-wait", str(offer.id), primary=True)


def _stop(offer: Offer) -> Button:
    return Button("Stop waiting", "pair-cancel", str(offer.id))


ACTIONS = (
    Action("pair-now", Role.ANYONE, _start_alone),
    Action("pair-wait", Role.ANYONE, _start_waiting),
    Action("pair-cancel", Role.ANYONE, _stop_waiting),
    Action("pair-join", Role.ANYONE, _join),
)
