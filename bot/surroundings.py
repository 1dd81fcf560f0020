"""What the database says of some messages' channels and writers, read in a few queries for all of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from adapters.events import MessagePosted, Place
from storage import courses, pairings, students
from storage.store import Session
from storage.students import Enrolment
from storage.tables import Course, Gap, Team


@dataclass
class Surroundings:
    """It holds while nothing but these messages is written, so for part of one transaction."""

    _session: Session
    _teams: dict[tuple[str, str | None, str | None], tuple[Team, Course]]
    _pauses: Sequence[Gap]
    _staff: set[tuple[int, str]]
    _students: dict[tuple[int, str], Enrolment]
    _memberships: set[tuple[int, int]]
    _pairing_threads: set[tuple[str, str | None]]

    @classmethod
    async def of(cls, session: Session, talk: Sequence[MessagePosted]) -> "Surroundings":
        places = {(each.place.platform, each.place.space, each.place.channel) for each in talk if not each.place.direct}
        teams = await courses.teams_at(session, places)
        if not teams:
            return cls(session, {}, (), set(), {}, set(), set())
        users, course_ids = {each.author.id for each in talk}, {course.id for _, course in teams}
        enrolments, memberships = await students.with_memberships(session, users)
        threaded = {each.place.channel for each in talk if each.place.thread}
        return cls(
            session,
            {(course.platform, course.space, team.channel): (team, course) for team, course in teams},
            await courses.pauses(session, course_ids, min(each.sent_at for each in talk)),
            await courses.staff_among(session, course_ids, users),
            {(each.course_id, each.user): each for each in enrolments},
            memberships,
            await pairings.open_threads(session, threaded)
            | {_thread_of(each) for each in talk if each.mentions_bot},  # a mention may open one
        )

    def team_at(self, place: Place) -> tuple[Team, Course] | None:
        return self._teams.get((place.platform, place.space, place.channel))

    def during_pause(self, course: Course, message: MessagePosted) -> bool:
        return during_pause(course, self._pauses, message)

    def is_staff(self, course: Course, message: MessagePosted) -> bool:
        return (course.id, message.author.id) in self._staff

    def may_be_in_pairing(self, message: MessagePosted) -> bool:
        return _thread_of(message) in self._pairing_threads

    async def member(self, team: Team, message: MessagePosted, now: datetime) -> Enrolment:
        """Whoever writes in a team's channel is its member, unless a roster says where they belong."""
        key = team.course_id, message.author.id
        student = self._students[key] = self._students.get(key) or await students.enrol(self._session, *key)
        if not student.on_roster and (team.id, student.student_id) not in self._memberships:
            await students.join_team(self._session, team.id, [student.student_id], min(now, message.sent_at))
            self._memberships.add((team.id, student.student_id))
            # Under the notice mode, joining starts the record of all who have not answered.
            self._students = {who: each for who, each in self._students.items() if each.consent}
            student = self._students[key] = self._students.get(key) or await students.enrol(self._session, *key)
        return student

    async def rename(self, student: Enrolment, name: str) -> None:
        await students.rename(self._session, student.student_id, name)
        self._students[student.course_id, student.user] = replace(student, name=name)


def during_pause(course: Course, pauses: Sequence[Gap], message: MessagePosted) -> bool:
    """A message from before a pause is still stored when it is read late, and one from within it never is."""
    at = message.sent_at
    return (course.paused and not message.backfilled) or any(
        pause.course_id == course.id and pause.starts_at <= at and (pause.ends_at is None or at < pause.ends_at)
        for pause in pauses
    )


def _thread_of(message: MessagePosted) -> tuple[str, str]:
    return message.place.channel, message.place.thread or message.id
