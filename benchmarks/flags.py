"""Counts how often the report finds planted problems, and how often it flags an ordinary team.

Usage: python -m benchmarks.flags CORPORA [test|tune] [SEEDS] [EXPORTS]

`planted.py` says how the courses are made: SEEDS of each shape. They go through the real classifier, counts, flags and
ranking, with no store between. EXPORTS further courses are written as Slack exports and given to `deskmate analyze`,
whose flags must be the same as those found with no store.

The baseline flags a team in which a member has under half of the top speaker's messages, the lowest share first.
"""

import json
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import timedelta
from functools import cache
from itertools import chain, cycle, groupby
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile
from zoneinfo import ZoneInfo

from adapters.events import MessagePosted, Person, Place
from benchmarks import planted
from benchmarks.planted import SHAPES, START, Material
from bot.answers import Question, Questions
from bot.cli.tables import print_rows
from bot.reports.figures import LABELS, MAX_ATTENTION, CourseFigures, FlagKind, Period
from bot.reports.language import Language
from bot.reports.sight import sight_of
from bot.reports.team import TeamCount, judged
from classifier.labels import Kind, Score
from classifier.model import Classifier
from classifier.questions import asks_for_directions, asks_something
from storage.activity import Asked, Said, Stay
from storage.tables import Team

Scores = Mapping[str, Sequence[Score]]
"""Each message's sentences, by its text."""
Verdict = tuple[list[list[str]], list[int]]
"""Each team's flags, and the teams to visit."""

_WEEK, _PLACE, _NOBODY = timedelta(weeks=1), Place("", "", ""), Person("", "")
_SYSTEMS = ("export", "live", "baseline")
_asks = cache(asks_something)


def scores_of(material: Material) -> Scores:
    dialogues = chain.from_iterable(material.dialogues.values())
    texts = sorted({text for dialogue in dialogues for _, text in dialogue}.union(*material.episodes))
    scored = zip(texts, Classifier().score_messages(texts), strict=True)
    return {text: [score for _, score in sentences] for text, sentences in scored}


def talk(team: planted.Team, scores: Scores) -> list[Said]:
    """What the store would give."""
    lines, questions, asked, answering = list(chain(*team.weeks)), Questions([]), {}, set()
    for index, (at, member, text) in enumerate(lines):
        for question in questions.answered_by(MessagePosted(_PLACE, "", _NOBODY, text, at), member):
            question.answered_at = question.answered_at or at
            answering.add(index)
        if _asks(text):
            asked[index] = Question(str(index), member, None, at, asks_for_directions(text))
            questions.add(asked[index])
    found = []
    for index, (at, member, text) in enumerate(lines):
        labels = [score.label for score in scores[text]]
        slights = sum(score.confident for score in scores[text] if score.kind not in (None, Kind.COMMAND))
        orders = sum(score.confident for score in scores[text] if score.kind is Kind.COMMAND and index not in answering)
        inclusive, neutral, exclusive = map(labels.count, LABELS)
        said = (member, at, len(text.split()), index in asked, asked[index].answered_at if index in asked else None)
        found.append(Said(*said, inclusive, neutral, exclusive, slights, orders))
    return found


