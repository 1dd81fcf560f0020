"""What the model card says of Deskmate's own data."""

import csv
import hashlib
import json
import random
from itertools import islice, product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot import labelled
from classifier.labels import CLASSES, ClassifierError
from classifier.training import public
from classifier.training.augment import recombined, retyped
from classifier.training.examples import split
from tests.support.command import ROOT, shared

WRITTEN = [json.loads(line) for file in sorted(labelled.WRITTEN.iterdir()) for line in file.read_bytes().splitlines()]


def public_rows():
    for file in sorted(public.LABELS.iterdir()):
        for row in csv.DictReader(file.read_text().splitlines()):
            yield public.Turn(source=file.stem, dialogue=row["dialogue"], turn=0, speaker="", text="").part, row


def test_the_test_part_has_not_moved():
    frozen = [(row["text"], row["label"], row["kind"]) for row in WRITTEN if row["part"] == "test"]
    frozen += [(row["hash"], row["label"], row["kind"]) for part, row in public_rows() if part == "test"]
    assert hashlib.sha256(json.dumps(frozen).encode()).hexdigest()[:12] == "09351f212a73"


def test_the_second_test_set_has_not_moved():
    files = sorted((ROOT / "benchmarks" / "new_sources").glob("*.csv"))
    rows = [row for file in files for row in csv.DictReader(file.read_text().splitlines())]
    assert hashlib.sha256(json.dumps(rows).encode()).hexdigest()[:12] == "75d0c5f03f5e"


@pytest.mark.parametrize("field", ["writer", "subject"])
def test_no_writer_or_subject_is_in_two_parts(field):
    pairs = {(row[field], row["part"]) for row in WRITTEN if field in row and row["source"] != "unjudged"}
    assert len(pairs) == len(dict(pairs))


def test_the_training_lines_are_many_varied_and_mostly_hard():
    rows = [row for row in WRITTEN if row["part"] == "train" and row["source"] == "written"]
    assert len({row["text"] for row in rows}) > 6000
    assert sum(row["hard"] for row in rows) > len(rows) / 2
    for name, style in product(CLASSES[:-1], ["terse", "careful", "slang", "second-language"]):
        of_class = [row for row in rows if (row["kind"] or row["label"]) == name]
        assert 0.15 < sum(row["style"] == style for row in of_class) / len(of_class) < 0.35


def test_no_public_text_is_distributed():
    files = [*public.LABELS.iterdir(), *ROOT.glob("benchmarks/*_sources/**/*.csv")]
    columns = {tuple(row) for file in files for row in csv.DictReader(file.read_text().splitlines())}
    assert columns == {("dialogue", "turn", "start", "end", "hash", "label", "kind", "sampling", "votes")}


def test_labels_are_joined_to_the_very_text_that_was_labelled(tmp_path, monkeypatch):
    monkeypatch.setattr(public, "LABELS", tmp_path)
    (tmp_path / "chat.csv").write_text(
        "dialogue,turn,start,end,hash,label,kind,sampling\n"
        f"d,4,4,10,{public.fingerprint('run it')},exclusive,command,random"
    )
    turn = {"source": "chat", "dialogue": "d", "turn": 4, "speaker": "A"}
    (tmp_path / "chat.jsonl").write_text(json.dumps(turn | {"text": "no.  run it"}))
    corpora = public.read_corpora(tmp_path)
    (tmp_path / "chat.jsonl").unlink()
    [example] = public.labelled_talk(corpora)
    assert (example.text, example.kind, example.natural) == ("run it", "command", True)
    monkeypatch.setattr(public.Turn, "part", "train")
    assert public.training_talk(corpora) == ["no.", "run it"]
    (tmp_path / "chat.jsonl").write_text(json.dumps(turn | {"text": "no. ran it"}))
    with pytest.raises(ClassifierError, match="Turn 4 of d"):
        list(public.labelled_talk(public.read_corpora(tmp_path)))


def test_the_unseen_sources_neither_train_nor_tune():
    parts = split(labelled.load([], public.read_corpora(shared("corpora"))))
    dialogues = [{each.dialogue for each in part} - {""} for part in (parts.train, parts.tune, parts.test)]
    assert sum(map(len, dialogues)) == len(set.union(*dialogues))
    assert not [name for name in dialogues[0] | dialogues[1] if name.startswith(public.UNSEEN_SOURCES)]


@given(st.lists(st.text(), min_size=1, max_size=5), st.integers())
def test_any_text_can_be_retyped_and_recombined(sentences, seed):
    chance = random.Random(seed)
    assert len(list(islice(recombined(sentences, chance), 5))) == 5
    # Dropping a question mark could turn a question into an order.
    assert retyped(sentences[0] + "?", chance).count("?") == sentences[0].count("?") + 1
