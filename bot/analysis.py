"""`deskmate analyze`: exports go through the same intake, scoring and nudge policy, and nobody is messaged."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

from adapters.events import Person
from adapters.files.slack_export import Channel, SlackExport, open_export
from bot import scoring
from bot.clock import system_clock
from bot.errors import Refusal
from bot.intake import Intake, Post
from bot.offline import throwaway_store
from bot.reports.figures import CourseFigures
from bot.reports.gathering import gather
from bot.services import Services
from classifier.model import Classifier
from storage import courses, reports, students
from storage.store import Session
from storage.tables import Choice, Course, Team

_ALWAYS = datetime(1970, 1, 1, tzinfo=UTC)
_POSTS_AT_ONCE = 2000


async def analyze(paths: Sequence[Path], classifier: Classifier, progress: Callable[[int, int], None]) -> CourseFigures:
    """`progress` is told how many messages have been scored, and how many have been read."""
    async with throwaway_store() as store:
        services = Services(store, system_clock, classifier, replays=True)
        async with store.write() as session:
            course = await courses.ensure(session, "export", "", ", ".join(path.resolve().stem for path in paths))
            loader = _Loader(session, Intake(services), course, progress)
            for path in paths:
                with open_export(path) as export:
                    for channel in export.channels:
                        await loader.load(export, channel)
                    loader.skipped += export.skipped
            span = await reports.time_span(session, course.id)
        if span is None:
            raise Refusal("The export holds no messages written by people. Export other channels or dates.")

        scored = 0
        while await scoring.due(services):
            await scoring.score_batch(services, 0)
            scored = min(scored + scoring.BATCH_SIZE, loader.stored)
            progress(scored, loader.stored)
        async with store.read() as session:
            figures = await gather(session, course, span[0], span[1] + timedelta(microseconds=1), from_export=True)
        return replace(figures, skipped=+loader.skipped)


class _Loader:
    def __init__(self, session: Session, intake: Intake, course: Course, progress: Callable[[int, int], None]) -> None:
        self._session, self._intake, self._course, self._progress = session, intake, course, progress
        self._teams: dict[str, Team] = {}
        self._students: dict[str, int] = {}
        self.stored = 0
        self.skipped: Counter[str] = Counter()

    async def load(self, export: SlackExport, channel: Channel) -> None:
        team = await self._team(channel)
        members = {await self._student(person) for person in channel.members}
        for day in export.read(channel):
            posts = [Post(message, await self._student(message.author), recorded=True) for message in day]
            members.update(self._students[message.author.id] for message in day)
            for start in range(0, len(posts), _POSTS_AT_ONCE):
                batch = posts[start : start + _POSTS_AT_ONCE]
                stored = await self._intake.record(self._session, team, batch)
                self.skipped["duplicate"] += len(batch) - stored
                self.stored += stored
            self._progress(0, self.stored)
        await students.join_team(self._session, team.id, members, _ALWAYS)

    async def _team(self, channel: Channel) -> Team:
        # A folder exported without the list of channels has only its name to go by.
        for known_id, team in self._teams.items():
            if team.name == channel.name and channel.name in (channel.id, known_id):
                return team
        if channel.id not in self._teams:
            taken = any(team.name == channel.name for team in self._teams.values())
            name = f"{channel.name} ({channel.id})" if taken else channel.name
            self._teams[channel.id] = await courses.add_team(self._session, self._course.id, channel.id, name, _ALWAYS)
        return self._teams[channel.id]

    async def _student(self, person: Person) -> int:
        if person.id not in self._students:
            enrolment = await students.opt_in(
                self._session, self._course.id, person.id, person.name, Choice.WITH_TIPS, _ALWAYS
            )
            self._students[person.id] = enrolment.student_id
        return self._students[person.id]
