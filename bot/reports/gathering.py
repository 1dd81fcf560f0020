"""Counts a course's talk, and leaves out what would point at one student."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from bot.answers import STAYS_OPEN
from bot.reports.figures import LABELS, CourseFigures, MemberCount, TeamFigures
from bot.reports.flags import Week, flags_for
from storage import courses, reports
from storage.reports import Counts, Member
from storage.store import Session
from storage.tables import Course, Team

MIN_SPEAKERS = 3
WEEK = timedelta(days=7)
# Somebody who joined just before a report has had no time to speak.
_SETTLING_IN = timedelta(days=3)


async def gather(
    session: Session, course: Course, start: datetime, end: datetime, *, from_export: bool = False
) -> CourseFigures:
    """Counts cover the whole period and flags its last week. An export's reader holds the text already."""
    teams: list[TeamFigures] = []
    shown: list[Counts] = []
    hidden: list[Counts] = []
    week_start = end - WEEK if from_export else start
    for team in await courses.teams(session, course.id):
        members = await reports.members(session, team.id, end)
        counts = await reports.counts(session, team.id, start, end, end - STAYS_OPEN)
        labels_show = from_export or counts.labelled_speakers >= MIN_SPEAKERS
        (shown if labels_show else hidden).append(counts)
        week = await _week(session, team, members, week_start, end, labels_show)
        teams.append(
            TeamFigures(
                name=team.name,
                members=_member_counts([member for member in members if member.recorded_since], counts),
                labels=_labels([counts]) if labels_show else None,
                flags=flags_for(week),
                everyone_takes_part=week.everyone_takes_part,
            )
        )
    # Otherwise the total, less the teams shown, would give one small team's labels away.
    in_total = shown + hidden if sum(counts.labelled_speakers for counts in hidden) >= MIN_SPEAKERS else shown
    zone = ZoneInfo(course.time_zone)
    return CourseFigures(
        name=course.name,
        start=start.astimezone(zone),
        end=end.astimezone(zone),
        teams=teams,
        labels=_labels(in_total) if in_total else None,
        nudges=await reports.nudge_count(session, course.id, start, end),
        from_export=from_export,
    )


async def _week(
    session: Session, team: Team, members: Sequence[Member], start: datetime, end: datetime, labels_show: bool
) -> Week:
    counts = await reports.counts(session, team.id, start, end, end - STAYS_OPEN)
    recorded = {member: member.recorded_since for member in members if member.recorded_since}
    settled = [
        member
        for member, since in recorded.items()
        if counts.messages[member.student_id] or end - since >= _SETTLING_IN
    ]
    return Week(
        members=_member_counts(settled, counts),
        everyone_takes_part=len(recorded) == len(members),
        messages_before=await reports.message_count(session, team.id, start - WEEK, start),
        questions=counts.questions,
        unanswered=counts.unanswered,
        exclusive_messages=counts.confident_exclusive if labels_show else None,
    )


def _member_counts(members: Sequence[Member], counts: Counts) -> list[MemberCount]:
    named = (MemberCount(member.name or "Unknown", counts.messages[member.student_id]) for member in members)
    return sorted(named, key=lambda member: (-member.messages, member.name))


def _labels(teams: Sequence[Counts]) -> dict[str, int]:
    total = sum((counts.labels for counts in teams), Counter[str]())
    return {label: total[label] for label in LABELS}
