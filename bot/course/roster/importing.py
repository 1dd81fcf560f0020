"""Imports a roster. It only writes rows: jobs do the platform's work."""

from datetime import datetime

from adapters.files.roster import Roster
from bot.course.roster import codes, identity
from bot.course.roster.plan import Plan, plan
from bot.words import counted
from storage import audit, courses, roster_chores, rosters
from storage.store import Session, Store
from storage.tables import Student


async def prepare(store: Store, session: Session, course_id: int, roster: Roster, *, keep_missing: bool) -> Plan:
    marks = identity.marks_of(roster.entries, lambda text: store.fingerprint(f"roster {course_id} {text}"))
    known, staff = await rosters.listed(session, course_id), await courses.staff(session, course_id)
    teams = {team.id: team.name for team in await courses.teams(session, course_id)}
    return plan(roster, marks, known, teams, staff, keep_missing=keep_missing)


async def carry_out(
    store: Store, session: Session, course_id: int, planned: Plan, now: datetime, *, made_by: str, tell: str | None
) -> None:
    """In the transaction that the plan was made in."""
    team_ids = await _set_up_teams(session, course_id, planned, now)
    for student in planned.dropped:
        await rosters.set_team(session, student.student_id, student.user, None, now)
        await rosters.set_dropped(session, student, dropped=True)
    for line in planned.lines:
        if (known := line.known) and (line.moves or line.key != known.key):
            await rosters.describe(session, known.student_id, line.key, line.entry.name, line.entry.email)
            if line.entry.login:
                await rosters.set_login(session, known.student_id, line.entry.login)
            if line.moves:
                await rosters.set_team(session, known.student_id, known.user, team_ids.get(line.entry.team), now)
    await _add_students(store, session, course_id, planned, team_ids, now)

    await roster_chores.try_again(session, course_id, now)
    watch = await roster_chores.watch(session, course_id, tell)
    watch.imported_at, watch.emails_due_at, watch.owes_done = now, now, True
    audit.record(session, course_id, made_by, f"Imported a roster: {tally(planned)}", now)


def tally(planned: Plan) -> str:
    changes = (
        (planned.added, "student", "added"),
        (planned.moved, "student", "moved"),
        (planned.dropped, "student", "dropped"),
        (planned.corrected, "student", "corrected"),
        (planned.new_teams, "team", "added"),
        (planned.renamed, "team", "renamed"),
    )
    return ", ".join(f"{counted(len(each), noun)} {verb}" for each, noun, verb in changes if each)


async def _set_up_teams(session: Session, course_id: int, planned: Plan, now: datetime) -> dict[str, int]:
    for renamed_id, name in planned.renamed.items():
        (await courses.get_team(session, renamed_id)).name = name
    team_ids = {}
    for name, team_id in planned.team_ids.items():
        team_ids[name] = team_id or (await courses.add_team(session, course_id, None, name, now)).id
        if team_id is None:
            roster_chores.owe_channel(session, team_ids[name], now)
    return team_ids


async def _add_students(
    store: Store, session: Session, course_id: int, planned: Plan, team_ids: dict[str, int], now: datetime
) -> None:
    new = []
    for line in planned.lines:
        if line.known is None:
            entry = line.entry
            student = Student(course_id=course_id, name=entry.name, email=entry.email or None, roster_key=str(line.key))
            new.append((student, codes.new_code(store, entry.login), team_ids.get(entry.team)))
    await rosters.add(session, new, now)
