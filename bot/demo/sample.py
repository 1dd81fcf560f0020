"""Reads the sample course's week."""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

_DAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
_TEAM = re.compile(r"\[(\w+)\] (.+)")
_LINE = re.compile(r"(\w{3}) (\d\d):(\d\d) (\w+): (.+)")

PAIRING = (
    "hi! I'm not sure where to start",
    "I think we split the text and keep a count for each word in a dict",
    "```python\ndef count_words(text):\n    counts = {}\n    for word in text.split():\n"
    "        counts[word] = counts.get(word, 0) + 1\n    return counts\n```",
    "can you just write the rest for me?",
    "ok fine, a hint then",
    "oh, capitals!\n```python\ndef count_words(text):\n    counts = {}\n    for word in text.lower().split():\n"
    "        counts[word] = counts.get(word, 0) + 1\n    return counts\n```",
)


@dataclass(frozen=True)
class Line:
    at: datetime
    team: str
    student: str
    text: str


def week_from(monday: datetime) -> tuple[dict[str, list[str]], list[Line]]:
    """Each team's students, and all their messages in order of time."""
    teams: dict[str, list[str]] = {}
    lines = []
    for row in Path(__file__).with_name("week.txt").read_text(encoding="utf-8").splitlines():
        if heading := _TEAM.fullmatch(row):
            team = heading[1]
            teams[team] = heading[2].split()
        elif said := _LINE.fullmatch(row):
            offset = timedelta(days=_DAYS.index(said[1]), hours=int(said[2]), minutes=int(said[3]))
            lines.append(Line(monday + offset, team, said[4], said[5]))
    return teams, sorted(lines, key=lambda line: line.at)
