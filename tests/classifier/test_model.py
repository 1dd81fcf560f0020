import pytest

from classifier.labels import ClassifierError, highest_ranking
from classifier.model import Classifier
from tests.support import lines


@pytest.mark.parametrize(
    ("sentence", "label", "kind"),
    [
        (lines.DISMISSAL, "exclusive", "dismissal"),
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
        [f"{lines.COMMANDS[0]}. {lines.DISMISSAL}. {lines.INCLUSIVE}", f"{lines.NEUTRAL}. {lines.INCLUSIVE}", "👍"]
    )
    assert highest_ranking(score for _, score in mixed).kind == "dismissal"
    assert highest_ranking(score for _, score in kind).label == "inclusive"
    assert not highest_ranking(score for _, score in empty).confident


def test_other_scripts_and_broken_text_are_scored_without_confidence(classifier):
    for [(_, score)] in classifier.score_messages(["просто сделай это", "我自己来做", "привет \ud83d"]):
        assert not score.confident


def test_a_missing_model_is_named(tmp_path):
    with pytest.raises(ClassifierError, match=str(tmp_path)):
        Classifier(tmp_path)
