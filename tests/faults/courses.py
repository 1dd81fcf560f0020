"""The trial's courses: made on the platforms, and put straight into the database."""

from dataclasses import dataclass

from bot.clock import system_clock
from storage import courses, students
from storage.tables import Choice

TEAMS, TEAM_SIZE = 6, 4


@dataclass(frozen=True, eq=False)
class Course:
    site: object
    id: int
    ta: str
    report_channel: str
    teams: dict
    """Each channel's students."""


async def found(session, site, name):
    now, ta = system_clock(), site.add_user(f"{name} TA")
    space = site.add_space(name, ta)
    course = await courses.ensure(session, site.name, space, name)
    course.report_channel = site.add_channel(space, "staff", only_for=[ta])
    # A limit on nudges would hide a second nudge for one sentence.
    course.hours_between_nudges, course.nudges_per_week = 0, 10_000
    course.raises_questions = course.weekly_note = False
    await courses.add_staff(session, course.id, ta, "TA")
    teams = {}
    for number in range(TEAMS):
        channel = site.add_channel(space, f"team-{number}")
        team = await courses.add_team(session, course.id, channel, f"Team {number}", now)
        names = [f"Student{number}{seat}" for seat in range(TEAM_SIZE)]
        teams[channel] = list(map(site.add_user, names))
        for user, called in zip(teams[channel], names, strict=True):
            student = await students.opt_in(session, course.id, user, called, Choice.WITH_TIPS, now)
            await students.join_team(session, team.id, [student.student_id], now)
    return Course(site, course.id, ta, course.report_channel, teams)
