def test_middle():
    assert longest_climb([5, 1, 2, 3, 0]) == 3


def test_end():
    assert longest_climb([4, 1, 2, 6, 7]) == 4


def test_flat():
    assert longest_climb([2, 2, 2]) == 1


def test_two():
    assert longest_climb([1, 2, 0, 5]) == 2


def test_empty():
    assert longest_climb([]) == 0
