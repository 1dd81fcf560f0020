"""Makes up a course from real group chat, and plants problems in four of its teams.

The words, and who spoke how much, are DeliData's. Everything else is invented:

- A team has 2 to 6 members. Each week it holds sessions, each a whole dialogue, until it reaches that week's target:
  the team's own level, times a factor drawn anew (log-normal, sigma 0.3). The first session has the whole team, or five
  of six, and one member may miss any other. The most talkative speaker always becomes the same member, and so on
  down, so that unevenness adds up over a week and does not average out.
- A session starts on a random day between 08:00 and 20:00, and its messages are 5 to 120 seconds apart.
- Each problem is planted in the last week, at a strength drawn from the range in `_PLANT`'s functions.
"""

import json
import math
import random
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

from bot.reports.figures import FlagKind
from classifier.training import public

START = datetime(2027, 1, 11, tzinfo=UTC)
TEAMS, PLANTED = 40, 4
_SIZES = (2, 3, 3, 4, 4, 4, 5, 5, 6)
_DAY, _WEEK = timedelta(days=1), timedelta(days=7)

Dialogue = list[tuple[int, str]]
"""Each message's speaker, from 0 for the most talkative, and its text."""


@dataclass(frozen=True)
class Line:
    at: datetime
    member: int
    text: str


@dataclass
class Team:
    size: int
    weeks: list[list[Line]] = field(default_factory=list)
    problem: FlagKind | None = None


@dataclass(frozen=True)
class Material:
    dialogues: dict[int, list[Dialogue]]
    """By their number of speakers."""
    questions: list[str]
    episodes: list[list[str]]
    """Model-written runs of exclusive messages."""

    @classmethod
    def read(cls, corpora: Path, part: str) -> "Material":
        """The test part is the classifier's too, so it has learnt nothing from it."""
        talks = defaultdict(list)
        for turn in public.read_turns(corpora, "delidata"):
            if (turn.part == "test") == (part == "test"):
                talks[turn.dialogue].append(turn)
        dialogues = defaultdict(list)
        for turns in talks.values():
            ranked = [speaker for speaker, _ in Counter(turn.speaker for turn in turns).most_common()]
            dialogues[len(ranked)].append([(ranked.index(turn.speaker), turn.text) for turn in turns])
        texts = [turn.text for turns in talks.values() for turn in turns]
        lines = (public.LABELS.with_name("episodes") / f"{part}.jsonl").read_text(encoding="utf-8").splitlines()
        return cls(
            dialogues,
            [text for text in texts if text.endswith("?") and len(text.split()) > 3],
            [json.loads(line)["messages"] for line in lines],
        )


def course(material: Material, seed: int, weeks: int, levels: tuple[int, int]) -> list[Team]:
    """A team's level, in messages a week, is log-uniform between the given two."""
    chance = random.Random(seed)
    teams = [Team(chance.choice(_SIZES)) for _ in range(TEAMS)]
    for team in teams:
        level = math.exp(chance.uniform(*map(math.log, levels)))
        for week in range(weeks):
            target = level * chance.lognormvariate(0, 0.3)
            team.weeks.append(_week(material, chance, team.size, START + week * _WEEK, target))
    kinds = [kind for kind in FlagKind if weeks > 1 or kind is not FlagKind.GONE_QUIET]
    for team, kind in zip(chance.sample(teams, PLANTED), chance.sample(kinds, PLANTED), strict=True):
        team.problem = kind
        if plant := _PLANT.get(kind):
            team.weeks[-1] = sorted(plant(team, material, chance), key=lambda line: line.at)
    return teams


def _week(material: Material, chance: random.Random, size: int, monday: datetime, target: float) -> list[Line]:
    lines: list[Line] = []
    while len(lines) < target:
        present = min(size - (bool(lines) and size > 2 and chance.random() < 0.3), 5)
        # Of six, the one who misses the first session comes to the second.
        absent = {line.member for line in lines} ^ set(range(size)) if lines else set()
        members = sorted(sorted(chance.sample(range(size), size), key=lambda each: each not in absent)[:present])
        at = monday + chance.randrange(7) * _DAY + timedelta(hours=chance.uniform(8, 20))
        for speaker, text in chance.choice(material.dialogues[present]):
            at += timedelta(seconds=chance.uniform(5, 120))
            lines.append(Line(at, members[speaker], text))
        if len({line.member for line in lines}) < size:
            target = max(target, len(lines) + 1)
    return sorted(lines, key=lambda line: line.at)


def _silent(team: Team, _: Material, chance: random.Random) -> list[Line]:
    """One member's messages go: all of them in half of the cases, else all but one or two."""
    member, kept = chance.randrange(team.size), chance.choice((0, 0, 1, 2))
    theirs = [line for line in team.weeks[-1] if line.member == member]
    others = [line for line in team.weeks[-1] if line.member != member]
    # Two messages of twenty are an ordinary share.
    return others + theirs[: min(kept, len(others) // 40)]


def _lopsided(team: Team, _: Material, chance: random.Random) -> list[Line]:
    """One member takes over others' messages until they have 70% to 90% of them, or 85% to 95% in a pair."""
    lines, top = list(team.weeks[-1]), chance.randrange(team.size)
    wanted = round(len(lines) * (chance.uniform(0.85, 0.95) if team.size == 2 else chance.uniform(0.7, 0.9)))
    others = [index for index, line in enumerate(lines) if line.member != top]
    for index in chance.sample(others, max(wanted - (len(lines) - len(others)), 0)):
        lines[index] = replace(lines[index], member=top)
    return lines


def _unanswered(team: Team, material: Material, chance: random.Random) -> list[Line]:
    """The week's talk is moved to its first three days, and one member then asks 3 to 8 questions alone."""
    monday, asker = START + (len(team.weeks) - 1) * _WEEK, chance.randrange(team.size)
    talk = [replace(line, at=monday + _DAY / 3 + (line.at - monday) / 3) for line in team.weeks[-1]]
    asked = chance.sample(material.questions, chance.randint(3, 8))
    return talk + [Line(monday + chance.uniform(3, 5.5) * _DAY, asker, text) for text in asked]


def _exclusive(team: Team, material: Material, chance: random.Random) -> list[Line]:
    """One member says 1 to 3 episodes, of three to five messages each, with the team's talk going on between."""
    lines, speaker = team.weeks[-1], chance.randrange(team.size)
    added = []
    for episode in chance.sample(material.episodes, chance.randint(1, 3)):
        first = chance.randrange(len(lines) - len(episode))
        after = lines[first : first + len(episode)]
        added += [
            Line(line.at + timedelta(seconds=2), speaker, text) for line, text in zip(after, episode, strict=True)
        ]
    return lines + added


def _quiet(team: Team, _: Material, chance: random.Random) -> list[Line]:
    """The team stops at once in a third of the cases, else after up to a fifth of its usual messages."""
    usual = sum(map(len, team.weeks[:-1])) / (len(team.weeks) - 1)
    return team.weeks[-1][: round(usual * max(chance.uniform(-0.1, 0.2), 0))]


# A request for help is a row of its own, and changes no message.
_PLANT: dict[FlagKind, Callable[[Team, Material, random.Random], Sequence[Line]]] = {
    FlagKind.SILENT_MEMBER: _silent,
    FlagKind.LOPSIDED: _lopsided,
    FlagKind.UNANSWERED: _unanswered,
    FlagKind.EXCLUSIVE_LANGUAGE: _exclusive,
    FlagKind.GONE_QUIET: _quiet,
}
