from solution import persistence


def test_single_digit():
    assert persistence(7) == 0


def test_one_round():
    assert persistence(23) == 1


def test_three_rounds():
    assert persistence(39) == 3


def test_ten():
    assert persistence(10) == 1


def test_three_digits():
    assert persistence(679) == 5
