"""Who is staff, and which TA has which teams."""

import re
from collections.abc import Collection, Sequence

from adapters.cards import MAX_BUTTONS, Button, Card, Field, FieldError, Form, Option, Part, Reply, card, pages, shorten
from adapters.events import Person
from bot.actions import Action, Request, Role
from bot.errors import Refusal
from bot.words import counted
from storage import courses, students
from storage.store import Session
from storage.tables import Staff, Team


async def appoint(session: Session, request: Request, user: str, name: str) -> list[str]:
    """Returns what changed."""
    course_id = request.course.id
    if enrolment := await students.find(session, course_id, user):
        await students.leave_teams(session, enrolment.student_id, request.services.clock())
    if not await courses.add_staff(session, course_id, user, name):
        return []
    return [request.log(session, f"Made {name or user} staff")]


async def assign(session: Session, request: Request, user: str, team_ids: Collection[int]) -> list[str]:
    """Returns what changed."""
    course_id = request.course.id
    if (await courses.duties(session, course_id)).get(user, set()) == set(team_ids):
        return []
    member = next(each for each in await courses.staff_list(session, course_id) if each.user == user)
    await courses.set_duties(session, member.id, team_ids)
    names = _names(await courses.teams(session, course_id), team_ids)
    return [request.log(session, f"Teams of {member.name or user}: {', '.join(names) or 'none'}")]


def teams_named(typed: str, teams: Sequence[Team]) -> set[int]:
    """Takes names, and ranges such as "Team 1 to Team 10" or "1-10". Raises `ValueError`."""
    by_name = {" ".join(team.name.casefold().split()): team.id for team in teams}
    found: set[int] = set()
    for line in (" ".join(line.casefold().split()) for line in typed.splitlines()):
        for entry in filter(None, map(str.strip, [line] if line in by_name else re.split(r"[,;]", line))):
            if not (meant := [by_name[entry]] if entry in by_name else _numbered(entry, by_name)):
                raise ValueError(f"No team is called “{shorten(entry, 40)}”.")
            found.update(meant)
    return found


def _numbered(entry: str, by_name: dict[str, int]) -> list[int]:
    wanted = re.fullmatch(r"(\D*?) ?(\d{1,4})(?: ?(?:-|–|to) ?(?:\1)? ?(\d{1,4}))?", entry)
    if wanted is None:
        return []
    stem, first, last = wanted[1], int(wanted[2]), int(wanted[3] or wanted[2])
    numbered = [match for name in by_name if (match := re.fullmatch(r"(\D*?) ?(\d{1,4})", name))]
    meant = [match for match in numbered if stem in ("", match[1]) and first <= int(match[2]) <= last]
    if len({match[1] for match in meant}) > 1:
        raise ValueError(f"“{shorten(entry, 40)}” fits several kinds of team. Give their names.")
    return [by_name[match[0]] for match in meant]


def _names(teams: Sequence[Team], team_ids: Collection[int]) -> list[str]:
    return [team.name for team in teams if team.id in team_ids]


def _person(request: Request) -> Person:
    if person := request.invocation.person:
        return person
    raise Refusal(f"Mention one person, as in /deskmate {request.invocation.action} @name.")


async def _add(request: Request) -> Card:
    person, request = _person(request), await request.with_course()
    async with request.services.store.write() as session:
        await appoint(session, request, person.id, person.name)
        member = next(each for each in await courses.staff_list(session, request.course.id) if each.user == person.id)
    return card(
        f"{person.name} is staff: they can ask for reports, and count as no team's member.",
        buttons=(Button("Choose their teams", "edit-duties", str(member.id)),),
    )


async def _remove(request: Request) -> Card:
    person = _person(request)
    async with request.services.store.write() as session:
        if not await courses.remove_staff(session, request.course.id, person.id):
            return card(f"{person.name} is not on the staff.")
        request.log(session, f"Took {person.name} off the staff")
    return card(f"{person.name} is no longer staff.")


async def _list(request: Request) -> Reply:
    course_id = request.course.id
    async with request.services.store.read() as session:
        members, teams = await courses.staff_list(session, course_id), await courses.teams(session, course_id)
        duties = await courses.duties(session, course_id)
    lines = [
        f"{each.name or each.user}: {', '.join(_names(teams, duties.get(each.user, ()))) or 'no teams of their own'}"
        for each in members
    ]
    left = len(teams) - len(set().union(*duties.values()))
    return pages(
        Part("heading", "Staff"),
        "\n".join(lines) or "Nobody yet.",
        f"With no TA of their own: {counted(left, 'team')}. Their requests for help go to all staff." if left else "",
        "Press a name to choose their teams, or run /deskmate add-staff for anybody.",
        buttons=tuple(
            Button(shorten(each.name or each.user, 40), "edit-duties", str(each.id)) for each in members[:MAX_BUTTONS]
        ),
    )


async def _member(session: Session, request: Request) -> Staff:
    for member in await courses.staff_list(session, request.course.id):
        if member.id == request.row_id:
            return member
    raise Refusal("That person is not on this course's staff. /deskmate settings lists who is.")


async def _show_form(request: Request) -> Form:
    async with request.services.store.read() as session:
        member, teams = await _member(session, request), await courses.teams(session, request.course.id)
        names = _names(teams, (await courses.duties(session, request.course.id)).get(member.user, ()))
    label = shorten(f"Teams of {member.name or member.user}", 45)
    hint = "One name to a line, or a range such as Team 1 to Team 10"
    field = Field("teams", label, "\n".join(names), kind="paragraph", required=False, hint=hint)
    return Form("A TA's teams", "save-duties", (field,), str(member.id))


async def _save(request: Request) -> Reply:
    async with request.services.store.write() as session:
        member, teams = await _member(session, request), await courses.teams(session, request.course.id)
        try:
            team_ids = teams_named(request.invocation.fields.get("teams", ""), teams)
        except ValueError as error:
            return FieldError("teams", str(error))
        return pages(*await assign(session, request, member.user, team_ids) or ["Nothing changed."])


ACTIONS = (
    Action("add-staff", Role.ADMIN, _add, "Make somebody a TA or instructor", Option("person", "Who", "person")),
    Action("remove-staff", Role.ADMIN, _remove, "Take somebody off the staff", Option("person", "Who", "person")),
    Action("list-staff", Role.ADMIN, _list),
    Action("edit-duties", Role.ADMIN, _show_form),
    Action("save-duties", Role.ADMIN, _save),
)
