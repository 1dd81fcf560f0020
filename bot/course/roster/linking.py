"""Links accounts to roster entries: by a code, or by e-mail where the platform knows addresses. Never by name."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime, timedelta
from math import ceil

from adapters.cards import Card, Option, card
from adapters.platform import AdapterError, Busy
from bot.actions import Action, Request, Role
from bot.course.roster import codes, memory
from bot.errors import Refusal
from bot.services import Services
from bot.words import counted, listed
from storage import audit, courses, roster_chores, rosters
from storage.rosters import Listed
from storage.store import Session

_SOON, _OFTEN, _SELDOM = timedelta(minutes=1), timedelta(minutes=10), timedelta(hours=6)
# Listing a workspace is slow, and late joiners grow rare: the wait is this share of the roster's age.
_SLOWING = 100
_ASK_STAFF = "If you have none, ask your course's staff."


async def emails_due(services: Services) -> Sequence[int]:
    async with services.store.read() as session:
        return await roster_chores.emails_due(session, services.platforms, services.clock())


async def link_by_email(services: Services, course_id: int) -> None:
    started = services.clock()
    async with services.store.read() as session:
        course, sought = await courses.get(session, course_id), await _with_address(session, course_id)
    platform, failure = services.platforms[course.platform], None
    try:
        people = await platform.people_by_email(course.space) if sought and platform.finds_by_email else {}
    except AdapterError as error:
        people, failure = {}, error

    linked, erased = 0, False
    for student_id in [each.student_id for each in sought if each.email in people]:
        # One at a time, so that a large class does not hold up every other writer.
        async with services.store.write() as session:
            entry = await rosters.still_unlinked(session, student_id)
            if entry and (person := people.get(entry.email)) and not await _is_linked(session, course_id, person.id):
                erased |= await rosters.link(session, entry, person.id, services.clock())
                linked += 1

    now = services.clock()
    async with services.store.write() as session:
        if (watch := await roster_chores.find_watch(session, course_id)) is None:
            return
        if linked:
            audit.record(session, course_id, "Deskmate", f"Linked {counted(linked, 'account')} by e-mail", now)
        wait = min(max((now - (watch.imported_at or now)) / _SLOWING, _OFTEN), _SELDOM)
        goes_on = platform.finds_by_email and await _with_address(session, course_id)
        is_urgent = isinstance(failure, Busy) or (watch.imported_at or started) > started
        watch.emails_due_at = now + (_SOON if is_urgent else wait) if goes_on else None
        watch.emails_problem = str(failure) if failure else None
    if erased:
        await services.store.scrub()


async def _with_address(session: Session, course_id: int) -> list[Listed]:
    entries = await rosters.unlinked(session, course_id)
    holders = Counter(each.email for each in entries)
    return [each for each in entries if each.email and holders[each.email] == 1]


async def _is_linked(session: Session, course_id: int, user: str) -> bool:
    """Somebody who was dropped may link again: their address or id may have changed."""
    student = await rosters.with_account(session, course_id, user)
    return student is not None and not student.key.dropped


async def _link(request: Request) -> Card:
    services, place, user = request.services, request.invocation.place, request.invocation.caller.id
    typed, now = request.invocation.argument.strip(), services.clock()
    if not typed:
        return await _without_code(request)
    guesses = _recent_guesses(request, now)
    guesses.append(now)  # before any waiting, so that many at once count as many
    async with services.store.write() as session:
        entry = await rosters.with_code(session, place.platform, place.space, codes.fingerprint(services.store, typed))
        course_id = entry.course_id if entry else request.known_course.id if request.known_course else 0
        if await _is_linked(session, course_id, user):
            opening = "Your account is already linked. If it is to the wrong person, tell your course's staff."
            return await _welcome(session, course_id, user, now, opening)
        if entry is None or entry.key.dropped:
            raise Refusal(
                "That code is wrong, or has been used. A code looks like 7KQ2M-X9PWD. "
                "Check yours, or ask your course's staff for it."
            )
        erased = await rosters.link(session, entry, user, now)
        audit.record(session, course_id, "Deskmate", "Linked an account by its code", now)
        reply = await _welcome(session, course_id, user, now, f"Your account is now linked to {entry.name}.")
    guesses.clear()
    if erased:
        await services.store.scrub()
    return reply


def _recent_guesses(request: Request, now: datetime) -> list[datetime]:
    account = request.invocation.place.platform, request.invocation.caller.id
    guesses = memory.of(request.services).guesses.setdefault(account, [])
    guesses[:] = [each for each in guesses if each > now - memory.GUESS_WINDOW]
    if len(guesses) >= memory.MAX_GUESSES:
        minutes = ceil((guesses[0] + memory.GUESS_WINDOW - now) / timedelta(minutes=1))
        raise Refusal(f"That is too many tries. Try again in {counted(minutes, 'minute')}.")
    return guesses


async def _without_code(request: Request) -> Card:
    how = f"Type /deskmate link and then the code that your course sent you. {_ASK_STAFF}"
    if request.known_course is None:
        return card(how)
    course, user, now = request.course, request.invocation.caller.id, request.services.clock()
    async with request.services.store.write() as session:
        if await _is_linked(session, course.id, user):
            return await _welcome(session, course.id, user, now, "Your account is already linked.")
        watch = await roster_chores.find_watch(session, course.id)
        if watch is None or watch.imported_at is None:
            return card("This course has no roster, so there is nothing to link. Just write in your team's channel.")
        if watch.emails_due_at is None or not request.services.platforms[course.platform].finds_by_email:
            return card(how)
        watch.emails_due_at = min(watch.emails_due_at, now + _SOON)
    return card("If your e-mail address here is the one on the roster, I'll link you within a minute. If not:", how)


async def _welcome(session: Session, course_id: int, user: str, now: datetime, opening: str) -> Card:
    """It also lets them in again, in case they left the channel or the server."""
    course, teams = await courses.get(session, course_id), await rosters.teams_of(session, course_id, user)
    if not teams:
        return card(opening, f"You have no team in {course.name} yet. Once you do, I'll let you into its channel.")
    for team in teams:
        await roster_chores.owe_access(session, team.id, user, now, allowed=True)
    is_ready = all(team.channel for team in teams) and not course.paused
    return card(
        opening,
        f"Your team in {course.name} is {listed([team.name for team in teams])}. "
        f"I'll let you into its channel {'now' if is_ready else 'as soon as it is ready'}. "
        "The notice there says what I store, and lets you choose.",
    )


ACTIONS = (
    Action(
        "link",
        Role.ANYONE,
        _link,
        "Link your account to the class roster, to get into your team's channel",
        Option("code", "The code that your course sent you"),
    ),
)
