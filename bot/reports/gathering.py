"""Counts a course's talk, and leaves out what would point at one student."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from bot.answers import STAYS_OPEN
from bot.reports.figures import LABELS, CourseFigures, MemberCount, TeamFigures
from bot.reports.flags import Week, flags_for
from storage import courses, reports
from storage.reports import Counts, Member
from storage.store import Session
from storage.tables import Course

MIN_SPEAKERS = 3
WEEK = timedelta(days=7)
# Somebody who joined just before a report has had no time to speak.
_SETTLING_IN = timedelta(days=3)


async def gather(
    session: Session,
    course: Course,
    start: datetime,
    end: datetime,
    *,
    from_export: bool = False,
    untimed: Collection[int] = (),
    withhold_language: bool = False,
) -> CourseFigures:
    """An export's reader holds the text already, so sees all labels. Its flags cover its last week."""
    teams: list[TeamFigures] = []
    shown: list[Counts] = []
    hidden: list[Counts] = []
    # An export lists its members. Live, one stray message makes a member of somebody from another team.
    active_somewhere = set() if from_export else await reports.speakers(session, course.id, start, end)
    for team in await courses.teams(session, course.id):
        members = await reports.members(session, team.id, end)
        counts = await reports.counts(session, team.id, start, end, end - STAYS_OPEN)
        recent = await reports.counts(session, team.id, end - WEEK, end, end - STAYS_OPEN) if from_export else counts
        if team.id in untimed:
            recent = replace(counts, questions=0, unanswered=0)
        labels_show = from_export or (counts.labelled_speakers >= MIN_SPEAKERS and not withhold_language)
        (shown if labels_show else hidden).append(counts)
        recorded = [member for member in members if member.recorded_since]
        judged = [
            member
            for member in recorded
            if recent.messages[member.student_id]
            or (_has_settled_in(member, end) and member.student_id not in active_somewhere)
        ]
        week = Week(
            members=_member_counts(judged, recent),
            everyone_takes_part=len(recorded) == len(members),
            messages_before=0
            if team.id in untimed
            else await reports.message_count(session, team.id, end - 2 * WEEK, end - WEEK),
            questions=recent.questions,
            unanswered=recent.unanswered,
            exclusive_messages=recent.confident_exclusive if labels_show else None,
        )
        labels = _labels([counts]) if labels_show else None
        teams.append(
            TeamFigures(team.name, _member_counts(recorded, counts), labels, flags_for(week), week.everyone_takes_part)
        )
    # Otherwise the total, less the teams shown, would give one small team's labels away.
    in_total = shown + hidden if sum(counts.labelled_speakers for counts in hidden) >= MIN_SPEAKERS else shown
    zone = ZoneInfo(course.time_zone)
    return CourseFigures(
        name=course.name,
        start=start.astimezone(zone),
        end=end.astimezone(zone),
        teams=teams,
        labels=_labels(in_total) if in_total and not withhold_language else None,
        nudges=await reports.nudge_count(session, course.id, start, end),
        from_export=from_export,
        language_withheld=withhold_language,
    )


def _has_settled_in(member: Member, end: datetime) -> bool:
    return member.recorded_since is not None and end - member.recorded_since >= _SETTLING_IN


def _member_counts(members: Sequence[Member], counts: Counts) -> list[MemberCount]:
    named = (MemberCount(member.name or "Unknown", counts.messages[member.student_id]) for member in members)
    return sorted(named, key=lambda member: (-member.messages, member.name))


def _labels(teams: Sequence[Counts]) -> dict[str, int]:
    total = sum((counts.labels for counts in teams), Counter[str]())
    return {label: total[label] for label in LABELS}