def report(teams: Sequence[planted.Team], talks: Sequence[Sequence[Said]], *, live: bool) -> CourseFigures:
    """A running bot reports on Monday and hides the labels of pairs. An export ends with its last message."""
    start, last = min(each[0].sent_at for each in talks if each), max(each[-1].sent_at for each in talks if each)
    start, end = (START, teams[0].monday + _WEEK) if live else (start, last + timedelta(microseconds=1))
    weeks = [Period(end - (back + 1) * _WEEK, end - back * _WEEK) for back in range(-((start - end) // _WEEK))][::-1]
    counts = []
    for number, (team, said) in enumerate(zip(teams, talks, strict=True)):
        stays = [Stay(number, member, None, START - _WEEK, None, START - _WEEK) for member in range(team.size)]
        sights = [sight_of(week, stays, (), ()) for week in weeks]
        row = Team(id=number, name=str(number), channel="", registered_at=START)
        checksums = {weeks[-1]: _checksum(said, weeks[-1])} if live else None
        count = TeamCount(row, stays, weeks[-1], sights, ZoneInfo("UTC"), checksums)
        if team.problem is FlagKind.HELP_REQUESTED:
            count.help_requests = [Asked(team.monday + _WEEK / 2, 0)]
        for each in said:
            count.add(each)
        counts.append(count)
    return CourseFigures("Benchmark", weeks[-1].start, end, weeks, judged(counts, start))


def _checksum(said: Sequence[Said], week: Period) -> int:
    language = Language()
    for each in said:
        if week.start <= each.sent_at < week.end:
            language.add(each)
    return language.checksum


def verdict(figures: CourseFigures) -> Verdict:
    return [[flag.kind for flag in team.flags] for team in figures.teams], [team.id for team in figures.attention]


def baseline(teams: Sequence[planted.Team]) -> Verdict:
    """It names no kind, so it is credited with all of them."""
    ratios = []
    for team in teams:
        written = Counter(line.member for line in team.weeks[-1])
        ratios.append(min(written[member] for member in range(team.size)) / max(written.values(), default=1))
    flagged = sorted((index for index, ratio in enumerate(ratios) if ratio < 0.5), key=ratios.__getitem__)
    return [list(FlagKind) if ratio < 0.5 else [] for ratio in ratios], flagged[:MAX_ATTENTION]


def analyzed(teams: Sequence[planted.Team]) -> Verdict:
    with TemporaryDirectory() as folder:
        with ZipFile(export := Path(folder, "export.zip"), "w") as archive:
            for name, content in _slack_export(teams):
                archive.writestr(name, json.dumps(content))
        command = [str(Path(sys.executable).with_name("deskmate")), "analyze", str(export), "--out", folder]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        found = json.loads(Path(folder, "report.json").read_bytes())
    flags = [[flag["kind"] for flag in team["flags"]] for team in found["teams"]]
    return flags, [int(name.removeprefix("team-")) for name in found["attention"]]


def _slack_export(teams: Sequence[planted.Team]) -> Iterator[tuple[str, object]]:
    """A TA is listed in every channel, and says nothing."""
    users = [[f"U{number:03}X{member}" for member in range(team.size)] for number, team in enumerate(teams)]
    yield "users.json", [{"id": user, "name": user.lower()} for user in chain(*users, ["UTA"])]
    yield "channels.json", [{"id": f"C{n}", "name": f"team-{n}", "members": [*u, "UTA"]} for n, u in enumerate(users)]
    for number, team in enumerate(teams):
        for day, lines in groupby(chain(*team.weeks), key=lambda line: line.at.date()):
            messages = [
                {"type": "message", "user": users[number][member], "ts": f"{at.timestamp():.6f}"}
                | {"text": text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")}
                for at, member, text in lines
            ]
            yield f"team-{number}/{day}.json", messages


def outcomes(teams: Sequence[planted.Team], found: Verdict) -> Iterator[tuple[str, bool]]:
    """What each team counts toward, and whether it was a hit."""
    flags, attention = found
    for number, team in enumerate(teams):
        if team.problem is None:
            yield "false flags", bool(flags[number])
            yield from ((f"false: {kind}", kind in flags[number]) for kind in FlagKind)
        else:
            hit = number in attention and team.problem in flags[number]
            yield from ((name, hit) for name in {"found", team.problem, f"{team.problem} {team.way}".strip()})


def main(material: Material, scores: Scores, part: str, seeds: int, exports: int) -> None:
    hits: defaultdict[tuple[str, str, str], list[bool]] = defaultdict(list)

    def record(teams: Sequence[planted.Team], system: str, found: Verdict, *groups: str) -> None:
        for name, hit in outcomes(teams, found):
            if system == "baseline" and name.startswith("false: "):
                continue
            for group in groups:
                hits[group, system, name].append(hit)

    def share(group: str, system: str, name: str) -> str:
        each = hits[group, system, name]
        return f"{sum(each)}/{len(each)} ({sum(each) / len(each):.1%})" if each else "-"

    def show(groups: Sequence[str], systems: Sequence[str]) -> None:
        pairs = ((group, system) for group in groups for system in systems)
        shares = ("found", "false flags")
        print_rows([{"courses": g, "system": s} | {name: share(g, s, name) for name in shares} for g, s in pairs])

    for name, shape in SHAPES.items():
        for seed in range(seeds):
            teams = planted.course(material, shape, f"{part} {name} {seed}")
            talks = [talk(team, scores) for team in teams]
            for system in ("export", "live"):
                record(teams, system, verdict(report(teams, talks, live=system == "live")), name, "all")
            record(teams, "baseline", baseline(teams), name, "all")
    show([*SHAPES, "all"], _SYSTEMS)
    names = sorted({name for _, _, name in hits} - {"found", "false flags"})
    print_rows([{"kind": name} | {system: share("all", system, name) for system in _SYSTEMS} for name in names])

    for seed, shape in zip(range(exports), cycle(SHAPES.values()), strict=False):
        teams = planted.course(material, shape, f"{part} export {seed}", with_requests=False)
        record(teams, "analyze", found := analyzed(teams), "exports")
        record(teams, "baseline", baseline(teams), "exports")
        direct = verdict(report(teams, [talk(team, scores) for team in teams], live=False))
        print(f"Export {seed}: {'the same flags and order' if found == direct else 'DIFFERS from the direct count'}")
    if exports:
        show(["exports"], ["analyze", "baseline"])


if __name__ == "__main__":
    defaults = ["", "test", "20", "8"]
    corpora, part, seeds, exports = sys.argv[1:] + defaults[len(sys.argv) - 1 :]
    material = Material.read(Path(corpora), part)
    main(material, scores_of(material), part, int(seeds), int(exports))
