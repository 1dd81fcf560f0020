"""Turns one team's messages into its weeks."""

from bisect import bisect_right
from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import datetime
from zoneinfo import ZoneInfo

from bot.reports import language
from bot.reports.figures import Caveat, Flag, Labels, Period, TeamFigures, WeekFigures
from bot.reports.flags import Week
from bot.reports.language import Language
from bot.reports.maths import gini
from bot.reports.sight import Sight
from bot.reports.tally import Tally, Volume, usual_messages
from storage import activity, reports
from storage.activity import Stay
from storage.store import Session
from storage.tables import Team

# Under this, no flag but a request for help or a fall in activity can have the evidence that it needs.
_TOO_FEW_MESSAGES = 10


class TeamCount:
    """Holds counts for each week and member, and no messages."""

    def __init__(
        self, team: Team, period: Period, sights: Sequence[Sight], zone: ZoneInfo, *, from_export: bool, timed: bool
    ) -> None:
        self.team, self._period, self._from_export, self.timed = team, period, from_export, timed
        self._tallies = [Tally(sight, zone, period.end) for sight in sights]
        self._volume, self._whole = Volume(), Language()
        self._names: dict[int, str] = {}
        self._names_hidden = False
        self._help_requests: Collection[datetime] = ()
        self.changed: set[Period] = set()
        self.rated: dict[Period, Language] = {}

    async def count(self, session: Session) -> None:
        weeks = [tally.sight.period for tally in self._tallies]
        start, end = min(self._period.start, weeks[0].start), self._period.end
        ratings = [] if self._from_export else await reports.ratings(session, self.team.id, start, end)
        rated = weeks if self._from_export else [Period(rating.starts_at, rating.ends_at) for rating in ratings]
        self.rated = {period: Language() for period in rated}
        async for said in activity.talk(session, self.team.id, min([start, *(each.start for each in rated)]), end):
            if said.sent_at >= self._period.start:
                self._volume.add(said)
                self._whole.add(said)
            if (index := _holding(weeks, said.sent_at)) is not None:
                self._tallies[index].add(said)
            if (index := _holding(rated, said.sent_at)) is not None:
                self.rated[rated[index]].add(said)
        for period, rating in zip(rated, ratings, strict=False):
            if self.rated[period].checksum != rating.checksum:
                self.changed.add(period)
        self._help_requests = await activity.help_requests(session, self.team.id)

    def name_members(self, stays: Sequence[Stay], *, discreetly: bool) -> None:
        """Discreetly, a team with anybody unrecorded has no names, since the missing one would be a decliner's."""
        everybody = frozenset(self._volume.messages).union(*map(_shown, self._tallies))
        self._names_hidden = discreetly and any(
            tally.sight.has_unrecorded for tally in self._tallies if tally.sight.period.end > self._period.start
        )
        if self._names_hidden:
            ranked = sorted(everybody, key=lambda each: (each not in self._members, -self._volume.messages[each]))
            self._names = {student_id: f"Member {rank}" for rank, student_id in enumerate(ranked, start=1)}
        else:
            known = {stay.student_id: stay.name for stay in stays}
            self._names = {student_id: known.get(student_id) or "Unknown" for student_id in everybody}

    @property
    def current_members(self) -> frozenset[int]:
        return self._tallies[-1].sight.listed

    @property
    def _members(self) -> frozenset[int]:
        return self.current_members.union(self._volume.messages)

    def evidence(self, first_seen: datetime) -> list[Week]:
        """For each week, what may be judged of it."""
        found = []
        for index, tally in enumerate(self._tallies):
            sight, rated = tally.sight, language.together(self._visible(tally.sight.period))
            asked = (at for at in self._help_requests if sight.period.start <= at < sight.period.end)
            week = Week(
                members=tally.comparable.of(sight.judged, self._names) if sight.undisturbed else (),
                everyone_recorded=sight.everyone_recorded,
                messages=tally.messages,
                usual_messages=usual_messages(tally, self._tallies[:index], max(first_seen, self.team.registered_at)),
                questions=tally.questions if self.timed else 0,
                unanswered=tally.unanswered if self.timed else 0,
                rated_messages=rated.messages,
                excluding=rated.excluding,
                slighting=rated.slighting,
                asked_for_help_at=max(asked, default=None),
            )
            found.append(week)
        return found

    def figures(self, flags: Sequence[Sequence[Flag]]) -> TeamFigures:
        weeks = [self._week(tally, found) for tally, found in zip(self._tallies, flags, strict=True)]
        labels = self._whole.in_full() if self._from_export else self._labels(self._period)
        return TeamFigures(
            id=self.team.id,
            name=self.team.name,
            members=self._volume.of(self._members, self._names) if self._shows_members(self._volume) else (),
            labels=labels,
            weeks=weeks,
            why_no_labels="" if labels else self._why_no_labels(),
            names_hidden=self._names_hidden,
        )

    def _week(self, tally: Tally, flags: Sequence[Flag]) -> WeekFigures:
        sight, caveats = tally.sight, tally.sight.caveats
        if self.team.channel is None and not self._from_export:
            caveats = [Caveat.NO_CHANNEL]
        elif tally.messages < _TOO_FEW_MESSAGES and not flags:
            caveats.append(Caveat.TOO_LITTLE)
        whole = sight.everyone_recorded
        week = WeekFigures(
            members=tally.volume.of(_shown(tally), self._names) if self._shows_members(tally.volume) else (),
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
        return language.CHANGED if rated in self.changed else self.rated[rated].why_hidden

    def _why_no_labels(self) -> str:
        rated = self._ending_in(self._period)
        return self._why_hidden(rated[-1]) if rated else language.NOT_RATED

    def _visible(self, period: Period) -> list[Language]:
        return [self.rated[each] for each in self._ending_in(period) if not self._why_hidden(each)]

    def _labels(self, period: Period) -> Labels | None:
        show = Language.in_full if self._from_export else Language.without_small_counts
        return language.added_up([show(each) for each in self._visible(period)])


def _shown(tally: Tally) -> frozenset[int]:
    return tally.sight.listed.union(tally.volume.messages)


def _holding(periods: Sequence[Period], moment: datetime) -> int | None:
    index = bisect_right(periods, moment, key=lambda period: period.end)
    return index if index < len(periods) and periods[index].start <= moment else None
