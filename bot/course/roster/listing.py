"""Where a course's roster stands: who has no account yet, and what is still to be done."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from bot.words import counted, listed
from storage import courses, roster_chores, rosters
from storage.store import Session
from storage.tables import Team
from storage.tables.rosters import Chore

REPORTS_NEXT = "Next, run /deskmate reports in a channel that only staff can read."
_PROBLEMS_SHOWN, _TEAMS_SHOWN = 3, 5


@dataclass(frozen=True)
class Waiting:
    """A student with no linked account."""

    name: str = field(repr=False)
    email: str = field(repr=False)
    team: str
    code: str = field(repr=False)
    login: str = field(repr=False)

    def __str__(self) -> str:
        contact = self.email or self.login
        return f"{self.name}{f' ({contact})' if contact not in ('', self.name) else ''}: {self.team or 'no team'}"


@dataclass(frozen=True)
class Status:
    students: int
    unlinked: int
    teams: int
    channels_owed: int
    access_owed: int
    problems: list[str]
    """Each with its remedy. None names a student."""

    @property
    def lines(self) -> list[str]:
        owed = [
            *([f"{counted(self.channels_owed, 'channel')} to make"] if self.channels_owed else []),
            *([f"{counted(self.access_owed, 'change')} to who can read a channel"] if self.access_owed else []),
        ]
        return [
            f"{counted(self.students, 'student')} on the roster, and {counted(self.teams, 'team')}. "
            f"Linked to an account: {self.students - self.unlinked:,}. Not yet: {self.unlinked:,}.",
            *([f"Still to do: {listed(owed)}."] if owed else []),
            *self.problems,
        ]


async def waiting(session: Session, course_id: int) -> list[Waiting]:
    teams = {team.id: team.name for team in await courses.teams(session, course_id)}
    found = [
        Waiting(each.name, each.email, " and ".join(teams[team_id] for team_id in each.team_ids), each.code, each.login)
        for each in await rosters.unlinked(session, course_id)
    ]
    return sorted(found, key=lambda each: (each.name.casefold(), each.email, each.team))


async def status(session: Session, course_id: int) -> Status:
    students = [each for each in await rosters.listed(session, course_id) if not each.key.dropped]
    owed = await roster_chores.owed(session, course_id)
    problems = _problems(owed)
    watch = await roster_chores.find_watch(session, course_id)
    if watch and watch.emails_problem:
        problems.append(f"I could not link by e-mail: {watch.emails_problem}")
    channels = sum(chore.user is None for chore, _ in owed)
    return Status(
        students=len(students),
        unlinked=sum(each.user is None for each in students),
        teams=len(await courses.teams(session, course_id)),
        channels_owed=channels,
        access_owed=len(owed) - channels,
        problems=problems,
    )


def _problems(owed: Sequence[tuple[Chore, Team]]) -> list[str]:
    """Refusals that differ only in the channel that they name are told once."""
    by_cause: dict[str, dict[str, str]] = {}
    for chore, team in owed:
        if chore.problem:
            by_cause.setdefault(re.sub(r"#\S+", "", chore.problem), {})[team.name] = chore.problem
    problems = []
    for by_team in list(by_cause.values())[:_PROBLEMS_SHOWN]:
        first, *others = dict.fromkeys(by_team.values())
        problems.append(f"Stuck at {some_of(list(by_team), _TEAMS_SHOWN)}. {'For example: ' if others else ''}{first}")
    unshown = len(by_cause) - len(problems)
    return problems + (
        [f"There {'is' if unshown == 1 else 'are'} {counted(unshown, 'more cause')}."] if unshown else []
    )


def some_of(names: list[str], shown: int) -> str:
    return listed(names if len(names) <= shown + 1 else [*names[:shown], f"{len(names) - shown:,} others"])
