def test_empty():
    assert score([]) == 0


def test_three():
    assert score(["hit"] * 3) == 6


def test_cap():
    assert score(["hit"] * 5) == 12


def test_reset():
    assert score(["hit", "hit", "miss", "hit"]) == 4


def test_misses():
    assert score(["miss", "miss"]) == 0
