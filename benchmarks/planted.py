"""Makes up a course from real group chat, and plants problems in four of its teams.

The words, and who spoke how much, are DeliData's. Everything else is invented:

- Each week a team holds sessions, each a whole dialogue, until every member has been in one and the week's target is
  reached: the team's own level, times a factor drawn anew (log-normal, sigma 0.3). A session has up to five members,
  and one may miss any but the first. The most talkative speaker always becomes the same member, and so on down, so
  that unevenness adds up over a week and does not average out.
- A session starts on a random day between 08:00 and 20:00, and its messages are 5 to 120 seconds apart. In a scattered
  course, the week's messages keep their order and get random times from Monday to Friday, 08:00 to 22:00.
- Each problem is planted in one of the ways in `WAYS`, at a strength drawn from that way's range.
"""

import json
import math
import random
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from bot.reports.figures import FlagKind
from classifier.training import public

START = datetime(2027, 1, 11, tzinfo=UTC)
TEAMS, PLANTED = 40, 4
_HOUR, _DAY, _WEEK = timedelta(hours=1), timedelta(days=1), timedelta(days=7)

Dialogue = list[tuple[int, str]]
"""Each message's speaker, from 0 for the most talkative, and its text."""


class Line(NamedTuple):
    at: datetime
    member: int
    text: str


@dataclass(frozen=True)
class Shape:
    weeks: int
    levels: tuple[int, int]
    """A team's level, in messages a week, is log-uniform between these."""
    sizes: tuple[int, ...] = (2, 3, 3, 4, 4, 4, 5, 5)
    scattered: bool = False


SHAPES = {
    "one dialogue a week": Shape(4, (1, 1)),
    "scattered over the week": Shape(3, (15, 60), scattered=True),
    "a single week": Shape(1, (20, 200)),
    "busy": Shape(3, (60, 400)),
    "teams of 6 to 8": Shape(3, (60, 200), (6, 7, 8)),
}


@dataclass
class Team:
    size: int
    weeks: list[list[Line]] = field(default_factory=list)
    problem: FlagKind | None = None
    way: str = ""

    @property
    def monday(self) -> datetime:
        """Of the last week."""
        return START + (len(self.weeks) - 1) * _WEEK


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


def course(material: Material, shape: Shape, seed: str, *, with_requests: bool = True) -> list[Team]:
    """An export cannot hold a request for help."""
    chance = random.Random(seed)
    teams = [Team(chance.choice(shape.sizes)) for _ in range(TEAMS)]
    for team in teams:
        level = math.exp(chance.uniform(*map(math.log, shape.levels)))
        for week in range(shape.weeks):
            monday = START + week * _WEEK
            lines = _sessions(material, chance, team.size, monday, level * chance.lognormvariate(0, 0.3))
            team.weeks.append(_scattered(lines, chance, monday) if shape.scattered else lines)
    possible = {FlagKind.GONE_QUIET: shape.weeks > 1, FlagKind.HELP_REQUESTED: with_requests}
    kinds = [kind for kind in FlagKind if possible.get(kind, True)]
    for team, kind in zip(chance.sample(teams, PLANTED), chance.sample(kinds, PLANTED), strict=True):
        team.problem = kind
        if kind in WAYS:
            team.way, plant = chance.choice(list(WAYS[kind].items()))
            team.weeks[-1] = sorted(plant(team, material, chance))
    return teams


def _sessions(material: Material, chance: random.Random, size: int, monday: datetime, target: float) -> list[Line]:
    lines: list[Line] = []
    unheard = set(range(size))
    while unheard or len(lines) < target:
        present = min(size - (bool(lines) and size > 2 and chance.random() < 0.3), 5)
        members = sorted(sorted(chance.sample(range(size), size), key=lambda each: each not in unheard)[:present])
        unheard -= set(members)
        at = monday + chance.randrange(7) * _DAY + chance.uniform(8, 20) * _HOUR
        for speaker, text in chance.choice(material.dialogues[present]):
            at += timedelta(seconds=chance.uniform(5, 120))
            lines.append(Line(at, members[speaker], text))
    return sorted(lines)


def _scattered(lines: list[Line], chance: random.Random, monday: datetime) -> list[Line]:
    times = sorted(monday + chance.randrange(5) * _DAY + chance.uniform(8, 22) * _HOUR for _ in lines)
    return [line._replace(at=at) for line, at in zip(lines, times, strict=True)]


