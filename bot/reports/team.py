"""Turns one team's messages into its weeks."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from zoneinfo import ZoneInfo

from bot.reports import language
from bot.reports.figures import Caveat, Flag, Labels, Period, TeamFigures, WeekFigures
from bot.reports.flags import Norms, Week, flags_for, with_change
from bot.reports.language import Language
from bot.reports.maths import gini
from bot.reports.sight import Sight
from bot.reports.tally import Tally, Volume, usual_messages
from storage.activity import Asked, Said, Stay
from storage.tables import Team

# Under this, no flag but a request for help or a fall in activity can have the evidence that it needs.
_TOO_FEW_MESSAGES = 10


class TeamCount:
    """Holds counts for each week and member, and no messages."""

    def __init__(
        self,
        team: Team,
        stays: Sequence[Stay],
        period: Period,
        sights: Sequence[Sight],
        zone: ZoneInfo,
        checksums: Mapping[Period, int] | None,
        *,
        timed: bool = True,
    ) -> None:
        """The checksums are those of the rated periods, in order. An export has None, and is rated week by week."""
        self.team, self._period, self.timed = team, period, timed
        self._from_export, self._checksums = checksums is None, checksums or {}
        self._real_names = {stay.student_id: stay.name or "Unknown" for stay in stays}
        self._weeks = [sight.period for sight in sights]
        self._rated_periods = self._weeks if checksums is None else list(checksums)
        # With anybody unrecorded, a list of names would show who is missing from it.
        self._names_hidden = any(sight.has_unrecorded for sight in sights if sight.period.end > period.start)
        self._tallies = [Tally(sight, zone, period.end) for sight in sights]
        self._volume, self._whole = Volume(), Language()
        self.rated = {each: Language() for each in self._rated_periods}
        self.help_requests: Sequence[Asked] = ()

    @property
    def needs_talk_from(self) -> datetime:
        return min(each.start for each in (self._period, *self._weeks, *self._rated_periods))

    def add(self, said: Said) -> None:
        """In order of time."""
        if said.sent_at >= self._period.start:
            self._volume.add(said)
            self._whole.add(said)
        if (index := _holding(self._weeks, said.sent_at)) is not None:
            self._tallies[index].add(said)
        if (index := _holding(self._rated_periods, said.sent_at)) is not None:
            self.rated[self._rated_periods[index]].add(said)

    def has_changed(self, rated: Period) -> bool:
        return rated in self._checksums and self.rated[rated].checksum != self._checksums[rated]

    @property
    def current_members(self) -> frozenset[int]:
        return self._tallies[-1].sight.listed

    @property
    def _members(self) -> frozenset[int]:
        return self.current_members.union(self._volume.messages)

    def _names(self) -> Mapping[int, str]:
        everybody = frozenset(self._volume.messages).union(*map(_shown, self._tallies))
        if not self._names_hidden:
            return {student_id: self._real_names.get(student_id, "Unknown") for student_id in everybody}
        members = self._members
        ranked = sorted(everybody, key=lambda each: (each not in members, -self._volume.messages[each]))
        return {student_id: f"Member {rank}" for rank, student_id in enumerate(ranked, start=1)}

    def evidence(self, first_seen: datetime) -> list[Week]:
        """For each week, what may be judged of it."""
        found: list[Week] = []
        for index, tally in enumerate(self._tallies):
            sight, rated = tally.sight, language.together(self._visible(tally.sight.period))
            asked = (each for each in self.help_requests if sight.period.start <= each.sent_at < sight.period.end)
            week = Week(
                members=tally.comparable.of(sight.judged, self._real_names) if sight.undisturbed else (),
                earlier_members=[each.members for each in found],
                names_hidden=self._names_hidden,
                everyone_recorded=sight.everyone_recorded,
                messages=tally.messages,
                usual_messages=usual_messages(tally, self._tallies[:index], max(first_seen, self.team.registered_at)),
                questions=tally.questions if self.timed else 0,
                unanswered=tally.unanswered if self.timed else 0,
                left_waiting=tally.left_waiting if self.timed else 0,
                rated_messages=rated.messages,
                excluding=rated.excluding,
                slighting=rated.slighting,
                shows_small_counts=self._from_export,
                asked_for_help=max(asked, default=None),
            )
            found.append(week)
        return found

    def figures(self, flags: Sequence[Sequence[Flag]]) -> TeamFigures:
        names = self._names()
        weeks = [self._week(tally, found, names) for tally, found in zip(self._tallies, flags, strict=True)]
        labels = self._whole.in_full() if self._from_export else self._labels(self._period)
        return TeamFigures(
            id=self.team.id,
            name=self.team.name,
            members=self._volume.of(self._members, names) if self._shows_members(self._volume) else (),
            labels=labels,
            weeks=weeks,
            why_no_labels="" if labels else self._why_no_labels(),
            names_hidden=self._names_hidden,
        )

    def _week(self, tally: Tally, flags: Sequence[Flag], names: Mapping[int, str]) -> WeekFigures:
        sight, caveats = tally.sight, tally.sight.caveats
        if self.team.channel is None and not self._from_export:
            caveats = [Caveat.NO_CHANNEL]
        elif tally.messages < _TOO_FEW_MESSAGES and not flags:
            caveats.append(Caveat.TOO_LITTLE)
        whole = sight.everyone_recorded
        week = WeekFigures(
            members=tally.volume.of(_shown(tally), names) if self._shows_members(tally.volume) else (),
            gini=gini([tally.comparable.messages[member] for member in sight.judged]) if whole else None,
            turn_taking=tally.turn_taking if whole else None,
            questions=tally.questions,
            labels=self._labels(sight.period),
            caveats=caveats,
            flags=flags,
        )
        if not self.timed:
            return replace(week, caveats=[*caveats, Caveat.UNTIMED])
        return replace(
            week,
            answered=len(tally.reply_seconds),
            unanswered=tally.unanswered,
            median_reply_seconds=tally.median_reply_seconds,
            # Seven days that begin at noon touch eight dates.
            active_days=min(len(tally.days), 7),
        )

    def _shows_members(self, volume: Volume) -> bool:
        # Otherwise an empty list would say that the whole team has declined.
        return bool(volume.messages) or not self._names_hidden

    def _ending_in(self, period: Period) -> list[Period]:
        return [each for each in self.rated if period.start < each.end <= period.end]

    def _why_hidden(self, rated: Period) -> str:
        if self._from_export:
            return ""
        return language.CHANGED if self.has_changed(rated) else self.rated[rated].why_hidden

    def _why_no_labels(self) -> str:
        rated = self._ending_in(self._period)
        return self._why_hidden(rated[-1]) if rated else language.NOT_RATED

    def _visible(self, period: Period) -> list[Language]:
        return [self.rated[each] for each in self._ending_in(period) if not self._why_hidden(each)]

    def _labels(self, period: Period) -> Labels | None:
        show = Language.in_full if self._from_export else Language.without_small_counts
        return language.added_up([show(each) for each in self._visible(period)])


def judged(counts: Sequence[TeamCount], first_seen: datetime) -> list[TeamFigures]:
    """With each week's flags. Teams with times set each other's norms, and so do those with none."""
    evidence = {count: count.evidence(first_seen) for count in counts}
    norms = {}
    for timed in (True, False):
        alike = (weeks for count, weeks in evidence.items() if count.timed is timed)
        norms[timed] = [Norms.of(week) for week in zip(*alike, strict=True)]
    return [count.figures(_flags(weeks, norms[count.timed])) for count, weeks in evidence.items()]


def _flags(weeks: Sequence[Week], norms: Sequence[Norms]) -> list[list[Flag]]:
    *earlier, latest = map(flags_for, weeks, norms)
    return [*earlier, [with_change(flag, weeks[-2], earlier[-1]) if earlier else flag for flag in latest]]


def _shown(tally: Tally) -> frozenset[int]:
    return tally.sight.listed.union(tally.volume.messages)


def _holding(periods: Sequence[Period], moment: datetime) -> int | None:
    index = bisect_right(periods, moment, key=lambda period: period.end)
    return index if index < len(periods) and periods[index].start <= moment else None
