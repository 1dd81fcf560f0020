"""Files sent to the bot: a student's code, or an exercise from staff. No other file is ever downloaded."""

import asyncio
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from adapters.cards import shorten
from adapters.events import Attachment, MessagePosted
from adapters.files.text import decode
from adapters.platform import AdapterError
from bot.errors import Refusal
from bot.partner import exercise as exercises
from bot.partner import library
from bot.partner.availability import why_not
from bot.partner.workbench import Workbench
from bot.services import Services
from storage import courses, pairings, students
from storage.store import Session
from storage.tables import Course

_MAX_FILES = 5
_CODE_SUFFIXES = {".py", ".txt", ".java", ".js", ".ts", ".c", ".h", ".cpp", ".cs", ".go", ".rs", ".r", ".rb", ".sql"}
_TOO_MANY = f"I can read {_MAX_FILES} files at once. Send just the one that you are working on."
_NOT_CODE = "I can't read or pass on pictures and documents. Paste the text, or attach the .py file."
_NOT_STAFF = (
    "I open a zip only to add an exercise, which is for staff: an admin names them with /deskmate add-staff. "
    "To share code, paste it or attach the .py file."
)


@dataclass(frozen=True)
class Received:
    code: str = field(default="", repr=False)
    answer: str = ""
    """For the sender."""
    is_all: bool = False
    """The message needs nothing more."""


def may_be_opened(message: MessagePosted) -> bool:
    """As far as the message alone tells."""
    in_reach = message.place.direct or message.mentions_bot or message.place.thread is not None
    return in_reach and any(_suffix(each) in {*_CODE_SUFFIXES, ".zip"} for each in message.attachments)


async def receive(services: Services, workbench: Workbench, message: MessagePosted) -> Received:
    place = message.place
    if not message.attachments:
        return Received()
    archive = next((each for each in message.attachments if _suffix(each) == ".zip"), None)
    async with services.store.read() as session:
        if await pairings.find_turns(session, place.platform, place.channel, [message.id]):
            return Received()
        staffed = await courses.staffed_by(session, place.platform, place.space, message.author.id)
        for_partner = await _is_for_partner(session, message)
    if archive and staffed and (place.direct or message.mentions_bot):
        return Received(answer=await _add_exercise(services, workbench, message, archive, staffed), is_all=True)
    if not for_partner:
        return Received(answer=_NOT_STAFF, is_all=True) if archive and place.direct else Received()
    try:
        code, answer = await _code_in(services, message), ""
    except AdapterError as error:
        code, answer = "", str(error)
    if not answer and any(_suffix(each) not in _CODE_SUFFIXES for each in message.attachments):
        answer = _NOT_STAFF if archive else _NOT_CODE
    elif not (answer or code):
        answer = "That file is empty. Save it, and send it again."
    return Received(code, answer, is_all=place.direct and not (code or message.text.strip()))


async def _is_for_partner(session: Session, message: MessagePosted) -> bool:
    place = message.place
    enrolments = await students.of_user(session, place.platform, place.space, message.author.id)
    consenting = [student for student in enrolments if student.took_part_at(message.sent_at)]
    if all([why_not(await courses.get(session, student.course_id)) for student in consenting]):
        return False
    team = None if place.direct else await courses.find_team(session, place.platform, place.space, place.channel)
    if team is None:
        return place.direct
    if message.author.id in await courses.staff(session, team.course_id):
        return False
    paired = place.thread and await pairings.open_in(session, team.course_id, message.place.channel, place.thread)
    return message.mentions_bot or bool(paired and _code_files(message))


async def _code_in(services: Services, message: MessagePosted) -> str:
    platform, files = services.platforms[message.place.platform], _code_files(message)
    if len(files) > _MAX_FILES:
        raise AdapterError(_TOO_MANY)
    texts = [decode(await platform.download(each, exercises.MAX_FILE_BYTES), each.name) for each in files]
    return "\n\n".join(text.strip("\n") for text in texts).rstrip()


async def _add_exercise(
    services: Services, workbench: Workbench, message: MessagePosted, archive: Attachment, staffed: list[Course]
) -> str:
    if len(staffed) > 1:
        return "You are staff in several courses. Mention me with the zip in that course's staff channel."
    place, [course] = message.place, staffed
    try:
        name = library.checked_name(PurePosixPath(archive.name).stem)
        content = await services.platforms[place.platform].download(archive, exercises.MAX_ZIP_BYTES)
        exercise = await asyncio.to_thread(exercises.from_zip, content, shorten(archive.name, 80))
        verdict = await library.check(exercise, workbench)
        async with services.store.write() as session:
            replaced = await library.add(session, course.id, name, exercise)
    except (AdapterError, Refusal) as refusal:
        return str(refusal)
    exposed = exercise.solution and not place.direct and place.channel != course.report_channel
    warning = " Its solution is in that zip, so delete your message if students can read this channel."
    return library.receipt(name, verdict, replaced=replaced) + (warning if exposed else "")


def _code_files(message: MessagePosted) -> list[Attachment]:
    return [each for each in message.attachments if _suffix(each) in _CODE_SUFFIXES]


def _suffix(attachment: Attachment) -> str:
    return PurePosixPath(attachment.name).suffix.casefold()
