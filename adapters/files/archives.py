"""Lists the files in what a user names: a file, a zip or a folder. Nothing is unpacked to disk."""

import json
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path, PurePosixPath
from typing import IO
from unicodedata import normalize

from adapters.platform import AdapterError

MAX_FILES = 500_000
MAX_UNPACKED_BYTES = 32 * 2**30
MAX_EXPANSION = 500
# Below this, even a zip that expands a thousandfold is read in a moment.
ANY_EXPANSION_BYTES = 64 * 2**20

_UTF8_NAME_FLAG, _PASSWORD_FLAG = 0x800, 0x1


@dataclass(frozen=True)
class File:
    path: PurePosixPath
    """Absolute, with a zip taken for a folder."""
    shown: str
    named: bool
    """The user named this very file."""
    opener: Callable[[], IO[bytes]]

    def __str__(self) -> str:
        return self.shown

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    @contextmanager
    def open(self, _mode: str = "rb") -> Iterator[IO[bytes]]:
        try:
            with self.opener() as stream:
                yield stream
        except (EOFError, NotImplementedError, zipfile.BadZipFile, zlib.error) as error:
            raise AdapterError(f"Cannot unpack {self} ({error}). Download or zip it again.") from error

    @cached_property
    def start(self) -> str:
        """Enough of the text to tell its format by."""
        with self.open() as stream:
            head = stream.read(2048)
        return head.decode(json.detect_encoding(head), errors="replace").lstrip()


def files_in(path: Path, open_zips: ExitStack) -> list[File]:
    found = []
    for file in _walk(path, open_zips):
        found.append(file)
        if len(found) > MAX_FILES:
            raise AdapterError(f"{path} holds over {MAX_FILES:,} files. Export fewer channels or a shorter period.")
    return sorted(found, key=lambda file: file.path.parts)


def _walk(path: Path, open_zips: ExitStack) -> Iterator[File]:
    whole = path.resolve(strict=True)
    if path.is_dir():
        inner = (each.relative_to(path) for each in path.rglob("*") if each.is_file())
        places = ((path / each, whole / each) for each in inner if not _is_clutter(each.parts))
    elif path.is_file():
        places = (place for place in [(path, whole.with_name(path.name))])
    else:
        raise AdapterError(f"{path} is not a file or a folder. Save it as a file first.")
    for place, absolute in places:
        file = File(_plain(absolute.as_posix()), str(place), place == path, partial(_opened, place))
        if file.suffix == ".zip" or (file.named and file.suffix != ".xlsx" and file.start.startswith("PK\3\4")):
            yield from _unzipped(place, file.path, open_zips)
        else:
            yield file


def _opened(path: Path) -> IO[bytes]:
    return path.open("rb")


def _unzipped(path: Path, absolute: PurePosixPath, open_zips: ExitStack) -> Iterator[File]:
    try:
        archive = open_zips.enter_context(zipfile.ZipFile(path))
    except (NotImplementedError, UnicodeError, zipfile.BadZipFile) as error:
        raise AdapterError(f"{path} is not a zip file, or is cut short. Download or zip it again.") from error
    entries = [entry for entry in archive.infolist() if not entry.is_dir()]
    unpacked = sum(entry.file_size for entry in entries)
    if unpacked > min(MAX_UNPACKED_BYTES, max(ANY_EXPANSION_BYTES, MAX_EXPANSION * path.stat().st_size)):
        raise AdapterError(
            f"{path} unpacks to {unpacked >> 20:,} MiB, past the limits ({MAX_UNPACKED_BYTES >> 30} GiB, and "
            f"{MAX_EXPANSION} times its size). If you trust it, unpack it and name the folder."
        )
    for entry in entries:
        if entry.header_offset < 0:
            raise AdapterError(f"{path} has lost some of its bytes. Download or zip it again.")
        if entry.flag_bits & _PASSWORD_FLAG:
            raise AdapterError(f"{path} is locked with a password. Unpack it and name the folder.")
        # zipfile cannot unpack the other methods a little at a time.
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise AdapterError(f"{path} is compressed in an unusual way. Unpack it and name the folder.")
        name = _plain(_name_of(entry).lstrip("/"))
        if not _is_clutter(name.parts):
            yield File(absolute / name, f"{name} in {path}", False, partial(archive.open, entry))


def _name_of(entry: zipfile.ZipInfo) -> str:
    # Slack writes UTF-8 names without setting the zip flag that says so.
    name = entry.filename
    if not entry.flag_bits & _UTF8_NAME_FLAG:
        name = name.encode("cp437").decode(errors="replace")
    return name.replace("\\", "/")


def _plain(name: str) -> PurePosixPath:
    return PurePosixPath(normalize("NFC", name.encode(errors="replace").decode()))


def _is_clutter(parts: tuple[str, ...]) -> bool:
    """Hidden files, Office's lock files, and the folders of attachments that exporters save."""
    return any(part.startswith((".", "~$")) or part in ("__MACOSX", "__uploads") for part in parts) or any(
        folder.endswith("_Files") and "." in folder for folder in parts[:-1]
    )
