import json

import pytest

from classifier.labels import ClassifierError
from classifier.model import DESCRIPTION, SHIPPED, Classifier
from classifier.training.examples import load_parts
from classifier.training.figures import measure
from tests.support.command import ROOT, deskmate, shared

WRITTEN = ROOT / "classifier" / "data" / "written.jsonl"


def write_lines(path, rows):
    path.write_text("\n".join(map(json.dumps, rows)))
    return path


def test_no_dialogue_is_in_two_parts(tmp_path):
    rows = [
        {"text": f"line {number}", "label": " Neutral", "kind": "", "dialogue": number % 50} for number in range(500)
    ]
    parts = load_parts([write_lines(tmp_path / "talk.jsonl", rows)])
    dialogues = [{example.dialogue for example in part} for part in (parts.train, parts.tune, parts.test)]
    assert sum(map(len, dialogues)) == len(set.union(*dialogues)) == 50


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ({"text": "hi", "label": "rude"}, "line 1: label"),
        ({"label": "neutral"}, "line 1: text"),
        ({"text": "go", "label": "exclusive"}, "line 1: exclusive lines, and no others, need a kind"),
        ({"text": "hi", "label": "neutral"}, "too few"),
    ],
)
def test_bad_training_data_is_refused_with_the_cause(tmp_path, row, cause):
    with pytest.raises(ClassifierError, match=cause):
        load_parts([write_lines(tmp_path / "talk.jsonl", [row])])


async def test_train_writes_a_model_that_has_learnt_and_loads(tmp_path):
    pytest.importorskip("torch", reason="needs the train extra")
    finished = await deskmate("train", WRITTEN, "--out", tmp_path / "model", "--epochs", "2")
    if "Cannot load the base model" in finished.err:
        pytest.skip("needs huggingface.co")
    description = json.loads(finished.out)
    assert Classifier(tmp_path / "model").version == description["version"]
    # Calling every line exclusive would give 0.61.
    assert description["test"]["written"]["exclusive_f1"] > 0.7


def test_the_shipped_model_has_the_figures_that_its_description_gives(classifier):
    test = load_parts([shared("corpora/labelled.jsonl"), WRITTEN]).test
    stated = json.loads((SHIPPED / DESCRIPTION).read_text())["test"]
    for group, figures in measure(test, classifier.score([example.prose for example in test])).items():
        assert figures == pytest.approx(stated[group], abs=0.01)
