"""Files sent to the bot: a student's code, or an exercise from staff."""

import asyncio
from pathlib import PurePosixPath

from adapters.cards import Card, card, shorten
from adapters.events import Attachment, MessagePosted
from adapters.files.text import decode
from adapters.platform import AdapterError
from bot.errors import Refusal
from bot.partner import exercise as exercises
from bot.partner import library
from bot.partner.workbench import Workbench
from bot.services import Services
from storage import courses

_MAX_FILES = 5
_CODE_SUFFIXES = {".py", ".txt", ".java", ".js", ".ts", ".c", ".h", ".cpp", ".cs", ".go", ".rs", ".r", ".rb", ".sql"}


def has_code(message: MessagePosted) -> bool:
    return any(_suffix(each) in _CODE_SUFFIXES for each in message.attachments)


async def code_in(services: Services, message: MessagePosted) -> str:
    """Raises `AdapterError`, in words for the student."""
    platform = services.platforms[message.place.platform]
    files = [each for each in message.attachments if _suffix(each) in _CODE_SUFFIXES]
    if len(files) > _MAX_FILES:
        raise AdapterError(f"I can read {_MAX_FILES} files at once. Send just the one that we are working on.")
    if not files and not message.text.strip():
        raise AdapterError("I can read code, but no pictures or documents. Paste it, or attach the .py file.")
    texts = [decode(await platform.download(each, exercises.MAX_FILE_BYTES), each.name) for each in files]
    return "\n\n".join(text.strip("\n") for text in texts).rstrip()


async def take_exercise(services: Services, workbench: Workbench, message: MessagePosted) -> Card | None:
    """None unless staff sent the bot a zip."""
    place, archive = message.place, next((each for each in message.attachments if _suffix(each) == ".zip"), None)
    if archive is None or not (place.direct or message.mentions_bot):
        return None
    async with services.store.read() as session:
        staffed = await courses.staffed_by(session, place.platform, place.space, message.author.id)
    if not staffed:
        return None
    if len(staffed) > 1:
        return card("You are staff in several courses. Mention me with the zip in that course's staff channel.")
    try:
        content = await services.platforms[place.platform].download(archive, exercises.MAX_ZIP_BYTES)
        exercise = await asyncio.to_thread(exercises.from_zip, content, shorten(archive.name, 80))
        verdict = await library.check(exercise, workbench)
        async with services.store.write() as session:
            name = await library.add(session, staffed[0].id, PurePosixPath(archive.name).stem, exercise)
    except (AdapterError, Refusal) as refusal:
        return card(str(refusal))
    exposed = exercise.solution and not place.direct and place.channel != staffed[0].report_channel
    return card(
        f"I have added {name}. {verdict} Students start it with /deskmate pair {name}.",
        "Its solution is in that zip, so delete your message if students can read this channel." if exposed else "",
    )


def _suffix(attachment: Attachment) -> str:
    return PurePosixPath(attachment.name).suffix.casefold()
