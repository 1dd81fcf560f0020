"""Counts how often the report finds planted problems, and how often it flags an ordinary team.

Usage: python -m benchmarks.flags CORPORA [test|tune] [SEEDS]

`planted.py` says how the courses are made. Their messages go through the real intake, store, classifier and report.
The baseline flags a team in which a member has under half of the top speaker's messages, the lowest share first.
"""

import asyncio
import sys
from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path

from adapters.events import MessagePosted, Person, Place
from benchmarks import planted
from benchmarks.planted import START, Material
from bot import scoring
from bot.cli.tables import print_rows
from bot.clock import ManualClock
from bot.intake import Intake, Post
from bot.offline import throwaway_store
from bot.reports import language
from bot.reports.figures import MAX_ATTENTION, CourseFigures, FlagKind
from bot.reports.gathering import gather, week_before
from bot.services import Services
from classifier.labels import Score
from classifier.model import Classifier
from storage import courses, students
from storage.store import Session
from storage.tables import Choice, Course, HelpRequest

# Weeks, and the range of teams' levels.
SHAPES = {
    "4 weeks, 30-500 messages a week": (4, (30, 500)),
    "3 weeks, 15-40 messages a week": (3, (15, 40)),
    "1 week, 30-500 messages": (1, (30, 500)),
}
FIRST_SEED = {"tune": 0, "test": 1000}


class Remembering(Classifier):
    """A sentence's score does not depend on its batch, so each is scored once for all seeds."""

    def __init__(self) -> None:
        super().__init__()
        self._known: dict[str, Score] = {}

    def score(self, sentences: Sequence[str]) -> list[Score]:
        if new := sorted(set(sentences) - self._known.keys()):
            self._known.update(zip(new, super().score(new), strict=True))
        return [self._known[sentence] for sentence in sentences]


async def reports_on(teams: Sequence[planted.Team], classifier: Classifier) -> dict[str, CourseFigures]:
    """By an export's rules, and by a running bot's, which hide the labels of pairs."""
    end = START + timedelta(weeks=len(teams[0].weeks))
    async with throwaway_store() as store:
        services = Services(store, ManualClock(end), classifier, replays=True)
        async with store.write() as session:
            course = await courses.ensure(session, "export", "", "Benchmark")
            for number, team in enumerate(teams):
                await _store(session, Intake(services), course, f"team-{number}", team)
        while await scoring.due(services):
            await scoring.score_batch(services, 0)
        week = week_before(course, end)
        await language.rate(services, course.id, week, week.end)
        async with store.read() as session:
            last = max(line.at for team in teams for line in team.weeks[-1]) + timedelta(microseconds=1)
            return {
                "export": await gather(session, course, START, last, from_export=True),
                "live": await gather(session, course, week.start, week.end),
            }


async def _store(session: Session, intake: Intake, course: Course, name: str, team: planted.Team) -> None:
    row = await courses.add_team(session, course.id, name, name, START)
    people = [Person(f"{name}-{member}", f"Student {'ABCDEF'[member]}") for member in range(team.size)]
    ids = [
        (await students.opt_in(session, course.id, each.id, each.name, Choice.WITHOUT_TIPS, START)).student_id
        for each in people
    ]
    await students.join_team(session, row.id, ids, START)
    place, lines = Place("export", "", name), [line for week in team.weeks for line in week]
    posts = [
        Post(MessagePosted(place, str(index), people[line.member], line.text, line.at), ids[line.member], True)
        for index, line in enumerate(lines)
    ]
    await intake.record(session, row, posts)
    if team.problem is FlagKind.HELP_REQUESTED:
        at = START + timedelta(weeks=len(team.weeks), days=-3)
        session.add(HelpRequest(student_id=ids[0], team_id=row.id, written_at=at, sent_at=at))


def outcomes(teams: Sequence[planted.Team], figures: CourseFigures) -> Counter[str]:
    found: Counter[str] = Counter()
    for team, shown in zip(teams, figures.teams, strict=True):
        right = shown in figures.attention and team.problem in [flag.kind for flag in shown.flags]
        found += _outcome(team, right, bool(shown.flags))
    return found


def baseline(teams: Sequence[planted.Team]) -> Counter[str]:
    """It names no kind, so any planted team in its top five counts as found."""
    ratios = []
    for team in teams:
        written = Counter(line.member for line in team.weeks[-1])
        ratios.append(min(written[member] for member in range(team.size)) / max(written.values(), default=1))
    flagged = sorted((index for index, ratio in enumerate(ratios) if ratio < 0.5), key=ratios.__getitem__)
    each = (_outcome(team, index in flagged[:MAX_ATTENTION], index in flagged) for index, team in enumerate(teams))
    return sum(each, Counter())


def _outcome(team: planted.Team, found: bool, flagged: bool) -> Counter[str]:
    if team.problem is None:
        return Counter({"ordinary": 1, "ordinary hit": flagged})
    return Counter({"planted": 1, "planted hit": found, team.problem: 1, f"{team.problem} hit": found})


def _of(totals: Counter[str], name: str) -> str:
    hits, count = totals[f"{name} hit"], totals[name]
    return f"{hits}/{count} ({hits / count:.1%})" if count else "-"


def main(corpora: Path, part: str, seeds: int) -> None:
    material, classifier = Material.read(corpora, part), Remembering()
    totals: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for index, (shape, (weeks, levels)) in enumerate(SHAPES.items()):
        for seed in range(seeds):
            teams = planted.course(material, FIRST_SEED[part] + index * 100_000 + seed, weeks, levels)
            found = {rules: outcomes(teams, each) for rules, each in asyncio.run(reports_on(teams, classifier)).items()}
            for system, counts in (found | {"baseline": baseline(teams)}).items():
                totals[shape, system] += counts
                totals["all", system] += counts
    rows = [
        {"courses": shape, "system": system, "found": _of(counts, "planted"), "false flags": _of(counts, "ordinary")}
        for (shape, system), counts in sorted(totals.items())
    ]
    print_rows(rows)
    print()
    systems = ("export", "live", "baseline")
    print_rows([{"planted": kind} | {each: _of(totals["all", each], kind) for each in systems} for kind in FlagKind])


if __name__ == "__main__":
    corpora, part, seeds = [*sys.argv[1:], None, None][:3]
    main(Path(corpora), part or "test", int(seeds or 30))
