"""A course's settings as a JSON file, for next term."""

import json
import re
from difflib import get_close_matches
from typing import Any

from pydantic import BaseModel, TypeAdapter, ValidationError

from adapters.cards import Card, Field, FieldError, File, Form, Reply, card, pages, shorten
from adapters.files.text import decode
from bot.actions import Action, Request, Role
from bot.course import staff
from bot.course.settings import applying
from bot.course.settings.declared import SETTINGS
from bot.errors import Refusal
from storage import courses
from storage.store import Session
from storage.tables import Course

MAX_BYTES = 256 * 1024
_NOT_SETTINGS = "Use a file from the Export button of /deskmate settings."
_WITH_STAFF = ("Add them", "Leave them out")


class _Member(BaseModel, coerce_numbers_to_str=True):
    account: str
    name: str = ""
    teams: list[str] = []


async def settings_file(session: Session, course: Course) -> File:
    names = {team.id: team.name for team in await courses.teams(session, course.id)}
    duties = await courses.duties(session, course.id)
    members = [
        _Member(
            account=each.user, name=each.name or "", teams=[names[team] for team in sorted(duties.get(each.user, ()))]
        )
        for each in await courses.staff_list(session, course.id)
    ]
    content: dict[str, Any] = {name: setting.show(course) for name, setting in SETTINGS.items()}
    content |= {"platform": course.platform, "staff": [member.model_dump() for member in members]}
    return File("deskmate-settings.json", json.dumps(content, indent=2, ensure_ascii=False).encode(errors="replace"))


def _read(content: bytes, file_name: str) -> tuple[dict[str, str], str, list[_Member]]:
    """The settings as if typed in their forms, the platform, and the staff."""
    try:
        given = TypeAdapter(dict[str, Any]).validate_json(decode(content, file_name))
        named = {re.sub(r"[ -]", "_", name.strip().casefold()): value for name, value in given.items()}
        members = TypeAdapter(list[_Member]).validate_python(named.pop("staff", None) or [])
    except ValidationError as error:
        first = error.errors()[0]
        where = "Its list of staff is damaged" if first["loc"] else f"{file_name} is not a settings file"
        raise Refusal(f"{where} ({first['msg']}). {_NOT_SETTINGS}") from error
    platform = str(named.pop("platform", ""))
    for name in named.keys() - SETTINGS.keys():
        close = get_close_matches(name, list(SETTINGS), n=1)
        raise Refusal(
            f"“{shorten(name, 40)}” is not a setting. {f'Did you mean {close[0]}?' if close else _NOT_SETTINGS}"
        )
    return {name: _as_typed(value) for name, value in named.items()}, platform.casefold(), members


def _as_typed(value: Any) -> str:
    return "\n".join(map(str, value)) if isinstance(value, list) else "" if value is None else str(value)


async def _export(request: Request) -> Card:
    async with request.services.store.read() as session:
        file = await settings_file(session, request.course)
    return card("The course's settings and staff. Import them next term with /deskmate settings.", files=(file,))


async def _show_form(request: Request) -> Form:
    return Form(
        "Import settings",
        "import-settings",
        (
            Field("file", "Settings file", kind="file", hint="It replaces the settings that it names"),
            Field("staff", "The staff in the file", _WITH_STAFF[1], _WITH_STAFF),
        ),
    )


async def _import(request: Request) -> Reply:
    services, invocation = request.services, request.invocation
    if (attachment := invocation.files.get("file")) is None:
        return FieldError("file", "Attach a settings file.")
    content = await services.platforms[request.course.platform].download(attachment, MAX_BYTES)
    typed, platform, members = _read(content, shorten(attachment.name, 80))
    members = members if invocation.fields.get("staff") == _WITH_STAFF[0] else []
    if members and platform != request.course.platform:
        raise Refusal("That file's staff have accounts on another platform. Import it without them.")
    try:
        async with services.store.write() as session:
            course = await courses.get(session, request.course.id)
            changes = await applying.apply(services, session, course, typed, invocation.caller.name)
            missing = await _add_staff(session, request, members, changes)
    except applying.Invalid as error:
        raise Refusal(f"Nothing was imported, because of “{error.setting.name}”. {error}") from error
    await services.store.scrub()
    return pages(
        "Imported." if changes else "Nothing changed.",
        "\n".join(changes),
        f"No team is called: {', '.join(missing)}. Import this again once there is." if missing else "",
        applying.next_report(course),
    )


async def _add_staff(session: Session, request: Request, members: list[_Member], changes: list[str]) -> list[str]:
    """Returns the names that fit no team."""
    ids = {team.name.casefold(): team.id for team in await courses.teams(session, request.course.id)}
    for member in members:
        changes += await staff.appoint(session, request, member.account, shorten(member.name, 80))
        if teams := {ids[name.casefold()] for name in member.teams if name.casefold() in ids}:
            changes += await staff.assign(session, request, member.account, teams)
    return sorted({name for member in members for name in member.teams if name.casefold() not in ids})


ACTIONS = (
    Action("export-settings", Role.ADMIN, _export),
    Action("offer-settings-import", Role.ADMIN, _show_form),
    Action("import-settings", Role.ADMIN, _import),
)
