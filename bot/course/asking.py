"""`/deskmate ask-ta`: a student writes to staff in confidence, after seeing just what is shared."""

from datetime import timedelta

from adapters.cards import Button, Card, Field, FieldError, Form, Part, Reply, card
from bot import outbox
from bot.actions import Action, Request, Role
from bot.course import passing_on
from bot.errors import Refusal
from bot.words import listed
from storage import courses, help_requests, students
from storage.store import Session
from storage.tables import Course, HelpRequest, Team

MAX_LENGTH = 2000
PER_DAY = 5
_NAMED, _UNNAMED = "1", "0"


def _text_form(title: str, action: str, label: str, hint: str, argument: str = "") -> Form:
    return Form(title, action, (Field("text", label, kind="paragraph", hint=hint),), argument)


def _typed(request: Request) -> str | FieldError:
    text = request.invocation.fields.get("text", "").strip()
    return text if 0 < len(text) <= MAX_LENGTH else FieldError("text", f"Write 1 to {MAX_LENGTH:,} characters.")


async def _show_form(request: Request) -> Form:
    if not request.course.report_channel:
        async with request.services.store.read() as session:
            if not await courses.staff(session, request.course.id):
                raise Refusal(passing_on.unreachable(request.course))
    hint = "Nothing is sent until you have seen a preview, and chosen whether to be named."
    return _text_form("Ask a TA in confidence", "preview-request", "What would you like help with?", hint)


async def _own_team(session: Session, request: Request, student_id: int) -> Team | None:
    """The team whose channel this is, unless the student is known to be in others."""
    place = request.invocation.place
    own = await students.teams(session, student_id)
    here = await courses.find_team(session, place.platform, place.space, place.channel)
    return here if here in own or not own else own[-1]


async def _preview(request: Request) -> Reply:
    course, caller = request.course, request.invocation.caller
    if isinstance(text := _typed(request), FieldError):
        return text
    async with request.services.store.write() as session:
        student = await students.enrol(session, course.id, caller.id)
        team = await _own_team(session, request, student.student_id)
        team_id = team.id if team else None
        draft = await help_requests.draft(session, student.student_id, team_id, text, request.services.clock())
        first = next(iter(await passing_on.circles(session, course.id, team_id)), [])
    names = [member.name or "a TA" for member in first]
    readers = listed(names) if 0 < len(names) <= 5 else "the course's staff"
    return card(
        Part("heading", "Nothing is sent yet"),
        f"This is what {readers} will read{f', with the name of your team, {team.name}' if team else ''}:",
        Part("quote", text),
        "None of your chat or tips goes with it, and I tell your teammates nothing. If I can't reach them, it goes to "
        "other staff. The staff's report will say that somebody in the team asked for help, but not who or why.",
        "Without your name, they can still answer through me, by direct message. In a small team, they may guess.",
        buttons=(
            Button("Send with my name", "send-request", f"{draft.id} {_NAMED}", primary=True),
            Button("Send without my name", "send-request", f"{draft.id} {_UNNAMED}"),
            Button("Cancel", "cancel-request", str(draft.id)),
        ),
    )


async def _own_draft(session: Session, request: Request) -> HelpRequest:
    draft = await help_requests.find(session, request.row_id)
    if draft is None or request.enrolment is None or draft.student_id != request.enrolment.student_id:
        raise Refusal("I hold no such draft of yours, and sent nothing. Use /deskmate ask-ta to write one.")
    if draft.sent_at:
        raise Refusal("That request is sent already. /deskmate me shows whether it arrived.")
    return draft


async def _send(request: Request) -> Card:
    now, named = request.services.clock(), request.invocation.argument.endswith(f" {_NAMED}")
    contacts = request.course.contacts
    urgent = f"If it is urgent, turn to: {contacts}" if contacts else "If it is urgent, contact your instructor too."
    async with request.services.store.write() as session:
        draft = await _own_draft(session, request)
        if await help_requests.sent_since(session, draft.student_id, now - timedelta(days=1)) >= PER_DAY:
            raise Refusal(f"I pass on {PER_DAY} requests a day for each student, so this one is not sent. {urgent}")
        draft.sent_at, draft.name = now, request.invocation.caller.name if named else None
    return card(
        f"Request {draft.id} is on its way, {'with' if named else 'without'} your name. Thank you for speaking up.",
        f"/deskmate me shows whether it arrived, and I'll message you if it cannot. {urgent}",
    )


async def _cancel(request: Request) -> Card:
    async with request.services.store.write() as session:
        await help_requests.discard_draft(session, (await _own_draft(session, request)).student_id)
    await request.services.store.scrub()
    return card("Cancelled. Nothing was sent, and the draft is deleted.")


async def _course_of(session: Session, ids: list[int]) -> Course | None:
    found = await help_requests.find(session, ids[0])
    return await courses.of_student(session, found.student_id) if found else None


async def _show_answer_form(request: Request) -> Form:
    hint = "The student gets it by direct message, with your name."
    return _text_form(f"Answer request {request.row_id}", "send-answer", "Your answer", hint, str(request.row_id))


async def _answer(request: Request) -> Reply:
    services, caller, now = request.services, request.invocation.caller, request.services.clock()
    if isinstance(text := _typed(request), FieldError):
        return text
    async with services.store.write() as session:
        found = await help_requests.find(session, request.row_id)
        if (
            found
            and found.sent_at
            and (student := await students.get(session, found.student_id)).course_id == request.course.id
        ):
            words = card(
                f"{caller.name} answered your request {found.id}:",
                Part("quote", text),
                buttons=(Button("Write again", "ask-ta"),),
            )
            key = f"answer:{found.id}:{services.store.fingerprint(f'{caller.id} {text}')}"
            await outbox.post(
                session, key, student.course_id, words, now, user=student.user, student_id=student.student_id
            )
    # The same if the request is gone, which would show that the student has since opted out.
    return card("I am passing that on if I can still reach the student. I cannot tell you whether it arrives.")


ACTIONS = (
    Action("ask-ta", Role.ANYONE, _show_form, "Ask a TA for help in confidence, with or without your name"),
    Action("preview-request", Role.ANYONE, _preview),
    Action("send-request", Role.ANYONE, _send),
    Action("cancel-request", Role.ANYONE, _cancel),
    Action(passing_on.ANSWER, Role.STAFF, _show_answer_form, course_of=_course_of),
    Action("send-answer", Role.STAFF, _answer, course_of=_course_of),
)
