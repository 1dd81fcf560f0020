"""Says what an import would change, in the same words in chat and on the command line."""

from collections.abc import Mapping

from bot.course.roster.plan import Plan
from bot.words import counted
from storage.rosters import Listed

NO_CHANGE = "The course already matches this file, so there is nothing to import."
ADOPTION = (
    "A team can read all that is in an adopted channel, and whoever is in it already stays. "
    "For a new channel instead, give the team another name in the file."
)


def paragraphs(planned: Plan, account_names: Mapping[str, str], channels: str) -> list[str]:
    """What can do harm comes first. `channels` says how the new teams get theirs."""
    teams: dict[str, list[str]] = {}
    for line in planned.added:
        teams.setdefault(line.entry.team or "In no team", []).append(line.entry.name)
    dropped = [f"{who(each, account_names)}: {planned.teams_of(each) or 'no team'}" for each in planned.dropped]
    moved = [
        f"{line.entry.name}: {planned.teams_of(line.known) or 'no team'} → {line.entry.team or 'no team'}"
        for line in planned.moved
    ]
    renamed = [f"{planned.team_names[team_id]} → {name}" for team_id, name in planned.renamed.items()]
    emptied = [planned.team_names[team_id] for team_id in planned.emptied]
    found = [
        f"The file has {counted(len(planned.lines), 'student')} and {counted(len(planned.team_ids), 'team')}.",
        _warning(planned),
        *planned.notes,
        f"{counted(len(planned.new_teams), 'new team')}. {channels}" if planned.new_teams else "",
        _section("Dropped", len(dropped), sorted(dropped)),
        _section("Moved", len(moved), moved),
        _section("Teams left empty, which stay until you run /deskmate remove-team", len(emptied), emptied),
        _section("Teams renamed", len(renamed), renamed),
        _section("Name, address or id corrected", len(planned.corrected), [e.entry.name for e in planned.corrected]),
        _section("Added", len(planned.added), [f"{team}: {'; '.join(names)}" for team, names in teams.items()]),
    ]
    return list(filter(None, found))


def who(student: Listed, account_names: Mapping[str, str]) -> str:
    """Everybody who is linked goes by their account, since those who opted out have no other name."""
    if student.user is None:
        return student.name
    return f"@{account_names[student.user]}" if student.user in account_names else f"Account {student.user}"


def _warning(planned: Plan) -> str:
    if not planned.drops_many:
        return ""
    return (
        f"Warning: this drops {planned.losing_teams:,} of the roster's {counted(planned.class_size, 'student')}, or "
        "leaves them with no team. Check that the file has the whole class, with the same addresses or ids as before."
    )


def _section(title: str, count: int, lines: list[str]) -> str:
    return "\n".join([f"{title} ({count:,}):", *lines]) if lines else ""
