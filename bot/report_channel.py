"""Whether a channel is fit for reports, which students must not see."""

from adapters.events import Place
from adapters.platform import AdapterError, Busy, Finding, Platform
from bot.services import Services
from bot.words import counted, listed
from storage import courses
from storage.store import Store
from storage.tables import Course

SUBJECT = "Report channel's readers"
_NAMES_SHOWN = 5


async def exposure(services: Services, course: Course, channel: str) -> Finding:
    """Has a problem unless only staff and admins can read it. The problem may name people, so never log it.

    Call it outside any transaction. It raises only `Busy`: a lasting failure to tell is a problem too.
    """
    return await exposure_on(services.platforms[course.platform], services.store, course, channel)


async def exposure_on(platform: Platform, store: Store, course: Course, channel: str) -> Finding:
    try:
        readers = await platform.readers(Place(course.platform, course.space, channel))
    except Busy:
        raise
    except AdapterError as error:
        return Finding(SUBJECT, "I cannot tell who can read the report channel.", str(error))
    if readers.everyone:
        return Finding(
            SUBJECT,
            "Every member, students included, can read the report channel.",
            "Make it private, or run /deskmate reports in a channel that only staff can read.",
        )
    async with store.read() as session:
        allowed = await courses.staff(session, course.id) | readers.admins
    if others := sorted(person.name for person in readers.people if person.id not in allowed):
        unnamed = len(others) - _NAMES_SHOWN
        names = listed(others[:_NAMES_SHOWN] + ([counted(unnamed, "other")] if unnamed > 0 else []))
        return Finding(
            SUBJECT,
            f"{names} can read the report channel, and {'is' if len(others) == 1 else 'are'} not staff.",
            "Take students out of that channel, and name staff with /deskmate add-staff.",
        )
    if readers.unlisted_roles:
        return Finding(
            SUBJECT,
            "I cannot see who holds these roles, which can read the report channel: "
            f"{listed(sorted(readers.unlisted_roles))}.",
            "Give staff access to that channel by name in place of the role, or switch on Server Members Intent "
            "in the developer portal, under Bot.",
        )
    return Finding(SUBJECT)
