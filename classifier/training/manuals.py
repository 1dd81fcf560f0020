"""Joins Deskmate's labels for sentences of manuals and code comments to their text, which Debian distributes.

They are not talk, but they hold far more verbs and jargon than the talk does, in orders and in lookalikes.
"""

import csv
import html
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from classifier.labels import ClassifierError, Kind, Label
from classifier.sentences import split
from classifier.training.examples import Example
from classifier.training.public import fingerprint

LABELS = Path(__file__).parents[1] / "data" / "manuals.csv"
_PLAIN_WORDS = re.compile(r"[a-z][a-z0-9 ,.'’?!:;()/-]+")
_WORDS = range(2, 26)


def _paragraphs(text: str) -> list[str]:
    return re.split(r"\n\s*\n", text)


def _marked_up(text: str) -> list[str]:
    return [html.unescape(re.sub(r"<[^>]*>", "", each)) for each in re.findall(r"<p\b[^>]*>(.*?)</p>", text, re.DOTALL)]


def _go_comments(text: str) -> list[str]:
    return [re.sub(r"\s*// ?", " ", each) for each in re.findall(r"(?:^\t+//.*\n)+", text, re.MULTILINE)]


def _c_comments(text: str) -> list[str]:
    return [re.sub(r"\n\s*\*", " ", each) for each in re.findall(r"\n\t+/\*+(.*?)\*/", text, re.DOTALL)]


def _usage_examples(text: str) -> list[str]:
    return re.findall(r'"([^"]+)"', text)


# Each Debian package's files, below usr/, and what to take from them.
PACKAGES: dict[str, tuple[str, Callable[[str], list[str]]]] = {
    "developers-reference": ("share/developers-reference/*.html", _marked_up),
    "gimp-help-en": ("share/gimp/*/help/en/*.html", _marked_up),
    "git-doc": ("share/doc/git*/**/*.txt", _paragraphs),
    "gnome-user-docs": ("share/help/C/**/*.page", _marked_up),
    "golang-1.19-src": ("share/go-*/src/**/*.go", _go_comments),
    "linux-doc-6.1": ("share/doc/linux-doc-*/html/_sources/**/*.txt", _paragraphs),
    "linux-source-6.1": ("src/linux-source-*/**/*.c", _c_comments),
    "perl-doc": ("share/perl/*/pod/*.pod", _paragraphs),
    "postgresql-doc-15": ("share/doc/postgresql-doc-*/html/*.html", _marked_up),
    "python-django-doc": ("share/doc/python-django-doc/html/**/*.html", _marked_up),
    "python3.11-doc": ("share/doc/python3*/html/_sources/**/*.txt", _paragraphs),
    "rust-doc": ("share/doc/rust-doc/html/*/print.html", _marked_up),
    "vim-runtime": ("share/vim/*/doc/*.txt", _paragraphs),
    "wordnet-base": ("share/wordnet/data.*", _usage_examples),
}


def sentences_of(root: Path, package: str) -> Iterator[str]:
    """In lower case, as they were labelled."""
    pattern, passages = PACKAGES[package]
    for file in filter(Path.is_file, (root / "usr").glob(pattern)):
        for passage in passages(file.read_text(encoding="utf-8", errors="replace")):
            for sentence in split(" ".join(passage.split())):
                if _PLAIN_WORDS.fullmatch(prose := sentence.prose.lower()) and len(prose.split()) in _WORDS:
                    yield prose


def key(sentence: str) -> str:
    """Long enough that none of 800,000 sentences takes another's label."""
    return fingerprint(sentence, digits=12)


def labelled_prose(root: Path, report: Callable[[str], None]) -> list[Example]:
    """`root` holds the unpacked packages. A sentence that a newer release has reworded is left out."""
    rows = list(csv.DictReader(LABELS.read_text(encoding="utf-8").splitlines()))
    wanted = {row["hash"] for row in rows}
    found = {
        hashed: sentence
        for package in PACKAGES
        for sentence in sentences_of(root, package)
        if (hashed := key(sentence)) in wanted
    }
    if not found:
        raise ClassifierError(f"{root} holds none of the labelled manuals. Unpack them as docs/training.md describes.")
    report(f"Found {len(found)} of the {len(rows)} labelled sentences from manuals")
    return [
        Example(
            text=found[row["hash"]],
            label=Label(row["label"]),
            kind=Kind(row["kind"]) if row["kind"] else None,
            part="train",
            from_manual=True,
        )
        for row in rows
        if row["hash"] in found
    ]
