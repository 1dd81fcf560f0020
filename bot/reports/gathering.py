"""Gathers a course's figures: each team's weeks, their flags, and the course's totals."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from bot.reports import language, sight
from bot.reports.figures import CourseFigures, Flag, Note, Period, TeamFigures
from bot.reports.flags import MIN_COUNT, Norms, flags_for, with_change
from bot.reports.handling import marked
from bot.reports.team import TeamCount
from storage import activity, courses, follow_ups, gaps, students
from storage.store import Session
from storage.tables import ConsentMode, Course, Team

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
    counts, yet_to_answer = await _count(session, course, teams, period, weeks, from_export, untimed)
    flags = _flags([each for each in counts if each.timed], first_seen)
    flags |= _flags([each for each in counts if not each.timed], first_seen)
    shown = [each.figures(flags[each]) for each in counts]
    figures = CourseFigures(
        name=course.name,
        start=start.astimezone(zone),
        end=end.astimezone(zone),
        weeks=[_local(week, zone) for week in weeks],
        teams=shown,
        labels=language.added_up([team.labels for team in shown if team.labels]),
        yet_to_answer=yet_to_answer,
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
) -> tuple[list[TeamCount], int]:
    """Also how many students have yet to answer the notice."""
    stays = await activity.stays(session, course.id)
    stays_of = sight.stays_by_team(stays)
    known_gaps = await gaps.overlapping(session, course.id, weeks[0].start, period.end)
    yet_to_answer = 0 if from_export else await students.unanswered(session, course.id)
    discreetly = course.consent_mode is ConsentMode.NOTICE or yet_to_answer < language.MIN_SPEAKERS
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
        count = TeamCount(team, period, sights, ZoneInfo(course.time_zone), from_export=from_export, timed=timed)
        await count.count(session)
        count.name_members(stays_of[team.id], discreetly=discreetly)
        counts.append(count)
    return counts, yet_to_answer


def _flags(counts: Sequence[TeamCount], first_seen: datetime) -> dict[TeamCount, list[list[Flag]]]:
    """Each team's flags in each week, given teams that have the same weeks."""
    evidence = {count: count.evidence(first_seen) for count in counts}
    norms = [Norms.of(week) for week in zip(*evidence.values(), strict=True)]
    found = {count: list(map(flags_for, weeks, norms)) for count, weeks in evidence.items()}
    for count, flags in found.items():
        if len(flags) > 1:
            flags[-1] = [with_change(flag, evidence[count][-2], flags[-2]) for flag in flags[-1]]
        else:
            flags[-1] = [replace(flag, change="No earlier week to compare.") for flag in flags[-1]]
    return found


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
    if rated != {covered} or covered.end != period.end or any(covered in count.changed for count in counts):
        return figures
    labels = language.course_labels([count.rated[covered] for count in counts if covered in count.rated])
    nudges = await activity.nudge_count(session, course.id, covered.start, covered.end)
    return replace(figures, labels=labels, nudges=nudges if labels and nudges >= MIN_COUNT else None)


def _local(period: Period, zone: ZoneInfo) -> Period:
    return Period(period.start.astimezone(zone), period.end.astimezone(zone))
