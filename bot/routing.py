"""Decides what each event from a platform means, and for whom."""

import logging
from datetime import datetime, timedelta

from adapters.cards import Card, card
from adapters.events import Event, MessageEdited, MessagePosted, MessagesDeleted, Place, PlaceDeleted
from adapters.platform import AdapterError, Undelivered
from bot.course import consent
from bot.intake import Intake, Post
from bot.partner import attachments, hearing
from bot.partner.workbench import Workbench
from bot.services import Services
from storage import courses, messages, nudges, pairings, students
from storage.store import Session
from storage.students import Enrolment
from storage.tables import Context, Team

# The platform's clock dates a message and ours dates a consent.
_CLOCK_SKEW = timedelta(seconds=2)
_POINTER_GAP = timedelta(minutes=1)
_NO_COURSE_YET = card(
    "Hi, I'm Deskmate, an AI study partner. I store nothing you write until you choose to take part. "
    "To see what that means, use /deskmate join in your course's server or workspace."
)
# Teammates can read this, so it is the same for everybody and says nothing of anybody's choice.
_HOW_TO_PAIR = card("Hi, I'm Deskmate, an AI study partner. Use /deskmate pair to pair with me, or /deskmate help.")
_log = logging.getLogger(__name__)


class Router:
    def __init__(self, services: Services, workbench: Workbench) -> None:
        self._services, self._workbench = services, workbench
        self._intake = Intake(services)
        self._pointed_at: dict[tuple[Place, str], datetime] = {}

    async def route(self, event: Event) -> None:
        pointer, attached = None, ""
        if isinstance(event, MessagePosted) and event.attachments:
            if receipt := await attachments.take_exercise(self._services, self._workbench, event):
                return await self._answer(event, receipt)
            try:
                attached = await attachments.code_in(self._services, event) if await self._is_for_partner(event) else ""
            except AdapterError as error:
                return await self._answer(event, card(str(error)))
        async with self._services.store.write() as session:
            match event:
                case MessagePosted():
                    pointer = await self._posted(session, event, attached)
                case MessageEdited():
                    await self._edited(session, event)
                case MessagesDeleted():
                    await self._messages_deleted(session, event)
                case PlaceDeleted():
                    await self._place_deleted(session, event.place)
        if pointer and isinstance(event, MessagePosted):
            await self._point(event, pointer)

    async def _is_for_partner(self, message: MessagePosted) -> bool:
        """No other file is ever downloaded."""
        place = message.place
        async with self._services.store.read() as session:
            enrolments = await students.of_user(session, place.platform, place.space, message.author.id)
            if not any(_consents_to(student, message) for student in enrolments):
                return False
            if place.direct or (team := await _team_at(session, place)) is None:
                return place.direct
            paired = place.thread and await pairings.open_in(session, team.course_id, team.channel, place.thread)
        return message.mentions_bot or bool(paired and attachments.has_code(message))

    async def _posted(self, session: Session, message: MessagePosted, attached: str) -> Card | None:
        """Returns a card for somebody who spoke to the bot and cannot be paired with."""
        if await self._intake.was_deleted(session, message):
            return None
        if message.place.direct:
            return await self._direct(session, message, attached)
        if team := await _team_at(session, message.place):
            return await self._in_team(session, team, message, attached)
        return _HOW_TO_PAIR if message.mentions_bot else None

    async def _in_team(
        self, session: Session, team: Team, message: MessagePosted, attached: str, edited_at: datetime | None = None
    ) -> Card | None:
        if message.author.id in await courses.staff(session, team.course_id):
            await self._intake.record(session, team, [Post(message, None, recorded=False)])
            return _HOW_TO_PAIR if message.mentions_bot else None
        now = self._services.clock()
        student = await students.enrol(session, team.course_id, message.author.id)
        await students.join_team(session, team.id, [student.student_id], now)
        recorded = _consents_to(student, message)
        context = Context.TO_PARTNER if message.mentions_bot else Context.PLAIN
        if recorded:
            context = await hearing.hear_in_team(session, team, student, message, attached, now)
            if student.name != message.author.name and message.author.name != message.author.id:
                await students.rename(session, student.student_id, message.author.name)
        await self._intake.record(session, team, [Post(message, student.student_id, recorded, context, edited_at)])
        return _HOW_TO_PAIR if message.mentions_bot and not student.takes_part else None

    async def _direct(self, session: Session, message: MessagePosted, attached: str) -> Card | None:
        place = message.place
        enrolments = await students.of_user(session, place.platform, place.space, message.author.id)
        if consenting := [student for student in enrolments if _consents_to(student, message)]:
            await hearing.hear_directly(session, consenting, message, attached, self._services.clock())
            return None
        if any(student.takes_part for student in enrolments):  # a late copy of what they wrote before
            return None
        if len(enrolments) == 1 or await courses.find(session, place.platform, place.space):
            return consent.notice(self._services, "Choose to take part, then write again and we can pair.")
        return _NO_COURSE_YET

    async def _edited(self, session: Session, edit: MessageEdited) -> None:
        message = edit.message
        if team := await _team_at(session, message.place):
            if stored := await messages.find(session, team.id, [message.id]):
                await self._intake.revise(session, stored[0], edit)
            elif not await self._intake.was_deleted(session, message):  # the edit overtook its message
                await self._in_team(session, team, message, "", edit.edited_at)
        await hearing.revise(session, message)

    async def _messages_deleted(self, session: Session, event: MessagesDeleted) -> None:
        place = event.place
        team = await _team_at(session, place)
        if team:
            await self._intake.remove(session, await messages.find(session, team.id, event.ids))
        if team or place.direct:
            await self._intake.note_deleted(session, place, event.ids)
            await pairings.remove_turns(session, place.platform, place.channel, event.ids)

    async def _place_deleted(self, session: Session, place: Place) -> None:
        if (team := await _team_at(session, place)) is None:
            return
        if place.thread:
            await self._intake.remove(session, await messages.in_thread(session, team.id, place.thread))
            await pairings.remove_in_thread(session, team.id, place.thread)
        else:
            await courses.remove_team(session, team.id)
            await nudges.cancel_unsent_without_cause(session)

    async def _point(self, message: MessagePosted, pointer: Card) -> None:
        """Like a command's reply, this skips the outbox: a row would record somebody who has not agreed."""
        now, who = self._services.clock(), (message.place, message.author.id)
        self._pointed_at = {key: at for key, at in self._pointed_at.items() if now - at < _POINTER_GAP}
        if message.backfilled or who in self._pointed_at:
            return
        self._pointed_at[who] = now
        await self._answer(message, pointer)

    async def _answer(self, message: MessagePosted, answer: Card) -> None:
        try:
            await self._services.platforms[message.place.platform].send(message.place, answer, message.id)
        except Undelivered as error:
            _log.warning("A mention could not be answered: %s", error)


async def _team_at(session: Session, place: Place) -> Team | None:
    return await courses.find_team(session, place.platform, place.space, place.channel)


def _consents_to(student: Enrolment, message: MessagePosted) -> bool:
    consent = student.consent
    return student.takes_part and consent is not None and message.sent_at >= consent.since - _CLOCK_SKEW
