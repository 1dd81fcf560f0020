"""An admin's upload of a roster in chat: the form, the choice of grouping, the preview and the import."""

import asyncio
from contextlib import suppress

from adapters.cards import Button, Card, Field, FieldError, File, Form, Part, Reply, card, pages
from adapters.events import Place
from adapters.files.roster import MAX_BYTES, ChoiceNeeded, Roster, read_roster
from adapters.platform import AdapterError, Channel
from bot.actions import Action, Request, Role
from bot.course.roster import channels, codes, importing, memory, preview
from bot.course.roster.listing import REPORTS_NEXT, some_of
from bot.course.roster.memory import Draft
from bot.course.roster.plan import Plan
from bot.errors import Refusal
from bot.words import counted
from storage import courses, rosters
from storage.rosters import Listed

UPLOAD = "roster-upload"
_READ, _PREVIEW, _IMPORT, _CANCEL = "roster-read", "roster-preview", "roster-import", "roster-cancel"
_KEEP_MISSING = "keep"
_MAX_CHANNELS_ASKED, _ADOPTED_SHOWN = 20, 60

FORM = Form(
    "Import a roster",
    _READ,
    (
        Field(
            "file",
            "The roster, as CSV or xlsx",
            kind="file",
            hint="From Canvas, Moodle or GitHub Classroom, or a sheet of name, email and team. You see a preview.",
        ),
    ),
)


async def _show_form(_request: Request) -> Form:
    return FORM


async def _read(request: Request) -> Reply:
    services, invocation = request.services, request.invocation
    if (attachment := invocation.files.get("file")) is None:
        return FieldError("file", "Choose the roster's file.")
    content = await services.platforms[invocation.place.platform].download(attachment, MAX_BYTES)
    draft, roster = Draft(File(attachment.name, content), services.clock() + memory.DRAFT_LIFETIME), None
    try:
        roster = await asyncio.to_thread(read_roster, attachment.name, content)
    except ChoiceNeeded as choice:
        draft.groupings = choice.choices
    except AdapterError as error:
        return card(str(error), "Nothing was changed.", buttons=(Button("Upload a roster", UPLOAD),))
    request = await request.with_course()
    memory.of(services).drafts[request.course.id, invocation.caller.id] = draft
    if roster:
        return await _preview(request, draft, "0", roster)
    buttons = (Button(name, _PREVIEW, f"{draft.token} {index}") for index, name in enumerate(draft.groupings))
    return card("This file divides the class in several ways. Which one has the teams?", buttons=tuple(buttons))


async def _preview_grouping(request: Request) -> Reply:
    draft, (_, index, *_) = _draft(request), [*request.row_ids, 0]
    if index >= len(draft.groupings):
        raise Refusal("Run /deskmate roster, and use its buttons.")
    roster = await asyncio.to_thread(read_roster, draft.file.name, draft.file.content, draft.groupings[index])
    return await _preview(request, draft, str(index), roster)


async def _preview(request: Request, draft: Draft, grouping: str, roster: Roster, opening: str = "") -> Reply:
    store = request.services.store
    async with store.read() as session:
        planned = await importing.prepare(store, session, request.course.id, roster, keep_missing=False)
    if planned.is_empty:
        return card(preview.NO_CHANGE)
    draft.shown[grouping] = roster, planned.gist
    argument = f"{draft.token} {grouping}"
    return pages(
        opening,
        Part("heading", "Preview: nothing is changed until you press Import"),
        *preview.paragraphs(planned, await _account_names(request, planned), await _about_channels(request, planned)),
        buttons=(
            Button("Import", _IMPORT, argument, primary=not planned.drops_many),
            *([Button("Import, but drop nobody", _IMPORT, f"{argument} {_KEEP_MISSING}")] if planned.dropped else []),
            Button("Cancel", _CANCEL, draft.token),
        ),
    )


async def _account_names(request: Request, planned: Plan) -> dict[str, str]:
    course = request.course
    names: dict[str, str] = {}
    team_ids = {team_id for each in planned.dropped if each.user for team_id in each.team_ids}
    async with request.services.store.read() as session:
        asked = [team.channel for team in await courses.teams(session, course.id) if team.id in team_ids]
    platform = request.services.platforms[course.platform]
    with suppress(AdapterError):  # the preview then gives their accounts' ids
        for channel in filter(None, asked[:_MAX_CHANNELS_ASKED]):
            readers = await platform.readers(Place(course.platform, course.space, channel))
            names |= {person.id: person.name for person in readers.people}
    return names


