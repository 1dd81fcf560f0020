"""The job that takes a request for help to the team's TAs, then to other staff, until one of them has it."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from adapters.cards import Button, Card, Part, card
from bot import outbox
from bot.report_channel import exposure
from bot.services import Services
from storage import courses, help_requests, students
from storage.store import Session
from storage.tables import Course, Delivery, HelpRequest, Staff

ANSWER = "answer-request"


async def circles(session: Session, course_id: int, team_id: int | None) -> list[list[Staff]]:
    """Whom to try, in order."""
    staff, duties = await courses.staff_list(session, course_id), await courses.duties(session, course_id)
    own = [member for member in staff if team_id in duties.get(member.user, ())]
    return [circle for circle in (own, [member for member in staff if member not in own]) if circle]


def unreachable(course: Course) -> str:
    return f"I can't reach any of this course's staff. Please turn to {course.contacts or 'your instructor'} yourself."


async def due(services: Services) -> Sequence[int]:
    async with services.store.read() as session:
        return await help_requests.awaiting_a_step(session, services.platforms)


async def step(services: Services, request_id: int) -> None:
    async with services.store.read() as session:
        if (request := await help_requests.find(session, request_id)) is None:
            return
        course = await courses.of_student(session, request.student_id)
        tried = await help_requests.cards(session, request_id)
        reached = any(each.state is Delivery.SENT for each in tried)
        users = await _next_users(session, course, request, {each.user for each in tried})
    channel = None if reached or users or any(each.channel for each in tried) else course.report_channel
    if channel and (await exposure(services, course, channel)).problem:
        channel = None

    async with services.store.write() as session:
        if (request := await help_requests.find(session, request_id)) is None:
            return
        now = services.clock()
        owners: dict[str, Any] = {"student_id": request.student_id, "request_id": request_id}
        if not reached and (users or channel):
            words = await _card(session, request)
            for kind, to in [("user", user) for user in users] or [("channel", str(channel))]:
                key = f"request:{request_id}:{services.store.fingerprint(to)}"
                await outbox.post(
                    session, key, course.id, words, now, worth_sending_for=timedelta(hours=1), **{kind: to}, **owners
                )
            return
        request.reached, request.text, request.name = reached, None, None
        if not reached:
            user = (await students.get(session, request.student_id)).user
            words = card(f"Your request {request_id} did not arrive. {unreachable(course)}")
            await outbox.post(session, f"request:{request_id}:failed", course.id, words, now, user=user, **owners)


async def _next_users(session: Session, course: Course, request: HelpRequest, tried: set[str | None]) -> list[str]:
    untried = (
        [member.user for member in circle if member.user not in tried]
        for circle in await circles(session, course.id, request.team_id)
    )
    return next(filter(None, untried), [])


async def _card(session: Session, request: HelpRequest) -> Card:
    team = f" in {(await courses.get_team(session, request.team_id)).name}" if request.team_id else ""
    return card(
        Part("heading", f"Request {request.id}, in confidence"),
        f"{request.name or 'A student'}{team} asks for help{'' if request.name else ', and chose not to be named'}:",
        Part("quote", request.text or ""),
        "Their teammates have not been told. Please keep it that way unless the student agrees.",
        buttons=(Button("Answer the student", ANSWER, str(request.id), primary=True),),
    )
