import math

import pytest

from classifier.labels import ClassifierError, Label, Score
from classifier.training.examples import Example
from classifier.training.paper import pmi, protocol, repairs
from tests.support.command import deskmate
from tests.support.keys import pinned


@pytest.mark.parametrize(
    ("heard", "meant"),
    [
        ("Stick stick it in there", "Stick it in there"),
        ("go to, go to go to the the top", "Go to the top"),
        ("The Click did not work", "The click did not work"),
        ("then i ran python", "Then I ran Python"),
        ("it it's the theory", "It it's the theory"),
    ],
)
def test_repairs_drop_repeats_and_restore_case(heard, meant):
    cases = repairs.usual_cases(["Click on it", "so I click", "so I use Python", "use Python", "a python"])
    assert repairs.repaired(heard, cases) == meant


def test_pmi_follows_the_papers_formula_and_looks_past_expected_pronouns():
    lines = [("run it", "exclusive")] * 3 + [("run it", "neutral"), ("you're late", "exclusive")] * 2
    lines += [("we are", "inclusive"), ("you think", "inclusive")] * 2 + [("rare words", "inclusive")]
    found = pmi.top_ngrams([Example(text=text, label=label) for text, label in lines], 3, min_sentences=2)
    assert [(each.term, each.label) for each in found] == [("you think", "inclusive"), ("run it", "exclusive")]
    assert found[1].pmi == pytest.approx(math.log((3 / 5) / (5 / 12)))


async def test_one_command_makes_the_papers_table_of_n_grams(tmp_path):
    (tmp_path / "said.csv").write_text("text,label\n" + "run it,exclusive\nyou think,inclusive\nok,neutral\n" * 2)
    finished = await deskmate("pmi", "said.csv", "--min-sentences", "2", "--top", "1", "--json")
    assert [pinned("pmi", line)["label"] for line in finished.out.splitlines()] == ["inclusive", "exclusive"]


def course(students=34, assignments=3):
    return [
        Example(text=label, label=label, student=f"s{student}", assignment=f"hw{assignment}")
        for student in range(students)
        for assignment in range(assignments)
        for label in Label
    ]


def test_the_test_part_shares_no_student_and_no_assignment_with_the_rest():
    folds = protocol.folds(course(), seed=0)
    assert list(folds) == ["hw0", "hw1", "hw2"]
    for assignment, parts in folds.items():
        students = [{each.student for each in part} for part in (parts.train, parts.tune, parts.test)]
        assert (*map(len, students), len(set.union(*students))) == (20, 7, 7, 34)
        assert {each.assignment for each in parts.test} == {assignment}
        assert {each.assignment for each in [*parts.train, *parts.tune]} == set(folds) - {assignment}


def test_figures_are_averaged_over_assignments():
    def right_only_on_the_first(assignment, parts):
        first = assignment == "hw0"
        return [Score(each.label if first else Label.EXCLUSIVE, None, {}, first) for each in parts.test]

    plain, confident = protocol.macro_averages(protocol.folds(course(assignments=2), 0), right_only_on_the_first)
    assert (plain["exclusive_precision"], plain["exclusive_f1"], plain["inclusive_recall"]) == (0.667, 0.75, 0.5)
    assert (confident["exclusive_precision"], confident["exclusive_recall"]) == (1, None)


def test_an_assignment_with_only_false_alarms_lowers_the_average():
    examples = [each for each in course(assignments=2) if (each.assignment, each.label) != ("hw1", "exclusive")]

    def wrong_on_the_second(assignment, parts):
        return [Score(each.label if assignment == "hw0" else Label.EXCLUSIVE, None, {}, True) for each in parts.test]

    plain, confident = protocol.macro_averages(protocol.folds(examples, 0), wrong_on_the_second)
    assert plain["exclusive_precision"] == plain["inclusive_precision"] == confident["exclusive_precision"] == 0.5


def test_a_split_that_cannot_be_made_is_refused():
    with pytest.raises(ClassifierError, match="three students and two assignments"):
        protocol.folds(course(assignments=1), 0)
    with pytest.raises(ClassifierError, match="1 rows name no student"):
        protocol.folds([*course(), Example(text="hi", label=Label.NEUTRAL)], 0)


def test_spacy_tells_an_order_from_a_statement_and_a_fragment():
    pytest.importorskip("en_core_web_sm", reason="needs spaCy's English model")
    from classifier.training.paper.grammar import features_of, tags_of

    assert [features_of(tags) for tags in tags_of(["Delete the file.", "We want to leave.", "The blue one."])] == [
        [False, True, False, True, False],
        [True, False, True, True, True],
        [False] * 5,
    ]
