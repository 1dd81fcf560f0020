"""Counts labels, and leaves out what would point at one student.

Two reports on overlapping periods could be subtracted, leaving one message and its label. So a course's labels are
counted over rated periods that never overlap, and a period is shown again only while its counts stay the same.
"""

import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from bot.reports.figures import LABELS, Labels, Period
from bot.reports.flags import MIN_COUNT
from bot.services import Services
from storage import activity, courses, reports
from storage.activity import Said

MIN_SPEAKERS = 3
_MIN_SENTENCES = 10
_MOST_FROM_ONE = 0.8

NOT_RATED = "Not rated yet. Language is rated once a week."
CHANGED = "Hidden, because the counts have changed since a report first showed them."


@dataclass
class Language:
    labels: Counter[str] = field(default_factory=Counter)
    sentences: Counter[int] = field(default_factory=Counter)
    """By student."""
    messages: int = 0
    excluding: int = 0
    slighting: int = 0

    def add(self, said: Said) -> None:
        for label, count in zip(LABELS, (said.inclusive, said.neutral, said.exclusive), strict=True):
            if count:
                self.labels[label] += count
                self.sentences[said.student_id] += count
        self.messages += 1
        self.excluding += bool(said.slights or said.orders)
        self.slighting += bool(said.slights)

    @property
    def checksum(self) -> int:
        counts = [*(self.labels[label] for label in LABELS), self.messages, self.excluding, self.slighting]
        return zlib.crc32(str(counts).encode()) >> 1

    @property
    def why_hidden(self) -> str:
        """Empty if staff may see it. It depends on who wrote how much, since the labels would show through it."""
        if len(self.sentences) < MIN_SPEAKERS:
            return "Hidden, because fewer than three members who take part have spoken."
        if self.sentences.total() < _MIN_SENTENCES:
            return "Hidden, because there are fewer than ten sentences."
        if max(self.sentences.values()) > _MOST_FROM_ONE * self.sentences.total():
            return "Hidden, because nearly all the sentences are one member's."
        return ""

    def in_full(self) -> Labels:
        return {label: self.labels[label] for label in LABELS}

    def without_small_counts(self) -> Labels:
        shown = {label: self.labels[label] for label in ("inclusive", "exclusive") if self.labels[label] >= MIN_COUNT}
        shown["neutral"] = self.labels.total() - sum(shown.values())
        return {label: shown.get(label) for label in LABELS}


def together(parts: Iterable[Language]) -> Language:
    whole = Language()
    for part in parts:
        whole.labels.update(part.labels)
        whole.sentences.update(part.sentences)
        whole.messages += part.messages
        whole.excluding += part.excluding
        whole.slighting += part.slighting
    return whole


def added_up(shown: Sequence[Labels]) -> Labels | None:
    """Adds only what is shown, so that subtracting tells nothing more."""
    counts = {label: [count for each in shown if (count := each[label]) is not None] for label in LABELS}
    return {label: sum(counts[label]) if counts[label] else None for label in LABELS} if shown else None


def course_labels(teams: Sequence[Language]) -> Labels | None:
    """What the teams' own figures hide is added only where, pooled, it could be shown by itself."""
    visible = [team for team in teams if not team.why_hidden]
    pooled = together(team for team in teams if team.why_hidden)
    parts = [team.without_small_counts() for team in visible]
    small = {
        label: sum(team.labels[label] for team in visible if team.labels[label] < MIN_COUNT)
        for label in ("inclusive", "exclusive")
    }
    moved = {label: count for label, count in small.items() if count >= MIN_COUNT}
    if moved:
        parts.append({"inclusive": None, "exclusive": None, "neutral": -sum(moved.values())} | moved)
    return added_up(parts if pooled.why_hidden else [*parts, pooled.without_small_counts()])


async def rate(services: Services, course_id: int, period: Period, unless_rated_after: datetime) -> None:
    """Opens the part of a period that no report has rated yet."""
    async with services.store.read() as session:
        until = await reports.rated_until(session, course_id)
        if until and (until > unless_rated_after or until >= period.end):
            return
        start, checksums = max(period.start, until or period.start), {}
        for team in await courses.teams(session, course_id):
            language = Language()
            async for said in activity.talk(session, team.id, start, period.end):
                language.add(said)
            checksums[team.id] = language.checksum
    async with services.store.write() as session:
        if await reports.rated_until(session, course_id) == until:
            remaining = {team.id for team in await courses.teams(session, course_id)} & checksums.keys()
            reports.add_ratings(session, start, period.end, {team_id: checksums[team_id] for team_id in remaining})