async def _about_channels(request: Request, planned: Plan) -> str:
    if not planned.new_teams:
        return ""
    course, platform = request.course, request.services.platforms[request.course.platform]
    async with request.services.store.read() as session:
        in_use = {course.report_channel, *(team.channel for team in await courses.teams(session, course.id))}
    seen, rivals = await platform.channels(course.space), {channels.own_name(platform, e) for e in planned.new_teams}
    chosen = (channels.choose(platform, team, rivals, seen, in_use) for team in planned.new_teams)
    adopted = list(dict.fromkeys(f"#{each.name}" for each in chosen if isinstance(each, Channel)))
    made = len(planned.new_teams) - len(adopted)
    making = f"I will make {counted(made, 'private channel')}. " if made else ""
    adopting = f"I will adopt {some_of(adopted, _ADOPTED_SHOWN)}. {preview.ADOPTION}"
    return (making + (adopting if adopted else "")).strip()


async def _import(request: Request) -> Reply:
    services, course, caller = request.services, request.course, request.invocation.caller
    draft, (_, grouping, option, *_) = _draft(request), [*request.invocation.argument.split(" "), "", ""]
    if grouping not in draft.shown:
        raise Refusal("Run /deskmate roster, and use its buttons.")
    (roster, gist), store = draft.shown[grouping], services.store
    async with store.write() as session:
        planned = await importing.prepare(store, session, course.id, roster, keep_missing=False)
        is_as_shown = planned.gist == gist
        if option == _KEEP_MISSING:
            planned = await importing.prepare(store, session, course.id, roster, keep_missing=True)
        if planned.is_empty:
            return card("There is nothing to import: the course already has all that is in this file.")
        if is_as_shown:
            now = services.clock()
            await importing.carry_out(store, session, course.id, planned, now, made_by=caller.name, tell=caller.id)
        unlinked = await rosters.unlinked(session, course.id)
    if not is_as_shown:
        return await _preview(request, draft, grouping, roster, "The course has changed since that preview.")
    memory.of(services).drafts.pop((course.id, caller.id), None)
    return _imported(request, planned, unlinked)


def _imported(request: Request, planned: Plan, unlinked: list[Listed]) -> Card:
    course = request.course
    finds_by_email = request.services.platforms[course.platform].finds_by_email
    by_email = sum(finds_by_email and bool(each.email) for each in unlinked)
    by_code = len(unlinked) - by_email
    return card(
        f"Imported: {importing.tally(planned)}.",
        "Deskmate is paused, so the channels wait until it is resumed."
        if course.paused
        else "I am seeing to the channels now, and will send you a direct message when that is done.",
        "I let students in as I find their accounts by e-mail address." if by_email else "",
        f"To get into their channel, {counted(by_code, 'student')} must link with a code. Press “Link codes” for a "
        "file to send them by mail merge."
        if by_code
        else "",
        "" if course.report_channel else REPORTS_NEXT,
        buttons=(codes.BUTTON,) if by_code else (),
    )


async def _cancel(request: Request) -> Reply:
    _draft(request)
    del memory.of(request.services).drafts[request.course.id, request.invocation.caller.id]
    return card("Cancelled. Nothing was changed, and I have kept no copy of the file.")


def _draft(request: Request) -> Draft:
    draft = memory.of(request.services).drafts.get((request.course.id, request.invocation.caller.id))
    token = request.invocation.argument.partition(" ")[0]
    if draft is None or draft.token != token or draft.expires_at <= request.services.clock():
        raise Refusal(
            "I no longer hold that file: I keep only your latest upload, until it is imported and for at most "
            f"{memory.DRAFT_LIFETIME.seconds // 60} minutes. Run /deskmate roster to see where things stand."
        )
    return draft


ACTIONS = (
    Action(UPLOAD, Role.ADMIN, _show_form),
    Action(_READ, Role.ADMIN, _read),
    Action(_PREVIEW, Role.ADMIN, _preview_grouping),
    Action(_IMPORT, Role.ADMIN, _import),
    Action(_CANCEL, Role.ADMIN, _cancel),
)
