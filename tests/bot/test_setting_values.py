from datetime import UTC, datetime, time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from adapters.cards import MAX_CARD_LENGTH, MAX_PAGES, Button, Card, Part, pages
from bot.course.settings import values
from bot.course.staff import teams_named
from bot.timetable import may_speak_unasked
from storage.tables import Course, Team


@pytest.mark.parametrize("typed", ["22:00 to 08:00", "22-8", "10pm - 8 AM", "22.00–08.00", "10 p.m. until 8h"])
def test_quiet_hours_as_typed(typed):
    assert values.hours(typed) == (time(22), time(8))


@pytest.mark.parametrize(
    "typed",
    [
        "2027-03-22 to 2027-04-19\n2027-05-31",
        "31 May 2027; 22nd March 2027 – 19 Apr 2027",
        "March 22, 2027 - April 19, 2027, May 31, 2027",
        "22/03/2027 to 19.04.2027\n\n5/31/2027",
        "2027-03-22..2027-04-19, 2027-05-31",
    ],
)
def test_breaks_as_typed(typed):
    assert values.breaks(typed) == "2027-03-22/2027-04-19 2027-05-31/2027-05-31"


@pytest.mark.parametrize(
    ("read", "typed", "cause"),
    [
        (values.breaks, "03/04/2027", "its day or its month first"),
        (values.breaks, "22 March to 9 April", "with a year"),
        (values.breaks, "2027-04-09 to 2027-03-22", "a first day and then a last one"),
        (values.hours, "22:00", "a start and an end"),
        (values.hours, "25 to 8", "not a time of day"),
        (values.hours, "8 to 08:00", "the same time"),
        (values.whole_hour, "9:30", "on the hour"),
        (lambda typed: values.number(typed, 1, 7), "1,5", "whole number from 1 to 7"),
    ],
)
def test_an_unclear_value_is_refused_with_its_cause(read, typed, cause):
    with pytest.raises(ValueError, match=cause):
        read(typed)


def test_quiet_hours_and_breaks_follow_the_courses_own_clock():
    course = Course(
        time_zone="America/Chicago", quiet_from=time(22), quiet_until=time(8), breaks="2027-03-20/2027-03-21"
    )
    speaks = {
        (13, 13): False,
        (13, 14): True,
        (14, 13): True,  # the clocks have gone forward
        (15, 3): False,
        (20, 2): True,
        (20, 18): False,
        (22, 1): False,
        (22, 13): True,
    }
    assert {at: may_speak_unasked(course, datetime(2027, 3, *at, tzinfo=UTC)) for at in speaks} == speaks


def test_teams_are_named_one_by_one_or_as_a_range():
    names = [*(f"Team {number}" for number in range(1, 13)), "Salt, Pepper", "Lab 11"]
    teams = [Team(id=index, name=name) for index, name in enumerate(names, 1)]
    for typed in ("team 2 to Team 4\nsalt,  pepper", "2-3; 4\n\nSalt, Pepper", "Team 2–4\nSalt, Pepper"):
        assert teams_named(typed, teams) == {2, 3, 4, 13}
    for typed, cause in (("Otters", "No team is called"), ("10-12", "several kinds")):
        with pytest.raises(ValueError, match=cause):
            teams_named(typed, teams)


@given(st.lists(st.lists(st.integers(1, 4000), min_size=1, max_size=4), min_size=1, max_size=3))
def test_long_output_is_split_and_nothing_is_lost(lengths):
    parts = [Part("text", "\n".join("x" * length for length in lines)) for lines in lengths]
    reply = pages(*parts, buttons=(Button("Go", "go"),))
    cards = (reply,) if isinstance(reply, Card) else reply.cards
    assert len(cards) <= MAX_PAGES and cards[-1].buttons
    assert all(len(each.plain_text) <= MAX_CARD_LENGTH for each in cards)
    files = [file.content.decode() for each in cards for file in each.files]
    assert "".join(files or [each.plain_text for each in cards]).count("x") == sum(map(sum, lengths))