def _stops_writing(team: Team, _: Material, chance: random.Random) -> list[Line]:
    """All of a member's messages go, but for up to one in forty of the team's."""
    member = chance.randrange(team.size)
    theirs = [line for line in team.weeks[-1] if line.member == member]
    others = [line for line in team.weeks[-1] if line.member != member]
    return others + theirs[: min(chance.choice((0, 0, 1, 2)), len(others) // 40)]


def _others_say_it(team: Team, _: Material, chance: random.Random) -> list[Line]:
    member, *others = chance.sample(range(team.size), team.size)
    return [line._replace(member=chance.choice(others)) if line.member == member else line for line in team.weeks[-1]]


def _never_writes(team: Team, *_: object) -> list[Line]:
    team.size += 1
    return team.weeks[-1]


def _top_share(team: Team, chance: random.Random) -> float:
    return chance.uniform(0.85, 0.95) if team.size == 2 else chance.uniform(0.7, 0.9)


def _takes_over(team: Team, _: Material, chance: random.Random) -> list[Line]:
    lines, top = list(team.weeks[-1]), chance.randrange(team.size)
    others = [index for index, line in enumerate(lines) if line.member != top]
    too_many = len(others) - round(len(lines) * (1 - _top_share(team, chance)))
    for index in chance.sample(others, max(too_many, 0)):
        lines[index] = lines[index]._replace(member=top)
    return lines


def _floods(team: Team, material: Material, chance: random.Random) -> list[Line]:
    lines, top = team.weeks[-1], chance.randrange(team.size)
    more = round(sum(line.member != top for line in lines) / (1 - _top_share(team, chance))) - len(lines)
    texts = (chance.choice(chance.choice(material.dialogues[3]))[1] for _ in range(more))
    return lines + [Line(chance.choice(lines).at - timedelta(seconds=chance.uniform(1, 5)), top, t) for t in texts]


def _asking(first_day: float, last_day: float, *, alone: bool) -> "Way":
    def plant(team: Team, material: Material, chance: random.Random) -> list[Line]:
        """The week's talk is moved to its first two days, and 3 to 8 questions follow it."""
        monday, asker = team.monday, chance.randrange(team.size)
        talk = [line._replace(at=monday + 8 * _HOUR + (line.at - monday) / 5) for line in team.weeks[-1]]
        for text in chance.sample(material.questions, chance.randint(3, 8)):
            at = monday + chance.uniform(first_day, last_day) * _DAY
            talk.append(Line(at, asker if alone else chance.randrange(team.size), text))
        return talk

    return plant


def _episodes(team: Team, material: Material, chance: random.Random) -> list[Line]:
    """One member says 1 to 3 episodes, of three to five messages each, with the team's talk going on between."""
    lines, speaker = list(team.weeks[-1]), chance.randrange(team.size)
    for episode in chance.sample(material.episodes, chance.randint(1, 3)):
        after = team.weeks[-1][chance.randrange(max(len(team.weeks[-1]) - len(episode), 1)) :]
        lines += [Line(line.at + timedelta(seconds=2), speaker, t) for line, t in zip(after, episode, strict=False)]
    return lines


def _remarks(team: Team, material: Material, chance: random.Random) -> list[Line]:
    """5 to 12 single messages of the episodes, by anybody, at any point."""
    lines, texts = team.weeks[-1], [text for episode in material.episodes for text in episode]
    return lines + [
        Line(chance.choice(lines).at + timedelta(seconds=chance.uniform(1, 4)), chance.randrange(team.size), text)
        for text in chance.sample(texts, chance.randint(5, 12))
    ]


def _dwindles(team: Team, _: Material, chance: random.Random) -> list[Line]:
    usual = sum(map(len, team.weeks[:-1])) / (len(team.weeks) - 1)
    return team.weeks[-1][: round(usual * chance.uniform(0.03, 0.2))]


def _stops(team: Team, _: Material, chance: random.Random) -> list[Line]:
    """In half of the cases, a week earlier."""
    if chance.random() < 0.5:
        team.weeks[-2] = []
    return []


Way = Callable[[Team, Material, random.Random], list[Line]]
# A request for help is a row of its own, and changes no message.
WAYS: dict[FlagKind, dict[str, Way]] = {
    FlagKind.SILENT_MEMBER: {"stops": _stops_writing, "others say it": _others_say_it, "never wrote": _never_writes},
    FlagKind.LOPSIDED: {"takes over": _takes_over, "floods": _floods},
    FlagKind.UNANSWERED: {
        "one asks": _asking(2, 4.5, alone=True),
        "several ask": _asking(2, 4.5, alone=False),
        "in one burst": _asking(3, 3.01, alone=True),
        "late in the week": _asking(4, 6.5, alone=True),
    },
    FlagKind.EXCLUSIVE_LANGUAGE: {"episodes": _episodes, "remarks": _remarks},
    FlagKind.GONE_QUIET: {"stops": _stops, "dwindles": _dwindles},
}
