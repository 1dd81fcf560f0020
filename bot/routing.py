"""Decides what each event from a platform means, and for whom."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from weakref import WeakValueDictionary

from adapters.cards import Card, card
from adapters.events import BotRemoved, Event, MessageEdited, MessagePosted, MessagesDeleted, Place, PlaceDeleted
from bot.batches import Batches
from bot.course import consent
from bot.intake import Intake, Post
from bot.partner import attachments, hearing
from bot.partner.availability import why_not
from bot.partner.workbench import Workbench
from bot.pointers import FOR_STAFF, HOW_TO_PAIR, NO_COURSE_YET, Pointers
from bot.services import Services
from bot.surroundings import Surroundings, during_pause
from storage import audit, courses, messages, nudges, pairings, students
from storage.outages import patiently
from storage.store import Session
from storage.tables import Context, Course, Team

# A command that writes may have to wait for one such transaction.
EVENTS_AT_ONCE = 128


@dataclass(frozen=True)
class _Heard:
    message: MessagePosted
    attached: str = field(default="", repr=False)
    edited_at: datetime | None = None


class Router:
    def __init__(self, services: Services, workbench: Workbench) -> None:
        self._services, self._workbench = services, workbench
        self._intake, self._pointers, self._threads = Intake(services), Pointers(services), hearing.TeamThreads()
        self._batches = Batches(patiently(self._store), EVENTS_AT_ONCE)
        self._channels: WeakValueDictionary[str | None, asyncio.Lock] = WeakValueDictionary()

    async def route(self, event: Event) -> None:
        """Returns once the event is committed. A channel's events take effect in the order of the calls."""
        pointer = None
        in_order = self._channels.setdefault(_channel_of(event), asyncio.Lock())
        if isinstance(event, MessagePosted) and event.attachments:
            async with in_order:
                pointer = await self._receive_files(event)
        else:
            async with in_order:  # only to wait behind a message whose files are being fetched
                pass
            pointer = await self._batches.add(_Heard(event) if isinstance(event, MessagePosted) else event)
        if pointer and isinstance(event, MessagePosted):
            await self._pointers.point(event, pointer)
        if isinstance(event, PlaceDeleted | BotRemoved):
            await self._services.store.scrub()

    async def _receive_files(self, message: MessagePosted) -> Card | None:
        await self._batches.add(None)  # whether files are wanted depends on what came before them
        files = await attachments.receive(self._services, self._workbench, message)
        if files.answer:
            await self._pointers.answer(message, card(files.answer))
        return None if files.is_all else await self._batches.add(_Heard(message, files.code))

    async def _store(self, events: Sequence[_Heard | Event | None]) -> list[Card | None]:
        """Returns a card for each message of somebody who spoke to the bot and cannot be paired with."""
        pointers: list[Card | None] = []
        async with self._services.store.write() as session:
            for step in _steps(events):
                if isinstance(step, list):
                    pointers += await self._posted(session, step)
                else:
                    await self._changed(session, step)
                    pointers.append(None)
                # What follows reads afresh, as it would in a transaction of its own.
                await session.flush()
                session.expunge_all()
        return pointers

    async def _changed(self, session: Session, event: Event | None) -> None:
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

    async def _posted(self, session: Session, run: Sequence[_Heard]) -> list[Card | None]:
        talk = [heard.message for heard in run]
        around = await Surroundings.of(session, talk)
        posts: defaultdict[Team, list[Post]] = defaultdict(list)
        pointers: list[Card | None] = []
        for heard, deleted in zip(run, await self._intake.were_deleted(session, talk), strict=True):
            message, pointer = heard.message, None
            if deleted:
                pass
            elif message.place.direct:
                pointer = await self._direct(session, message, heard.attached)
            elif found := around.team_at(message.place):
                post, pointer = await self._in_team(session, around, *found, heard)
                if post:
                    posts[found[0]].append(post)
            elif message.mentions_bot:
                pointer = HOW_TO_PAIR
            pointers.append(pointer)
        await self._intake.record_all(session, posts)
        return pointers

    async def _in_team(
        self, session: Session, around: Surroundings, team: Team, course: Course, heard: _Heard
    ) -> tuple[Post | None, Card | None]:
        message, refusal = heard.message, why_not(course)
        # Teammates can read it, so it does not depend on the writer's choice.
        pointer = (card(refusal) if refusal else HOW_TO_PAIR) if message.mentions_bot else None
        if around.during_pause(course, message):
            return None, pointer
        now = self._services.clock()
        student = None if around.is_staff(course, message) else await around.member(team, message, now)
        context = Context.TO_PARTNER if student and message.mentions_bot else Context.PLAIN
        if around.may_be_in_pairing(message):
            if student and student.took_part_at(message.sent_at) and not refusal:
                context = await self._threads.hear(session, team, student, message, heard.attached, now)
            else:
                await self._threads.note_company(session, team, message)
        if student is None:
            return Post(message, None, recorded=False), pointer
        recorded, named_by_roster = student.recorded_at(message.sent_at), student.on_roster and student.name
        if recorded and not named_by_roster and message.author.name not in (student.name, message.author.id):
            await around.rename(student, message.author.name)
        post = Post(message, student.student_id, recorded, context, heard.edited_at)
        return post, None if student.takes_part and not refusal else pointer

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
            pauses = await courses.pauses(session, [course.id], edit.edited_at)
            if during_pause(course, pauses, replace(message, sent_at=edit.edited_at)):
                # The new text may not be read, and the old one was taken back.
                await self._messages_deleted(session, MessagesDeleted(place, (message.id,)))
                return
        if team:
            if stored := await messages.find(session, team.id, [message.id]):
                await self._intake.revise(session, stored[0], edit)
            else:  # the edit overtook its message
                await self._posted(session, [_Heard(message, edited_at=edit.edited_at)])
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


def _steps(events: Sequence[_Heard | Event | None]) -> list[list[_Heard] | Event | None]:
    """Messages that follow each other make one step, and anything else is a step by itself."""
    steps: list[list[_Heard] | Event | None] = []
    for event in events:
        if not isinstance(event, _Heard):
            steps.append(event)
        elif steps and isinstance(steps[-1], list):
            steps[-1].append(event)
        else:
            steps.append([event])
    return steps


def _channel_of(event: Event) -> str | None:
    about = event.message if isinstance(event, MessageEdited) else event
    return about.place.channel if isinstance(about, MessagePosted | MessagesDeleted | PlaceDeleted) else None
