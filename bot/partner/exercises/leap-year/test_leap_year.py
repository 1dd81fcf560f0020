def test_every_fourth_year_is_a_leap_year():
    assert is_leap(2024) is True


def test_an_odd_year_is_not_a_leap_year():
    assert is_leap(2023) is False


def test_being_even_is_not_enough():
    assert is_leap(2022) is False


def test_most_centuries_are_not_leap_years():
    assert is_leap(1900) is False
    assert is_leap(2200) is False


def test_every_fourth_century_is_a_leap_year():
    assert is_leap(2000) is True
    assert is_leap(1600) is True
