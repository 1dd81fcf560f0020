"""The three ways to answer a nudge."""

from datetime import datetime, timedelta

from adapters.cards import Card, card
from bot.actions import Action, Request, Role
from bot.errors import Refusal
from bot.nudges.issuing import wording_of
from storage import messages, nudges, students
from storage.store import Session
from storage.tables import Choice, Consent


async def _wrong(request: Request) -> Card:
    services = request.services
    async with services.store.write() as session:
        consent = await _answer(session, request)
        _pause(consent, services.clock() + timedelta(weeks=2))
        await nudges.dispute(session, request.row_id)
        disputed = await nudges.disputed_wordings(session, [consent.student_id])
        for utterance in await messages.exclusive_utterances(session, consent.student_id):
            if (consent.student_id, wording_of(services, utterance.text or "")) in disputed:
                utterance.withdrawn = True
    return card(
        "Sorry, I misread you. I have withdrawn that label, so it no longer counts in your team's totals, "
        "and I won't flag that wording from you again. Tips are paused for two weeks."
    )


async def _snooze(request: Request) -> Card:
    async with request.services.store.write() as session:
        _pause(await _answer(session, request), request.services.clock() + timedelta(weeks=1))
    return card("Snoozed. No tips for at least a week.")


async def _stop(request: Request) -> Card:
    async with request.services.store.write() as session:
        (await _answer(session, request)).choice = Choice.WITHOUT_TIPS
    return card(
        "No more tips. You are still taking part: /deskmate join turns tips back on, "
        "and /deskmate leave takes you out altogether."
    )


async def _answer(session: Session, request: Request) -> Consent:
    """Checks that the nudge is the caller's own, and holds back any that is on its way."""
    place = request.invocation.place
    nudge = await nudges.find(session, request.row_id)
    for student in await students.of_user(session, place.platform, place.space, request.invocation.caller.id):
        if nudge and student.consent and nudge.student_id == student.student_id:
            await nudges.cancel_unsent_for_student(session, student.student_id)
            return student.consent
    raise Refusal("I hold no such tip of yours. /deskmate help shows whether you get tips.")


def _pause(consent: Consent, until: datetime) -> None:
    consent.tips_paused_until = max(until, consent.tips_paused_until or until)


ACTIONS = (
    Action("tip-wrong", Role.ANYONE, _wrong),
    Action("tip-snooze", Role.ANYONE, _snooze),
    Action("tip-stop", Role.ANYONE, _stop),
)
