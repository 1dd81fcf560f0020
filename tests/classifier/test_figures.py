import numpy as np
import pytest

from classifier.labels import Kind, Label, Score
from classifier.training.examples import Example
from classifier.training.figures import measure


def reading(name):
    return (Label.EXCLUSIVE, Kind(name)) if name in set(Kind) else (Label(name), None)


def figures_of(*rows):
    examples = [
        Example(text="", label=reading(true)[0], kind=reading(true)[1], style=style) for true, _, _, style in rows
    ]
    return measure(examples, [Score(*reading(given), {}, confident) for _, given, confident, _ in rows])


def test_each_figure_counts_what_its_name_says():
    figures = figures_of(
        ("takeover", "takeover", True, "terse"),
        ("takeover", "dismissal", False, "terse"),
        ("takeover", "neutral", True, "slang"),
        ("neutral", "command", True, "slang"),
        ("neutral", "command", False, "slang"),
        ("neutral", "inclusive", True, "terse"),
        ("inclusive", "inclusive", False, "terse"),
    )
    expected = {
        "exclusive_rate": (3, 7),
        "exclusive_precision": (2, 4),
        "exclusive_recall": (2, 3),
        "exclusive_f1": (4, 7),
        "inclusive_f1": (2, 3),
        "confident_exclusive_precision": (1, 2),
        "confident_exclusive_recall": (1, 3),
        "confident_inclusive_precision": (0, 1),
        "confident_false_alarms": (1, 4),
        "takeover_found": (2, 3),
        "takeover_named": (1, 2),
        "takeover_confident_precision": (1, 1),
        "command_confident_precision": (0, 1),
        "style_slang_confident_false_alarms": (1, 2),
        "style_terse_confident_false_alarms": (0, 2),
        "style_terse_found": (2, 2),
    }
    assert {name: (figures[name].count, figures[name].of) for name in expected} == expected
    assert "othering_found" not in figures


def test_an_interval_is_as_wide_as_theory_says():
    rows = [("command", "command", True, "")] * 300 + [("command", "neutral", True, "")] * 100
    recall, margin = figures_of(*rows)["exclusive_recall"], 1.96 * np.sqrt(0.75 * 0.25 / 400)
    assert (recall.low, recall.value, recall.high) == pytest.approx((0.75 - margin, 0.75, 0.75 + margin), abs=0.005)


def test_no_false_alarm_in_a_few_lines_leaves_room_for_some():
    alarms = figures_of(*[("neutral", "neutral", True, "")] * 60)["confident_false_alarms"]
    assert (alarms.low, alarms.value, alarms.high) == (0, 0, pytest.approx(0.06, abs=0.001))
