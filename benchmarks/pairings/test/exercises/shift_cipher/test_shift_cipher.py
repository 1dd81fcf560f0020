def test_simple():
    assert encode("cat", 1) == "dbu"


def test_wrap():
    assert encode("xyz", 3) == "abc"


def test_others():
    assert encode("Go on!", 1) == "Gp po!"


def test_negative():
    assert encode("ab", -1) == "za"


def test_large():
    assert encode("m", 54) == "o"
