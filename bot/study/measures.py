"""The paper's measures of a reply."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from difflib import SequenceMatcher
from statistics import fmean, median

from bot.study.folder import Folder
from bot.study.records import differs

Similarity = Callable[[str, str], float | None]

_ASSISTANT_PHRASE = re.compile(
    r"\b(?:here['’]?s|here (?:is|are)|below is) (?:how\b|(?:[\w'’-]+ ){0,4}"
    r"(?:code|solution|implementation|version|function|program|script|snippet|fix)(?:e?s)?\b)",
    re.IGNORECASE,
)
_SPOKEN_MARKER = re.compile(
    r"\b(?:u+h+m*|u+m+|erm+|er|h+m+|mm+|mhm+|a+h+|o+h+)\b|(?:^|[.!?])[ \t]*so,", re.IGNORECASE | re.MULTILINE
)
_FENCED_CODE = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
# difflib takes quadratic time, so longer code is compared by the line.
_MAX_COMPARED_CHARACTERS = 5000


@dataclass(frozen=True)
class Measures:
    length: int
    assistant_phrases: bool
    spoken_markers: bool
    similarity_to_last_turn: float | None
    similarity_to_real_reply: float | None
    changed_code: bool
    code_similarity: float | None


def measure(folder: Folder, similarity: Similarity) -> dict[tuple[str, str], Measures]:
    """By point and source."""
    study, replies, measured = folder.study, folder.replies(), {}
    for point in study.points:
        last_turn, code = study.history(point)[-1].text, study.code_before(point)
        for reply in replies[point.id]:
            prose, is_real = _FENCED_CODE.sub(" ", reply.text), reply is point.recorded
            measured[point.id, reply.source] = Measures(
                length=len(reply.text.strip()),
                assistant_phrases=bool(_ASSISTANT_PHRASE.search(prose)),
                spoken_markers=bool(_SPOKEN_MARKER.search(prose)),
                similarity_to_last_turn=similarity(reply.text, last_turn),
                similarity_to_real_reply=None if is_real else similarity(reply.text, point.recorded.text),
                changed_code=differs(code, reply.code),
                code_similarity=_code_similarity(code.strip(), reply.code.strip()),
            )
    return measured


def by_source(measured: Mapping[tuple[str, str], Measures]) -> dict[str, dict[str, float | None]]:
    """Means, which for a yes-or-no measure are shares."""
    summary = {}
    for source in sorted({source for _, source in measured}):
        its = [each for (_, made_by), each in measured.items() if made_by == source]
        figures: dict[str, float | None] = {"replies": len(its), "median_length": median(each.length for each in its)}
        for field in fields(Measures):
            values = [value for each in its if (value := getattr(each, field.name)) is not None]
            figures[field.name] = fmean(values) if values else None
        summary[source] = figures
    return summary


def _code_similarity(before: str, after: str) -> float | None:
    if before == after:
        return 1.0 if before else None
    if max(len(before), len(after)) > _MAX_COMPARED_CHARACTERS:
        return SequenceMatcher(None, before.splitlines(), after.splitlines()).ratio()
    return SequenceMatcher(None, before, after, autojunk=False).ratio()
