"""Labels for manuals, joined to files laid out as Debian's packages have them."""

import csv
import json
import re

import pytest

from classifier.labels import CLASSES
from classifier.training import manuals
from tests.support.command import ROOT, deskmate

FILES = {
    "vim-runtime": (
        "share/vim/vim90/doc/usr_01.txt",
        "=========\n\nSave the\nfile first.  You need\n\ta name for it.\n\nx = y + 1\n\nDone.\n",
    ),
    "gimp-help-en": (
        "share/gimp/2.0/help/en/save.html",
        '<h1>Saving a file</h1><pre>not a paragraph</pre><p class="a">Save the <b>file</b>\nfirst.</p>'
        "<p>You need a name for it&#46;</p>",
    ),
    "golang-1.19-src": (
        "share/go-1.19/src/os/file.go",
        "// Its authors.\nfunc f() {\n\t// Save the file\n\t// first.\n\tg()\n\t// You need a name for it.\n}\n",
    ),
    "linux-source-6.1": (
        "src/linux-source-6.1/fs/open.c",
        "/* Copyright the authors. */\nvoid f() {\n\t/*\n\t * Save the file\n\t * first.\n\t */\n"
        "\tg();\n\t/* You need a name for it. */\n}\n",
    ),
    "wordnet-base": (
        "share/wordnet/data.verb",
        '01 v save | keep for later; "Save the file first."; "You need a name for it."\n',
    ),
}
ORDER, LOOKALIKE = "save the file first.", "you need a name for it."


def unpack(root, package, **saved):
    name, text = FILES[package]
    file = root / "usr" / name
    file.parent.mkdir(parents=True)
    file.write_text(text, **saved)


@pytest.fixture
def labels(tmp_path, monkeypatch):
    monkeypatch.setattr(manuals, "LABELS", tmp_path / "labels.csv")
    rows = {ORDER: "exclusive,command", LOOKALIKE: "neutral,", "reworded since.": "neutral,"}
    manuals.LABELS.write_text("hash,label,kind\n" + "".join(f"{manuals.key(text)},{rows[text]}\n" for text in rows))


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("package", FILES)
def test_only_a_packages_prose_is_read(tmp_path, package, newline):
    unpack(tmp_path, package, newline=newline)
    assert list(manuals.sentences_of(tmp_path, package)) == [ORDER, LOOKALIKE]


@pytest.mark.usefixtures("labels")
def test_a_sentence_trains_once_and_those_that_are_gone_are_counted(tmp_path):
    for package in FILES:
        unpack(tmp_path, package)
    told = []
    examples = manuals.labelled_prose(tmp_path, told.append)
    assert [(each.text, each.label, each.kind, each.part) for each in examples] == [
        (ORDER, "exclusive", "command", "train"),
        (LOOKALIKE, "neutral", None, "train"),
    ]
    assert told == ["Found 2 of the 3 labelled sentences from manuals"]


async def test_train_adds_the_manuals_to_its_examples(tmp_path):
    pytest.importorskip("torch", reason="needs the train extra")
    unpack(tmp_path, "vim-runtime")
    # Of the file's sentences, Deskmate has a label for this one alone.
    with (tmp_path / "usr" / FILES["vim-runtime"][0]).open("a") as manual:
        manual.write("\nDo it now.\n")
    rows = [
        f"{text} {n},{label}\n" for n in range(50) for text, label in (("fix bug", "exclusive"), ("saw", "neutral"))
    ]
    (tmp_path / "mine.csv").write_text("text,label\n" + "".join(rows))
    train = ["train", tmp_path / "mine.csv", "--recipe", "svm", "--out", "model"]
    without, added = [json.loads((await deskmate(*train, *more)).out) for more in ([], ["--manuals", tmp_path])]
    assert added["examples"] == without["examples"] + 1


async def test_a_folder_without_the_manuals_is_refused(tmp_path):
    pytest.importorskip("torch", reason="needs the train extra")
    (tmp_path / "mine.csv").write_text("text,label\nfix it,exclusive\n")
    refused = await deskmate("train", tmp_path / "mine.csv", "--manuals", "nowhere", "--out", "model")
    assert "nowhere holds none of the labelled manuals" in refused.refusal


def test_the_labels_hold_no_text():
    header, *rows = csv.reader(manuals.LABELS.read_text().splitlines())
    assert header == ["hash", "label", "kind", "votes"]
    assert len({row[0] for row in rows}) == len(rows) > 0
    for hashed, label, kind, votes in rows:
        assert re.fullmatch(r"[0-9a-f]{12} [NICTDO]+", f"{hashed} {votes}")
        assert (kind or label) in CLASSES


def test_the_docs_unpack_every_package():
    command = re.search(r"apt-get download (.*?)\nfor ", (ROOT / "docs" / "training.md").read_text(), re.DOTALL)
    assert set(command[1].split()) - {"\\"} == set(manuals.PACKAGES)
