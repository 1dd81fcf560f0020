def test_one_pair_is_balanced():
    assert is_balanced("()") is True


def test_pairs_can_be_nested():
    assert is_balanced("{[()]}") is True


def test_other_characters_are_ignored():
    assert is_balanced("f(a[0]) + 1") is True


def test_a_bracket_left_open_is_not_balanced():
    assert is_balanced("(()") is False


def test_a_bracket_cannot_close_before_it_opens():
    assert is_balanced(")(") is False


def test_a_bracket_must_be_closed_by_its_own_kind():
    assert is_balanced("(]") is False


def test_pairs_cannot_cross():
    assert is_balanced("([)]") is False
