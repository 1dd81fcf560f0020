def test_one():
    assert hailstone(1) == [1]


def test_eight():
    assert hailstone(8) == [8, 4, 2, 1]


def test_five():
    assert hailstone(5) == [5, 16, 8, 4, 2, 1]


def test_long():
    assert len(hailstone(27)) == 112
