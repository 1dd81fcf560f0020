def test_overlap():
    assert has_clash([(9, 11), (10, 12)]) is True


def test_touching():
    assert has_clash([(9, 10), (10, 11)]) is False


def test_unordered():
    assert has_clash([(14, 15), (8, 9)]) is False


def test_late_clash():
    assert has_clash([(8, 9), (10, 14), (11, 12)]) is True


def test_empty():
    assert has_clash([]) is False
