"""Counts a team's week as its messages go by."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from statistics import median, median_low
from zoneinfo import ZoneInfo

from bot.answers import STAYS_OPEN
from bot.reports.figures import MemberCount, Period
from bot.reports.sight import Sight, overlap
from storage.activity import Said

_USUAL_WEEKS = 4
# A restart is a gap too, and too short to hide a reply.
_TOO_SHORT_TO_MATTER = timedelta(minutes=1)
# A report cannot give its last questions their whole day, and the next report does not cover them.
_LONG_ENOUGH_AT_THE_END = timedelta(hours=3)
_ONE_OCCASION = timedelta(minutes=10)


@dataclass
class Volume:
    """By student."""

    messages: Counter[int] = field(default_factory=Counter)
    words: Counter[int] = field(default_factory=Counter)

    def add(self, said: Said) -> None:
        self.messages[said.student_id] += 1
        self.words[said.student_id] += said.words

    def of(self, members: frozenset[int], names: Mapping[int, str]) -> list[MemberCount]:
        counts = (MemberCount(names[each], self.messages[each], self.words[each], each) for each in members)
        return sorted(counts, key=lambda member: (-member.messages, member.name, member.id))


@dataclass
class Tally:
    sight: Sight
    zone: ZoneInfo
    now: datetime
    """Where the report ends."""
    volume: Volume = field(default_factory=Volume)
    comparable: Volume = field(default_factory=Volume)
    """Since all the judged members were recorded."""
    changes_of_speaker: int = 0
    days: set[date] = field(default_factory=set)
    questions: int = 0
    unanswered: int = 0
    left_waiting: int = 0
    """Separate occasions."""
    _settled: list[float] = field(default_factory=list)
    """Each answered question's seconds until its first reply."""
    _waits: dict[datetime, list[float]] = field(default_factory=dict)
    """The same, by the time of a reply that may yet turn out to be a further question."""
    _last_speaker: int | None = None
    _last_unanswered_at: datetime | None = None

    def add(self, said: Said) -> None:
        self.volume.add(said)
        if said.sent_at >= self.sight.since:
            self.comparable.add(said)
        self.changes_of_speaker += self._last_speaker not in (None, said.student_id)
        self._last_speaker = said.student_id
        self.days.add(said.sent_at.astimezone(self.zone).date())
        if said.is_question:
            self._add_question(said)
        else:
            self._settled += self._waits.pop(said.sent_at, [])

    def _add_question(self, said: Said) -> None:
        """A question that met only further questions is answered when the last of them is."""
        self.questions += 1
        waits = self._waits.pop(said.sent_at, [])
        open_for = Period(said.sent_at, min(said.sent_at + STAYS_OPEN, self.now))
        if said.answered_at and said.answered_at <= open_for.end:
            waits.append((said.answered_at - said.sent_at).total_seconds())
            self._waits.setdefault(said.answered_at, []).extend(waits)
        elif open_for.end - open_for.start >= _LONG_ENOUGH_AT_THE_END and not self._may_have_missed(open_for):
            self.unanswered += 1 + len(waits)
            self.left_waiting += sum(wait >= _ONE_OCCASION.total_seconds() for wait in waits)
            last, self._last_unanswered_at = self._last_unanswered_at, said.sent_at
            self.left_waiting += last is None or said.sent_at - last >= _ONE_OCCASION

    def _may_have_missed(self, open_for: Period) -> bool:
        return any(overlap(blank, open_for) >= _TOO_SHORT_TO_MATTER for _, blank in self.sight.blanks)

    @property
    def reply_seconds(self) -> list[float]:
        return [*self._settled, *(wait for waits in self._waits.values() for wait in waits)]

    @property
    def messages(self) -> int:
        return self.volume.messages.total()

    @property
    def turn_taking(self) -> float | None:
        """The share of messages that follow somebody else's."""
        return self.changes_of_speaker / (self.messages - 1) if self.messages > 1 else None

    @property
    def median_reply_seconds(self) -> int | None:
        return round(median(self.reply_seconds)) if self.reply_seconds else None


def usual_messages(tally: Tally, earlier: Sequence[Tally], first_seen: datetime) -> int | None:
    """What today's members wrote in their latest active weeks. None unless this week was in full view."""
    sight = tally.sight
    if not (sight.undisturbed and sight.everyone_recorded and sight.since == sight.period.start):
        return None
    written = [
        (each.sight.period, count)
        for each in earlier
        if each.sight.undisturbed and (count := sum(each.volume.messages[member] for member in sight.judged))
    ]
    # A first week that was mostly over when the record began understates the usual, so it is a last resort.
    whole = [count for week, count in written if week.end - first_seen > (week.end - week.start) / 2]
    counts = whole[-_USUAL_WEEKS:] or [count for _, count in written]
    return median_low(counts) if counts else None
