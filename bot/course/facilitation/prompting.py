"""The job that raises an unanswered question and posts the weekly note, under one limit for each team."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from adapters.cards import Card, Part, card, shorten
from bot import outbox
from bot.course.facilitation import praise
from bot.services import Services
from bot.timetable import may_speak_unasked
from storage import courses, gaps, prompts
from storage.store import Session
from storage.tables import Course, Message, Prompt, Team

RAISE_AFTER = timedelta(hours=4)
_RAISE_UNTIL = timedelta(hours=36)
_LEAST_GAP = timedelta(hours=12)
_WEEK = timedelta(days=7)
_LOOK_EVERY = timedelta(minutes=10)
# Friday at 15:00. A note that is held back may still go until Sunday ends.
_NOTE_FROM = (4, 15)
_QUESTION, _NOTE = "question:", "note:"
_SOLVED = re.compile(
    r"\b(?:nvm|never ?mind|got it|found it|figured|fixed|solved|sorted|works now|working now|ignore (?:me|that))\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class _Draft:
    key: str
    card: Card
    cause: Message | None = None


class Prompter:
    def __init__(self, services: Services) -> None:
        self._services = services
        # Only spares the database: looking again too soon posts nothing twice.
        self._looked_at: dict[int, datetime] = {}

    async def due(self) -> Sequence[int]:
        now = self._services.clock()
        async with self._services.store.read() as session:
            return [
                course.id
                for course in await courses.all_courses(session)
                if course.platform in self._services.platforms
                and self._services.platforms[course.platform].is_listening
                and now - self._looked_at.setdefault(course.id, now) >= _LOOK_EVERY
            ]

    async def prompt(self, course_id: int) -> None:
        now = self._looked_at[course_id] = self._services.clock()
        async with self._services.store.write() as session:
            course = await session.get(Course, course_id)
            if course is None or not may_speak_unasked(course, now):
                return
            earlier = await prompts.since(session, course_id, now - 2 * _WEEK)
            questions = await prompts.open_questions(session, course_id, now - _RAISE_UNTIL, now - RAISE_AFTER)
            for team in await courses.teams(session, course_id):
                own = [prompt for prompt in earlier if prompt.team_id == team.id]
                asked = [question for question in questions if question.team_id == team.id]
                if team.channel and (draft := await _choose(session, course, team, own, asked, now)):
                    await _post(session, team, draft, now)


async def _choose(
    session: Session, course: Course, team: Team, earlier: Sequence[Prompt], asked: Sequence[Message], now: datetime
) -> _Draft | None:
    this_week = [prompt for prompt in earlier if now - prompt.made_at < _WEEK]
    if len(this_week) >= course.prompts_per_week or any(now - each.made_at < _LEAST_GAP for each in this_week):
        return None
    raised = [prompt for prompt in this_week if prompt.key.startswith(_QUESTION)]
    # Questions leave room for the note.
    if course.raises_questions and len(raised) < max(course.prompts_per_week - course.weekly_note, 1):
        for question in asked:
            if all(each.made_at < question.sent_at for each in raised) and await _still_open(
                session, team, question, now
            ):
                quote = Part("quote", shorten(question.text or "", 200))
                words = card("This may have slipped by. Can one of you help, or say if it's settled?", quote)
                return _Draft(f"{_QUESTION}{question.id}", words, question)
    return await _note(session, course, team, earlier, now) if course.weekly_note else None


async def _still_open(session: Session, team: Team, question: Message, now: datetime) -> bool:
    """An answer may have come while the bot was not reading, or in another thread, or from the asker."""
    if any(
        gap.team_id in (None, team.id) for gap in await gaps.overlapping(session, team.course_id, question.sent_at, now)
    ):
        return False
    return not any(_SOLVED.search(each.text or "") for each in await prompts.talk(session, team.id, question.sent_at))


async def _note(
    session: Session, course: Course, team: Team, earlier: Sequence[Prompt], now: datetime
) -> _Draft | None:
    zone = ZoneInfo(course.time_zone)
    local = now.astimezone(zone)
    week = f"{_NOTE}{local:%G-%V}:"
    if (local.weekday(), local.hour) < _NOTE_FROM or any(prompt.key.startswith(week) for prompt in earlier):
        return None
    talk = await prompts.talk(session, team.id, now - _WEEK)
    true = praise.strengths(talk, await prompts.inclusive_writers(session, team.id, now - _WEEK), zone)
    if not true:
        return None
    said = {prompt.key.rpartition(":")[2] for prompt in earlier}
    key = next((key for key in true if key not in said), true[0])
    return _Draft(f"{week}{key}", card("One thing that went well here this week:", praise.NOTES[key]))


async def _post(session: Session, team: Team, draft: _Draft, now: datetime) -> None:
    prompts.add(session, team.id, draft.key, now)
    await outbox.post(
        session,
        f"{prompts.CARD_KEY}{team.id}:{draft.key}",
        team.course_id,
        draft.card,
        now,
        worth_sending_for=_LOOK_EVERY,
        channel=team.channel,
        thread=draft.cause and draft.cause.thread,
        team_id=team.id,
        cause_id=draft.cause and draft.cause.id,
    )
