import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.reports.figures import MemberCount
from bot.reports.flags import Norms, Week, flags_for
from bot.reports.maths import gini, interval, surprise_at_few, surprise_at_many
from storage.activity import Asked
from tests.support.term import MONDAY


def week(*messages, **counts):
    members = [MemberCount(f"S{index}", number, id=index) for index, number in enumerate(messages)]
    return Week(members, messages=sum(messages), **counts)


def kinds(counts, norms=None):
    return [flag.kind for flag in flags_for(counts, norms or Norms())]


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        (week(20, 14, 9, 5, usual_messages=90, questions=10, unanswered=2, rated_messages=48, excluding=2), []),
        (week(3, 1, 0), []),
        (week(0, 0, 0), []),
        (week(), []),
        (week(30), []),
        (week(9, 6, 5, 0), ["silent_member"]),
        (week(12, 9, 7, 2), []),
        (week(90, 70, 50, 2), ["silent_member"]),
        (week(30, 0), ["silent_member"]),
        (week(*[40] * 20, 0), []),
        (week(60, 5, 4, 3), ["lopsided"]),
        (week(90, 2, 1, 1), ["lopsided"]),
        (week(6, 1, 1), []),
        (week(300, 110), []),
        (week(60, 5, 4, everyone_recorded=False), []),
        (week(1, 1, 0, usual_messages=50), ["gone_quiet"]),
        (week(0, 0, usual_messages=6), []),
        (week(80, 80, usual_messages=500), []),
        (week(9, 9, 9, questions=6, unanswered=4, left_waiting=1), ["unanswered"]),
        (week(90, 90, questions=30, unanswered=3, left_waiting=1), []),
        (week(90, 90, questions=30, unanswered=3, left_waiting=3), ["unanswered"]),
        (week(20, 20, rated_messages=40, excluding=2, slighting=2), []),
        (week(20, 20, rated_messages=40, excluding=2, slighting=2, shows_small_counts=True), ["exclusive_language"]),
        (week(20, 20, rated_messages=40, excluding=2, slighting=1, shows_small_counts=True), []),
        (week(3, 2, 0, earlier_members=[week(4, 4, 0).members] * 2), ["silent_member"]),
        (week(3, 2, 0, earlier_members=[week(40, 40, 0).members, week(4, 4, 1).members]), []),
        (week(9, 9, 9, rated_messages=27, excluding=4), ["exclusive_language"]),
        (week(250, 250, rated_messages=500, excluding=7), []),
        (week(250, 250, rated_messages=500, excluding=7, slighting=6), ["exclusive_language"]),
    ],
)
def test_a_flag_needs_a_large_difference_and_more_than_chance(counts, expected):
    assert kinds(counts) == expected


def test_a_flag_that_rests_on_earlier_weeks_says_so():
    [flag] = flags_for(week(1, 0, 1, earlier_members=[week(6, 0, 4).members] * 2), Norms())
    assert flag.reason == (
        "S1 wrote nothing while the others wrote 2 messages. Nor did they write any of the 20 before those."
    )


def test_more_evidence_outranks_less_and_a_request_for_help_outranks_both():
    weeks = (week(8, 7, 0), week(60, 50, 40, 0), week(asked_for_help=Asked(MONDAY, 1)))
    little, much, asked = (flags_for(each, Norms())[0].strength for each in weeks)
    assert little < much < asked


def test_what_the_whole_course_does_is_not_held_against_one_team():
    ordinary = week(
        5, 5, usual_messages=100, questions=10, unanswered=4, left_waiting=4, rated_messages=10, excluding=3
    )
    assert len(kinds(ordinary)) == 3
    norms = Norms.of([ordinary] * 9)
    assert kinds(ordinary, norms) == []
    assert kinds(week(0, 0, usual_messages=300), norms) == ["gone_quiet"]


def test_the_statistics_agree_with_known_values():
    assert gini([3, 2, 1]) == pytest.approx(1 / 3)
    assert interval(81, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)  # Newcombe 1998, the score method
    assert surprise_at_few(2, 9, 0.5, 2) == pytest.approx(-math.log10(3 / 10))  # a flat prior makes all counts alike
    assert surprise_at_many(2, 1) == pytest.approx(-math.log10(1 - 2 / math.e))


@given(st.integers(2, 12), st.integers(1, 10**6))
def test_gini_spans_0_to_1_for_any_size_of_team(size, count):
    assert (gini([count] * size), gini([count] + [0] * (size - 1))) == (0, 1)
