"""Keeps a flag that staff have handled out of the digest, until it gets worse."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from bot.reports.figures import Flag, TeamFigures
from storage import follow_ups
from storage.store import Session
from storage.tables.reports import RaisedFlag

# Long enough to skip one weekly report, on whichever of the next days it is pressed.
SNOOZE = timedelta(days=10)
# A flag that two weekly reports in a row have not found is over, and is new if it comes again.
SEEN_LASTS = timedelta(days=15)
_CLEARLY_WORSE = 1 - 1e-9


def marked(flags: Sequence[Flag], handled: Sequence[RaisedFlag]) -> list[Flag]:
    return [_marked(flag, [row for row in handled if row.kind == flag.kind]) for flag in flags]


def _marked(flag: Flag, handled: Sequence[RaisedFlag]) -> Flag:
    if not handled:
        return flag
    somebody_else = not set(flag.about) <= {row.student_id for row in handled}
    if somebody_else or flag.severity - max(row.severity for row in handled) >= _CLEARLY_WORSE:
        return replace(flag, change=f"Worse than when staff last looked. {flag.change}".strip())
    return replace(flag, handled="snoozed" if all(row.snoozed for row in handled) else "seen")


async def record(session: Session, report_id: int, team: TeamFigures, now: datetime) -> None:
    """Notes the flags that a report shows, so that its buttons handle exactly those."""
    session.add_all(
        RaisedFlag(report_id=report_id, team_id=team.id, student_id=student_id, kind=flag.kind, severity=flag.severity)
        for flag in team.open_flags
        for student_id in flag.about or [None]
    )
    if still_there := [flag.kind for flag in team.flags if flag.handled]:
        await follow_ups.keep_seen(session, team.id, still_there, now, now + SEEN_LASTS)
