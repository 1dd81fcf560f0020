import json

import pytest

from classifier.labels import ClassifierError, highest_ranking
from classifier.model import SHIPPED, Classifier
from tests.support import lines
from tests.support.command import ROOT, deskmate, shared
from tests.support.keys import pinned


@pytest.mark.parametrize(
    ("sentence", "label", "kind"),
    [
        (lines.OTHERING, "exclusive", "othering"),
        *((dismissal, "exclusive", "dismissal") for dismissal in lines.DISMISSALS),
        ("ok, login and the tests are mine then", "neutral", None),
        (lines.TAKEOVER, "exclusive", "takeover"),
        *((command, "exclusive", "command") for command in lines.COMMANDS),
        (lines.INCLUSIVE, "inclusive", None),
        (lines.NEUTRAL, "neutral", None),
    ],
)
def test_the_shipped_model_is_sure_of_plain_cases(classifier, sentence, label, kind):
    [score] = classifier.score([sentence])
    assert (score.label, score.kind, score.confident) == (label, kind, True)
    assert sum(score.probabilities.values()) == pytest.approx(1)


def test_a_score_does_not_depend_on_its_batch(classifier):
    sentences = ["whatever works", "ok", "you could sort it first and see " * 5, *lines.COMMANDS] * 8
    for sentence, together in zip(sentences[:6], classifier.score(sentences), strict=False):
        assert classifier.score([sentence])[0].probabilities == pytest.approx(together.probabilities, abs=1e-3)


def test_the_highest_ranking_sentence_stands_for_a_message(classifier):
    mixed, kind, empty = classifier.score_messages(
        [f"{lines.COMMANDS[0]}. {lines.OTHERING}. {lines.INCLUSIVE}", f"{lines.NEUTRAL}. {lines.INCLUSIVE}", "👍"]
    )
    assert highest_ranking(score for _, score in mixed).kind == "othering"
    assert highest_ranking(score for _, score in kind).label == "inclusive"
    assert not highest_ranking(score for _, score in empty).confident


@pytest.mark.parametrize(
    "message",
    [
        "просто сделай это",
        "我自己来做",
        "привет \ud83d",
        "hazlo tu mismo, no me importa",
        "lösch die Datei",
        "tu ne comprendrais pas de toute façon",
        "DROP TABLE students;",
        "return x + 1",
        'Traceback (most recent call last):\n  File "a.py", line 1\nKeyError: 0',
        "🙄🙄",
    ],
)
def test_what_is_not_english_prose_is_never_confident(classifier, message):
    [scored] = classifier.score_messages([message])
    assert not any(score.confident for _, score in scored)


def test_the_end_of_a_long_message_is_scored(classifier):
    [scored] = classifier.score_messages([f"{lines.NEUTRAL}. " * 400 + lines.TAKEOVER])
    assert [score.kind for _, score in scored] == [None] * 400 + ["takeover"]


def test_the_shipped_model_is_small():
    assert sum(file.stat().st_size for file in SHIPPED.iterdir()) < 40e6


@pytest.mark.parametrize("with_corpora", [False, True])
async def test_the_shipped_model_has_the_figures_that_the_docs_give(with_corpora):
    finished = await deskmate("evaluate", "--json", *(["--corpora", shared("corpora")] if with_corpora else []))
    stated = map(json.loads, (ROOT / "docs" / "classifier-figures.jsonl").read_bytes().splitlines())
    measured = {row["source"]: row for row in pinned("evaluate", list(map(json.loads, finished.out.splitlines())))}
    for row in (row for row in stated if with_corpora or not row["source"].startswith("real")):
        assert measured[row["source"]]["version"] == row["version"]
        for name, figure in measured[row["source"]]["figures"].items():
            # Processors round differently, which can tip a sentence or two.
            assert figure["count"] == pytest.approx(row["figures"].get(name, {"count": 0})["count"], abs=4, rel=0.01)


def test_a_missing_model_is_named(tmp_path):
    with pytest.raises(ClassifierError, match=str(tmp_path)):
        Classifier(tmp_path)
