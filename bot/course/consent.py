"""The notice that tells a student what is stored, and their answer to it."""

from collections.abc import Awaitable, Callable
from datetime import datetime
from functools import partial

from adapters.cards import Button, Card, Part, card
from bot import outbox
from bot.actions import Action, Request, Role
from bot.errors import Refusal
from bot.services import Services
from storage import courses, nudges, rosters, students
from storage.store import Session
from storage.students import Enrolment
from storage.tables import Choice, ConsentMode, Course, Team

TAKE_PART = "take-part"
_ERASE_ENTRY = (
    "If you are on the class roster, I cannot tell which entry is yours. "
    "Use /deskmate link, and I erase its name and address too. You stay out."
)
# Given a student's id, in the transaction that erases them.
BeforeLeaving = Callable[[Session, int, datetime], Awaitable[None]]


def notice(services: Services, course: Course, opening: str = "", then: str = "") -> Card:
    """`then` is a command, with its argument, that goes ahead once they take part."""
    partner = "You can also pair-program with me."
    if services.uses_outside_model:
        partner += " What you write in a pairing goes to a model server that your course chose, without names."
    stored = (
        f"I store what you write in your team's channel, encrypted, and delete the text after {course.retention_days} "
        "days. Counts stay until the term ends. I rate each sentence as inclusive, neutral or exclusive"
    )
    if course.consent_mode is ConsentMode.NOTICE:
        terms = f"Your course has collected consent for this, so unless you stay out, {stored}. If you take part, I"
        until = "I send you no direct message unless you take part."
    else:
        terms, until = f"If you take part, {stored}, and", "Until you choose, I store nothing you write."
    return card(
        opening,
        Part("heading", "Deskmate is an AI that helps teams keep everyone in the work"),
        f"{terms} may send you a private tip now and then. {partner}",
        "Staff see how many messages each member wrote, and totals for the team. They never see your "
        "ratings, your tips or your direct messages with me. None of it is for grading.",
        f"{until} Teammates are not told your choice. /deskmate me lets you change it, and see or erase your data.",
        buttons=(
            Button("Take part", TAKE_PART, f"{Choice.WITH_TIPS} {then}".strip(), primary=True),
            Button("Take part without tips", TAKE_PART, f"{Choice.WITHOUT_TIPS} {then}".strip()),
            Button("Stay out", "leave"),
        ),
    )


async def post_notice(
    services: Services, session: Session, course: Course, team: Team, *, changed: bool = False
) -> None:
    """Call it once the team has a channel."""
    now = services.clock()
    content = notice(services, course, "Your course has changed what I store, or for how long." if changed else "")
    key = f"notice:{team.id}" + (f":{now:%F %T} {course.consent_mode} {course.retention_days}" if changed else "")
    await outbox.post(session, key, course.id, content, now, channel=team.channel, team_id=team.id)


def status(course: Course, enrolment: Enrolment | None, now: datetime) -> str:
    consent = enrolment.consent if enrolment else None
    if course.consent_mode is ConsentMode.NOTICE and (consent is None or consent.choice is Choice.PRESUMED):
        return (
            "You have not chosen yet. In this course I store what you write in your team's channel unless you stay out."
        )
    if consent is None or consent.choice is Choice.OUT:
        return "You are not taking part, so I store nothing you write."
    if consent.choice is Choice.WITHOUT_TIPS:
        return "You are taking part, without tips."
    if consent.tips_paused_until and consent.tips_paused_until > now:
        return f"You are taking part. Tips are paused until {consent.tips_paused_until:%d %B}."
    if consent.inbox_closed_at:
        return "You are taking part, but my last direct message could not reach you. Allow them to get tips."
    return "You are taking part, with private tips."


async def _show_notice(request: Request) -> Card:
    services, course = request.services, request.course
    return notice(services, course, f"{course.name}: {status(course, request.enrolment, services.clock())}")


async def _take_part(request: Request) -> Card:
    caller, now = request.invocation.caller, request.services.clock()
    chosen, _, then = request.invocation.argument.partition(" ")
    if chosen not in (Choice.WITH_TIPS, Choice.WITHOUT_TIPS):
        raise Refusal("Use /deskmate join and choose one of its buttons.")
    choice = Choice(chosen)
    async with request.services.store.write() as session:
        enrolment = await students.opt_in(session, request.course.id, caller.id, caller.name, choice, now)
        if choice is Choice.WITHOUT_TIPS:
            await nudges.cancel_unsent_for_student(session, enrolment.student_id)
        await _join_team_here(session, request)
    return card(
        f"Thanks. {status(request.course, enrolment, now)}",
        "" if then else "To pair with me, use /deskmate pair, or mention me in your team's channel.",
    )


async def _leave(request: Request, *, before: BeforeLeaving) -> Card:
    services = request.services
    async with services.store.write() as session:
        if request.enrolment:
            await before(session, request.enrolment.student_id, services.clock())
        await students.opt_out(session, request.course.id, request.invocation.caller.id, services.clock())
        await _join_team_here(session, request)
        linked = request.enrolment and request.enrolment.on_roster
        may_be_listed = not linked and await rosters.unlinked(session, request.course.id)
    await services.store.scrub()
    return card(
        "You are out. I have deleted any messages, ratings, tips and pairings of yours that I held, "
        "and will store nothing you write. To come back, use /deskmate join.",
        "If you were waiting for a TA's answer, it can no longer reach you. /deskmate ask-ta still works.",
        _ERASE_ENTRY if may_be_listed else "",
    )


async def _join_team_here(session: Session, request: Request) -> None:
    """Whatever the choice, a report must know that the team has this member."""
    place, user = request.invocation.place, request.invocation.caller.id
    team = await courses.find_team(session, place.platform, place.space, place.channel)
    if team and user not in await courses.staff(session, team.course_id):
        student = await students.enrol(session, team.course_id, user)
        if not student.on_roster:
            await students.join_team(session, team.id, [student.student_id], request.services.clock())


def actions(before_leaving: BeforeLeaving) -> tuple[Action, ...]:
    leave = partial(_leave, before=before_leaving)
    return (
        Action("join", Role.ANYONE, _show_notice, "See what is stored, and choose to take part"),
        Action(TAKE_PART, Role.ANYONE, _take_part),
        Action("leave", Role.ANYONE, leave, "Stop taking part, and delete what you wrote from Deskmate"),
    )
