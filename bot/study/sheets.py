"""Deals the points out to raters, blind."""

import base64
import hashlib
import random
from collections.abc import Sequence
from pathlib import Path

from adapters.files.tables import heading, read_table
from bot.errors import Refusal
from bot.study import workbook
from bot.study.context import context_of, reply_as_shown
from bot.study.criteria import COMMENT, CRITERIA, ID
from bot.study.folder import Folder
from bot.study.records import Assignment, Point, Reply

ANSWER_COLUMNS = [heading(criterion.heading) for criterion in CRITERIA]
NEEDED_COLUMNS = [[ID], *([criterion.heading] for criterion in CRITERIA)]


def reply_id(rater: str, point: Point, reply: Reply) -> str:
    """Made from the content, so that a sheet from another study, or about a replaced reply, matches nothing."""
    digest = hashlib.sha256(f"{rater}{point.model_dump_json()}{reply.model_dump_json()}".encode()).digest()
    return f"R-{base64.b32encode(digest[:5]).decode()}"


def make(folder: Folder, raters: int, overlap: int, seed: int) -> dict[Path, list[workbook.Item]]:
    """A workbook for each rater. Each point goes to `overlap` of them."""
    study, replies, chance = folder.study, folder.replies(), random.Random(seed)
    _check(folder, raters, overlap)
    replaced = _blank_workbooks(folder.sheets)
    contexts = {point.id: context_of(study, point) for point in study.points}
    # Dealt source by source, so that a harsh rater weighs on each source alike.
    deck = sorted(chance.sample(study.points, len(study.points)), key=lambda point: point.recorded.source)
    seats = [point for point in deck for _ in range(overlap)]
    key, books = {}, {}
    for number in range(raters):
        rater, items = f"rater-{number + 1}", []
        for point in _shuffled(seats[number::raters], chance):
            context, shown = contexts[point.id], []
            for reply in chance.sample(replies[point.id], len(replies[point.id])):
                its_id = reply_id(rater, point, reply)
                key[its_id] = Assignment(rater=rater, point=point.id, source=reply.source)
                shown.append((its_id, reply_as_shown(reply, context.code)))
            items.append((context, shown))
        books[folder.sheets / f"{rater}.xlsx"] = items
    folder.extend_key(key)
    folder.sheets.mkdir(exist_ok=True)
    for file, items in books.items():
        draft = file.with_name(f".{file.name}")
        workbook.write(draft, items)
        draft.replace(file)
    for file in set(replaced) - set(books):
        file.unlink()
    return books


def _check(folder: Folder, raters: int, overlap: int) -> None:
    points = len(folder.study.points)
    if overlap > raters:
        raise Refusal(f"--overlap is how many raters get each point. Lower it to {raters}, or raise --raters.")
    if points * overlap < raters:
        raise Refusal(f"{points} points are too few for {raters} raters. Lower --raters, or raise --overlap.")
    for name, generated in folder.generated().items():
        if len(generated.replies) < points:
            raise Refusal(
                f"{name} has replied at {len(generated.replies)} of {points} points. Finish with `deskmate study "
                f"generate --system {generated.system} --name {name}`, or delete {folder.file_of(name)}."
            )


def _blank_workbooks(sheets: Path) -> list[Path]:
    files = sorted(sheets.glob("rater-*.xlsx"))
    for file in files:
        rows = read_table(file, NEEDED_COLUMNS)
        if any(cells.get(column) for _, cells in rows for column in (*ANSWER_COLUMNS, heading(COMMENT))):
            raise Refusal(f"{file} has been filled in. To make new sheets, first move the folder {sheets} elsewhere.")
    return files


def _shuffled(points: Sequence[Point], chance: random.Random) -> list[Point]:
    """At random, but each dialogue's points in their own order: a later one shows an earlier one's real reply."""
    waiting: dict[str, list[Point]] = {}
    for point in sorted(points, key=lambda point: -point.turn):
        waiting.setdefault(point.dialogue, []).append(point)
    return [waiting[point.dialogue].pop() for point in chance.sample(points, len(points))]
