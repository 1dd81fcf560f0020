"""Decides what each event from a platform means, and for whom."""

from dataclasses import replace
from datetime import datetime

from adapters.cards import Card, card
from adapters.events import BotRemoved, Event, MessageEdited, MessagePosted, MessagesDeleted, Place, PlaceDeleted
from bot.course import consent
from bot.intake import Intake, Post
from bot.partner import attachments, hearing
from bot.partner.availability import why_not
from bot.partner.workbench import Workbench
from bot.pointers import FOR_STAFF, HOW_TO_PAIR, NO_COURSE_YET, Pointers
from bot.services import Services
from storage import audit, courses, gaps, messages, nudges, pairings, students
from storage.store import Session
from storage.students import Enrolment
from storage.tables import Context, Course, GapReason, Team


class Router:
    def __init__(self, services: Services, workbench: Workbench) -> None:
        self._services, self._workbench = services, workbench
        self._intake, self._pointers, self._threads = Intake(services), Pointers(services), hearing.TeamThreads()

    async def route(self, event: Event) -> None:
        if isinstance(event, MessagePosted):
            await self._receive(event)
            return
        async with self._services.store.write() as session:
            match event:
                case MessageEdited():
                    await self._edited(session, event)
                case MessagesDeleted():
                    await self._messages_deleted(session, event)
                case PlaceDeleted():
                    await self._place_deleted(session, event.place)
                case BotRemoved():
                    if course := await courses.find(session, event.platform, event.space):
                        await courses.remove(session, course.id)
        if isinstance(event, PlaceDeleted | BotRemoved):
            await self._services.store.scrub()

    async def _receive(self, message: MessagePosted) -> None:
        files = await attachments.receive(self._services, self._workbench, message)
        if files.answer:
            await self._pointers.answer(message, card(files.answer))
        if files.is_all:
            return
        async with self._services.store.write() as session:
            pointer = await self._posted(session, message, files.code)
        if pointer:
            await self._pointers.point(message, pointer)

    async def _posted(self, session: Session, message: MessagePosted, attached: str) -> Card | None:
        """Returns a card for somebody who spoke to the bot and cannot be paired with."""
        if await self._intake.was_deleted(session, message):
            return None
        if message.place.direct:
            return await self._direct(session, message, attached)
        if team := await _team_at(session, message.place):
            return await self._in_team(session, team, message, attached)
        return HOW_TO_PAIR if message.mentions_bot else None

    async def _in_team(
        self, session: Session, team: Team, message: MessagePosted, attached: str, edited_at: datetime | None = None
    ) -> Card | None:
        course = await courses.get(session, team.course_id)
        # Teammates can read it, so it does not depend on the writer's choice.
        pointer = (card(reason) if (reason := why_not(course)) else HOW_TO_PAIR) if message.mentions_bot else None
        if await _during_pause(session, course, message):
            return pointer
        if message.author.id in await courses.staff(session, team.course_id):
            await self._threads.note_company(session, team, message)
            await self._intake.record(session, team, [Post(message, None, recorded=False)])
            return pointer
        now = self._services.clock()
        student = await _member(session, team, message, now)
        recorded, pairs = (
            student.recorded_at(message.sent_at),
            student.took_part_at(message.sent_at) and not why_not(course),
        )
        context = Context.TO_PARTNER if message.mentions_bot else Context.PLAIN
        if pairs:
            context = await self._threads.hear(session, team, student, message, attached, now)
        else:
            await self._threads.note_company(session, team, message)
        named_by_roster = student.on_roster and student.name
        if recorded and not named_by_roster and message.author.name not in (student.name, message.author.id):
            await students.rename(session, student.student_id, message.author.name)
        await self._intake.record(session, team, [Post(message, student.student_id, recorded, context, edited_at)])
        return None if student.takes_part and not why_not(course) else pointer

    async def _direct(self, session: Session, message: MessagePosted, attached: str) -> Card | None:
        place = message.place
        enrolments = await students.of_user(session, place.platform, place.space, message.author.id)
        course_of = {each.student_id: await courses.get(session, each.course_id) for each in enrolments}
        welcome = [each for each in enrolments if not why_not(course_of[each.student_id])]
        if consenting := [student for student in welcome if student.took_part_at(message.sent_at)]:
            await hearing.hear_directly(session, consenting, message, attached, self._services.clock())
            return None
        if any(student.takes_part for student in welcome):  # a late copy of what they wrote before
            return None
        if await courses.staffed_by(session, place.platform, place.space, message.author.id):
            return FOR_STAFF
        course = next(iter(course_of.values()), None) or await courses.find(session, place.platform, place.space)
        if course is None or (welcome and len(enrolments) > 1):
            return NO_COURSE_YET
        if reason := why_not(course):
            return card(reason)
        opening = "Choose to take part, then write again and we can pair. To reach a person, use /deskmate ask-ta."
        return consent.notice(self._services, course, opening)

    async def _edited(self, session: Session, edit: MessageEdited) -> None:
        message, place = edit.message, edit.message.place
        team = await _team_at(session, place)
        turns = [] if team else await pairings.find_turns(session, place.platform, place.channel, [message.id])
        if team or turns:
            course = await (
                courses.get(session, team.course_id) if team else courses.of_student(session, turns[0].student_id)
            )
            if await _during_pause(session, course, replace(message, sent_at=edit.edited_at)):
                # The new text may not be read, and the old one was taken back.
                await self._messages_deleted(session, MessagesDeleted(place, (message.id,)))
                return
        if team:
            if stored := await messages.find(session, team.id, [message.id]):
                await self._intake.revise(session, stored[0], edit)
            elif not await self._intake.was_deleted(session, message):  # the edit overtook its message
                await self._in_team(session, team, message, "", edit.edited_at)
        await hearing.revise(session, edit, self._services.clock())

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
            what = f"Removed team {team.name}, because its channel was deleted"
            audit.record(session, team.course_id, "Deskmate", what, self._services.clock())
            await nudges.cancel_unsent_without_cause(session)


async def _team_at(session: Session, place: Place) -> Team | None:
    return await courses.find_team(session, place.platform, place.space, place.channel)


async def _member(session: Session, team: Team, message: MessagePosted, now: datetime) -> Enrolment:
    """Whoever writes in a team's channel is its member, unless a roster says where they belong."""
    student = await students.enrol(session, team.course_id, message.author.id)
    if not student.on_roster:
        await students.join_team(session, team.id, [student.student_id], min(now, message.sent_at))
    # Under the notice mode, joining has started their record.
    return student if student.consent else await students.get(session, student.student_id)


async def _during_pause(session: Session, course: Course, message: MessagePosted) -> bool:
    """A message from before a pause is still stored when it is read late, and one from within it never is."""
    overlapping = await gaps.overlapping(session, course.id, message.sent_at, message.sent_at)
    return (course.paused and not message.backfilled) or any(gap.reason is GapReason.PAUSED for gap in overlapping)
