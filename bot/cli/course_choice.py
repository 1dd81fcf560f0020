"""Finds the course that a command means."""

from adapters.terminal import printable
from bot.errors import Refusal
from storage import courses
from storage.store import Store
from storage.tables import Course


async def known_courses(store: Store) -> list[Course]:
    async with store.read() as session:
        return list(await courses.all_courses(session))


def one_of(known: list[Course], wanted: str | None) -> Course:
    if not known:
        raise Refusal(
            "There is no course yet. Run /deskmate settings in chat first, and use the bot's DESKMATE_HOME here."
        )
    typed = (wanted or "").strip().casefold()
    matches = [each for each in known if wanted is None or typed in (each.name.casefold(), each.space.casefold())]
    if len(matches) == 1:
        return matches[0]
    cause = "Several courses fit." if matches else f"There is no course {wanted}."
    listed = "; ".join(f"{each.name} ({each.platform}, id {each.space})" for each in known)
    raise Refusal(printable(f"{cause} Give --course the name or id of one: {listed}."))
