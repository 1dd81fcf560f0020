"""A course for tests of reports, whose weeks of talk go straight to the real intake and classifier."""

import json
from datetime import UTC, datetime, timedelta
from itertools import chain, count, zip_longest

from adapters.events import MessagePosted, Person
from bot.clock import ManualClock
from bot.intake import Intake, Post
from bot.offline import OfflineCourse
from storage import courses, students
from storage.tables import Choice
from tests.support.lines import NEUTRAL

MONDAY = datetime(2027, 3, 1, 9, tzinfo=UTC)
ADMIN = Person("admin", "Admin")


class Delivered:
    def __init__(self, digest, attached):
        self.text, self.buttons = digest.plain_text, {button.label: button for button in digest.buttons}
        self.files = {file.name: file.content for file in attached.files}
        self.page, self.json = self.files["report.html"].decode(), json.loads(self.files["report.json"])
        self.teams = {team["name"]: team for team in self.json["teams"]}
        self.flags = {
            name: [flag["kind"] for flag in team["flags"]] for name, team in self.teams.items() if team["flags"]
        }
        self.everything = self.text + "".join(each.decode() for name, each in self.files.items() if "report" in name)

    def week(self, team, index=-1):
        return self.teams[team]["weeks"][index]


class Term:
    def __init__(self, store, tools):
        self.store, self.clock, self.sent = store, ManualClock(MONDAY), []
        self.offline = OfflineCourse("Intro", store, self.clock, tools, lambda *sent: self.sent.append(sent))
        self.services = self.offline.bot.services
        self.teams, self.students, self._ids = {}, {}, count()

    async def ask(self, action, person=ADMIN, **details):
        return await self.offline.ask(person, self.offline.channel("staff"), action, is_admin=True, **details)

    async def schedule(self, zone="UTC", day="Monday", hour="09:00"):
        return await self.ask("save-reports", fields={"zone": zone, "day": day, "hour": hour})

    async def configure(self, **settings):
        async with self.store.write() as session:
            course = await courses.get(session, 1)
            for name, value in settings.items():
                setattr(course, name, value)

    async def add_team(self, name, taking_part, unanswered=(), declined=()):
        now = self.clock()
        async with self.store.write() as session:
            self.teams[name] = team = await courses.add_team(session, 1, name, name, now)
            for each in taking_part:
                await students.opt_in(session, 1, each, each, Choice.WITHOUT_TIPS, now)
            for each in declined:
                await students.opt_out(session, 1, each, now)
            for each in (*taking_part, *unanswered, *declined):
                self.students[each] = await students.enrol(session, 1, each)
                await students.join_team(session, team.id, [self.students[each].student_id], now)

    async def say(self, team, *lines, apart=timedelta(minutes=1)):
        """Each line is a name and a text."""
        posts = []
        for name, text in lines:
            self.clock.now += apart
            student, place = self.students[name], self.offline.channel(team)
            message = MessagePosted(place, str(next(self._ids)), Person(name, name), text, self.clock())
            posts.append(Post(message, student.student_id, student.takes_part))
        async with self.store.write() as session:
            await Intake(self.services).record(session, self.teams[team], posts)

    async def chat(self, team, text=NEUTRAL, **messages):
        """So many messages by each, taking turns."""
        turns = zip_longest(*([name] * number for name, number in messages.items()))
        await self.say(team, *((name, text) for name in chain(*turns) if name))

    async def wait(self, **duration):
        self.clock.now += timedelta(**duration)
        await self.offline.bot.runner.drain()

    def cards(self, channel="staff"):
        return [card for place, card in self.sent if place.channel == channel]

    def latest(self, channel="staff"):
        return Delivered(*self.cards(channel)[-2:])

    async def next_report(self):
        async with self.store.read() as session:
            self.clock.now = (await courses.get(session, 1)).next_report_at
        await self.wait()
        return self.latest()

    async def report_now(self):
        await self.wait(minutes=1)
        await self.ask("report")
        return self.latest()

    async def press(self, button):
        return await self.ask(button.action, argument=button.argument)
