"""Gathers a course's figures: each team's weeks, their flags, and the course's totals."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from bot.reports import language, sight
from bot.reports.figures import CourseFigures, Note, Period, TeamFigures
from bot.reports.flags import MIN_COUNT
from bot.reports.handling import marked
from bot.reports.team import TeamCount, judged
from storage import activity, courses, follow_ups, gaps, reports, students
from storage.store import Session
from storage.tables import Course, Team

WEEK = timedelta(days=7)
_WEEKS_OF_TREND, _MAX_WEEKS = 8, 26
_NOTES_SHOWN = 3


async def gather(
    session: Session,
    course: Course,
    start: datetime,
    end: datetime,
    *,
    from_export: bool = False,
    untimed: Collection[int] = (),
) -> CourseFigures:
    """Counts cover the period, and flags its last seven days.

    An export's reader holds the text already, so sees all labels. The untimed teams' messages have made-up times, so
    those teams are judged on all of them and get nothing that needs a clock.
    """
    zone, teams = ZoneInfo(course.time_zone), await courses.teams(session, course.id)
    period = Period(start.astimezone(UTC), end.astimezone(UTC))
    first_seen = period.start if from_export else min([period.start, *(team.registered_at for team in teams)])
    weeks = _weeks(course, period, first_seen)
    counts = await _count(session, course, teams, period, weeks, from_export, untimed)
    shown = judged(counts, first_seen)
    figures = CourseFigures(
        name=course.name,
        start=start.astimezone(zone),
        end=end.astimezone(zone),
        weeks=[_local(week, zone) for week in weeks],
        teams=shown,
        labels=language.added_up([team.labels for team in shown if team.labels]),
        yet_to_answer=0 if from_export else await students.unanswered(session, course.id),
        from_export=from_export,
    )
    if from_export:
        return replace(figures, nudges=await activity.nudge_count(session, course.id, start, end))
    followed_up = [await _followed_up(session, *pair, period.end, zone) for pair in zip(shown, counts, strict=True)]
    return await _with_totals(session, course, replace(figures, teams=followed_up), counts, period)


def week_before(course: Course, end: datetime) -> Period:
    """By the course's wall clock, so that weekly reports meet exactly when the clocks change."""
    return Period((end.astimezone(ZoneInfo(course.time_zone)) - WEEK).astimezone(UTC), end.astimezone(UTC))


def _weeks(course: Course, period: Period, first_seen: datetime) -> list[Period]:
    weeks = [week_before(course, period.end)]
    while weeks[-1].start > first_seen and len(weeks) < (
        _MAX_WEEKS if weeks[-1].start > period.start else _WEEKS_OF_TREND
    ):
        weeks.append(week_before(course, weeks[-1].start))
    return weeks[::-1]


async def _count(
    session: Session,
    course: Course,
    teams: Sequence[Team],
    period: Period,
    weeks: Sequence[Period],
    from_export: bool,
    untimed: Collection[int],
) -> list[TeamCount]:
    stays = await activity.stays(session, course.id)
    stays_of = sight.stays_by_team(stays)
    known_gaps = await gaps.overlapping(session, course.id, weeks[0].start, period.end)
    if from_export:
        outsiders = sight.likely_staff(stays)
    else:
        outsiders = sight.visitors(
            stays, await activity.messages_by_team(session, course.id, weeks[0].start, period.end)
        )
    counts = []
    for team in teams:
        timed = team.id not in untimed
        blanks = sight.blanks_of(course, team.id, known_gaps, period.end)
        sights = [
            sight.sight_of(week, stays_of[team.id], outsiders[team.id], blanks)
            for week in (weeks if timed else [Period(min(period.start, weeks[-1].start), period.end)])
        ]
        ratings = await reports.ratings(session, team.id, min(period.start, weeks[0].start), period.end)
        checksums = None if from_export else {Period(each.starts_at, each.ends_at): each.checksum for each in ratings}
        count = TeamCount(team, stays_of[team.id], period, sights, ZoneInfo(course.time_zone), checksums, timed=timed)
        count.help_requests = await activity.help_requests(session, team.id)
        async for said in activity.talk(session, team.id, count.needs_talk_from, period.end):
            count.add(said)
        counts.append(count)
    return counts


async def _followed_up(
    session: Session, team: TeamFigures, count: TeamCount, end: datetime, zone: ZoneInfo
) -> TeamFigures:
    """Adds what only a running bot knows: what staff did about the flags, and the use of pairing."""
    week = replace(team.week, flags=marked(team.flags, await follow_ups.handled(session, team.id, end)))
    if len(count.current_members) >= language.MIN_SPEAKERS:
        pairings = await activity.pairings(session, team.id, set(count.current_members), end - WEEK, end)
        week = replace(week, partner_sessions=pairings[False], classmate_pairings=pairings[True])
    notes = [
        Note(note.author, note.text, note.written_at.astimezone(zone))
        for note in await follow_ups.notes(session, team.id, _NOTES_SHOWN)
    ]
    return replace(team, weeks=[*team.weeks[:-1], week], notes=notes)


async def _with_totals(
    session: Session, course: Course, figures: CourseFigures, counts: Sequence[TeamCount], period: Period
) -> CourseFigures:
    """Hidden teams and nudges join the totals only in a rated period's first report, so they cannot be compared."""
    rated = {each for count in counts for each in count.rated if each.end > period.start}
    if not rated:
        return figures
    covered = Period(min(each.start for each in rated), max(each.end for each in rated))
    figures = replace(figures, rated=None if covered == period else _local(covered, ZoneInfo(course.time_zone)))
    if rated != {covered} or covered.end != period.end or any(count.has_changed(covered) for count in counts):
        return figures
    labels = language.course_labels([count.rated[covered] for count in counts if covered in count.rated])
    nudges = await activity.nudge_count(session, course.id, covered.start, covered.end)
    return replace(figures, labels=labels, nudges=nudges if labels and nudges >= MIN_COUNT else None)


def _local(period: Period, zone: ZoneInfo) -> Period:
    return Period(period.start.astimezone(zone), period.end.astimezone(zone))
