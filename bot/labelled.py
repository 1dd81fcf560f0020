"""Reads labelled tables, Deskmate's own or a user's, as the classifier's examples."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

from adapters.files.tables import heading, read_table
from bot.errors import Refusal
from classifier.labels import Kind, Label
from classifier.training import public
from classifier.training.examples import Example, Part, with_parts

WRITTEN = public.LABELS.with_name("written")

_USUAL_NAMES = {
    "text": ("text", "utterance", "sentence", "message"),
    "label": ("label", "class"),
    "kind": ("kind",),
    "dialogue": ("dialogue", "conversation", "session"),
    "student": ("student", "speaker", "writer"),
    "assignment": ("assignment", "homework", "hw"),
    "part": ("part", "split"),
}
_MEANINGS: dict[str, Label | Kind] = {
    **{spelling: label for label in Label for spelling in (label, f"{label} language")},
    **{kind: kind for kind in Kind},
}
_PARTS: dict[str, Part] = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("tune", "tuning", "dev", "val", "validation"), "tune"),
    **dict.fromkeys(("test", "testing"), "test"),
}
_FURTHER_COLUMNS = ("unjudged", "source", "sampling", "style")
_SUFFIXES = (".csv", ".jsonl", ".tsv", ".xlsx")


@dataclass(frozen=True)
class Layout:
    columns: Mapping[str, str] = field(default_factory=dict)
    """The heading for each role, where it is not a usual one."""
    spellings: Mapping[str, str] = field(default_factory=dict)
    """What each of the table's own labels means."""

    def __post_init__(self) -> None:
        for given, known, option in (
            (self.columns, _USUAL_NAMES, "--column"),
            (self.spellings.values(), _MEANINGS, "--label"),
        ):
            if unknown := [name for name in given if name not in known]:
                choices = ", ".join(name for name in known if " " not in name)
                raise Refusal(f'{option} does not know "{unknown[0]}". Use one of: {choices}.')

    def names(self, role: str) -> Sequence[str]:
        if role in self.columns:
            return [self.columns[role]]
        is_group = role in ("dialogue", "student", "assignment")
        return [f"{name}{ending}" for name in _USUAL_NAMES[role] for ending in (("", " id") if is_group else ("",))]


def load(
    paths: Sequence[Path],
    corpora: public.Corpora | None = None,
    layout: Layout | None = None,
    report: Callable[[str], None] = lambda line: None,
    *,
    also_needed: Sequence[str] = (),
    unsplit_part: Part | None = None,
) -> list[Example]:
    """With no paths, Deskmate's own written lines. With `corpora`, its labels for public talk as well.

    Rows that name no part go to `unsplit_part`, or else are shared out among the three.
    """
    layout = layout or Layout()
    examples: list[Example] = []
    needed = [layout.names(role) for role in dict.fromkeys(("text", "label", *also_needed, *layout.columns))]
    headings = {role: list(map(heading, layout.names(role))) for role in _USUAL_NAMES}
    for file in _files(paths or [WRITTEN]):
        rows = read_table(file, needed, chain(_FURTHER_COLUMNS, *headings.values()))
        read = [example for number, cells in rows if (example := _example(file, number, cells, headings, layout))]
        if not read:
            raise Refusal(f"{file} has no row with both text and a label. Fill them in.")
        if len(read) < len(rows):
            report(f"{file}: skipped {len(rows) - len(read)} of {len(rows)} rows, which have no text or no label")
        examples += read
    return [*with_parts(examples, unsplit_part), *(public.labelled_talk(corpora) if corpora else ())]


def _files(paths: Sequence[Path]) -> Iterator[Path]:
    for path in paths:
        inside = sorted(file for file in path.glob("[!.~]*") if file.suffix.lower() in _SUFFIXES)
        if path.is_dir() and not inside:
            raise Refusal(f"{path} holds no table. Name a CSV, TSV, xlsx or JSON Lines file.")
        yield from inside or [path]


def _example(
    file: Path, number: int, cells: Mapping[str, str], headings: Mapping[str, list[str]], layout: Layout
) -> Example | None:
    def cell(role: str) -> str:
        return next((cells[name] for name in headings[role] if name in cells), "")

    def meaning(role: str) -> Label | Kind:
        spelling = cell(role).casefold()
        if found := _MEANINGS.get(layout.spellings.get(spelling, heading(spelling))):
            return found
        raise Refusal(
            f'{file}, line {number}: the {role} "{cell(role)[:40]}" is unknown. '
            f'Say what it means, as in --label "{cell(role)[:40]}={"neutral" if role == "label" else "command"}".'
        )

    # JSON can carry half of a surrogate pair, which the tokenizer refuses.
    text = " ".join(cell("text").encode(errors="replace").decode().split())
    if not text or not (cell("label") or "" in layout.spellings):
        return None
    label = meaning("label")
    kind = meaning("kind") if heading(cell("kind")) not in ("", "none", "null", "na", "n a") else label
    if isinstance(kind, Kind) and label not in (Label.EXCLUSIVE, kind):
        raise Refusal(f"{file}, line {number}: only exclusive lines have a kind. Correct the label or the kind.")
    if (part := cell("part").casefold()) and part not in _PARTS:
        raise Refusal(f'{file}, line {number}: the part "{part[:40]}" is unknown. Write train, tune or test.')
    return Example(
        text=text,
        label=Label.EXCLUSIVE if isinstance(label, Kind) else label,
        kind=kind if isinstance(kind, Kind) else None,
        unjudged=cells.get("unjudged", "").casefold() in ("true", "yes", "1"),
        part=_PARTS.get(part),
        source=cells.get("source") or file.stem,
        natural=cells.get("sampling", "").casefold() == "random",
        dialogue=cell("dialogue").casefold(),
        style=cells.get("style", ""),
        student=cell("student").casefold(),
        assignment=cell("assignment").casefold(),
    )
