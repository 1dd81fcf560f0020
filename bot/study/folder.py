"""The files of a study, which its commands share."""

from pathlib import Path
from typing import TypeVar

from pydantic import TypeAdapter, ValidationError

from bot.errors import Refusal
from bot.study.records import Assignment, Generated, Reply, Study

_T = TypeVar("_T")
_STUDY = "study.json"


class Folder:
    def __init__(self, path: Path) -> None:
        if not (path / _STUDY).is_file():
            raise Refusal(f"{path} holds no study. Start one with `deskmate study draw TRANSCRIPTS --out {path}`.")
        self.study = _read(path / _STUDY, Study)
        self.sheets, self.ratings = path / "sheets", path / "ratings.csv"
        self._replies, self._key = path / "replies", path / "key.json"

    def generated(self) -> dict[str, Generated]:
        return {file.stem: _read(file, Generated) for file in sorted(self._replies.glob("[!.]*.json"))}

    def file_of(self, name: str) -> Path:
        return self._replies / f"{name}.json"

    def save_generated(self, name: str, generated: Generated) -> None:
        _write(self.file_of(name), Generated, generated)

    def replies(self) -> dict[str, list[Reply]]:
        """Each point's replies so far, the recorded one first."""
        systems = self.generated().values()
        return {
            point.id: [point.recorded, *(each.replies[point.id] for each in systems if point.id in each.replies)]
            for point in self.study.points
        }

    def key(self) -> dict[str, Assignment]:
        return _read(self._key, dict[str, Assignment]) if self._key.exists() else {}

    def extend_key(self, more: dict[str, Assignment]) -> None:
        """Earlier ids stay, since raters may already hold copies of earlier workbooks."""
        _write(self._key, dict[str, Assignment], self.key() | more)


def start(path: Path, study: Study) -> None:
    if path.is_file():
        raise Refusal(f"{path} is a file. Give --out a folder.")
    if others := sorted(each.name for each in path.glob("[!.]*") if each.name != _STUDY):
        raise Refusal(f"{path} already holds {others[0]}. Give --out a new or empty folder.")
    _write(path / _STUDY, Study, study)


def _read(file: Path, kind: type[_T]) -> _T:
    try:
        return TypeAdapter(kind).validate_json(file.read_bytes())
    except ValidationError as error:
        raise Refusal(f"{file} is damaged ({error.errors()[0]['msg']}). Restore it, or make it again.") from error


def _write(file: Path, kind: type[_T], value: _T) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_name(f".{file.name}.part")
    draft.write_bytes(TypeAdapter(kind).dump_json(value, indent=1, exclude_none=True))
    draft.replace(file)
