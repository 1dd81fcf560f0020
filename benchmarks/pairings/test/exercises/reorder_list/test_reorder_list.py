def test_low():
    assert reorder({"tea": 2}, {"tea": 5}) == {"tea": 3}


def test_exact():
    assert reorder({"tea": 5}, {"tea": 5}) == {}


def test_surplus():
    assert reorder({"tea": 9}, {"tea": 5}) == {}


def test_missing():
    assert reorder({}, {"jam": 4, "oats": 1}) == {"jam": 4, "oats": 1}


def test_no_target():
    assert reorder({"salt": 1}, {}) == {}
