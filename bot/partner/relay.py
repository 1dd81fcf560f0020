"""Passes what one classmate writes on to the other, whole."""

import re
from collections.abc import Iterator
from datetime import datetime

from adapters.cards import Card, File, Part, card
from bot.partner import pairing, pastes
from storage.store import Session
from storage.students import Enrolment
from storage.tables import Pairing, Turn

# Discord's escapes can double a text, and what they push past its limit is cut.
_ROOM = 1700
_MARKS_OF_A_LINE, _MARKS_OF_A_PART = 2, 40
_FENCED = re.compile(r"```(?:(?:py(?:thon3?)?|java|js|c|cpp|sql|r|diff|sh|bash|te?xt)?[ \t]*\n)?(.*?)```", re.DOTALL)
_INDENTED = re.compile(r"^(?:[ \xa0]{2}|\t)", re.MULTILINE)


async def pass_on(
    session: Session, current: Pairing, writer: Enrolment, turn: Turn, now: datetime, edited_at: datetime | None = None
) -> None:
    name = writer.name or "Your classmate"
    if edited_at:
        key, cards = f"relay:{turn.id}:{edited_at.isoformat()}", cards_for(f"{name} (edited)", turn.text)
    else:
        key, cards = f"relay:{turn.id}", cards_for(name, turn.text, turn.code or "")
    for number, each in enumerate(cards):
        await pairing.tell(session, current, f"{key}:{number}", each, now, except_to=writer.student_id, turn=turn)


def cards_for(heading: str, text: str, attached: str = "") -> list[Card]:
    """Words are quoted, so that nobody can pass theirs off as the bot's."""
    as_file = len(attached) > _ROOM
    groups: list[list[Part]] = []
    used = _ROOM
    for part in [*_parts(text), Part("code", "" if as_file else attached)]:
        for piece in _pieces(part.text):
            if used + _size(piece) > _ROOM:
                groups.append([])
                used = 0
            groups[-1].append(Part(part.style, piece))
            used += _size(piece) + _MARKS_OF_A_PART
    cards = [card(Part("heading", heading), *group) for group in groups]
    file = File("attached.txt", attached.encode(errors="replace"))
    return [*cards, card(Part("heading", heading), files=(file,))] if as_file else cards


def _parts(text: str) -> Iterator[Part]:
    for position, piece in enumerate(_FENCED.split(text)):
        # A quote would not keep the indentation of a bare paste or a traceback.
        is_code = position % 2 or _INDENTED.search(piece) or pastes.separate(piece)[1]
        yield Part("code", piece.strip("\n")) if is_code else Part("quote", piece.strip())


def _pieces(text: str) -> Iterator[str]:
    """Each fits a card. A line is broken only if it alone does not, and then at a space if it has one."""
    piece = ""
    for line in re.findall(rf".{{0,{_ROOM - 3}}}(?:\n|\Z)|.{{1,{_ROOM - 3}}} |.{{{_ROOM - 2}}}", text):
        if _size(piece + line) > _ROOM:
            yield from _unless_blank(piece)
            piece = ""
        piece += line
    yield from _unless_blank(piece)


def _unless_blank(piece: str) -> list[str]:
    return [piece.removesuffix("\n")] if piece.strip() else []


def _size(text: str) -> int:
    return len(text) + _MARKS_OF_A_LINE * text.count("\n")
