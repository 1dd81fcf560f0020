def test_single_pages():
    assert pages_to_print("1,4") == [1, 4]


def test_range():
    assert pages_to_print("2,5-7") == [2, 5, 6, 7]


def test_two_digits_and_spaces():
    assert pages_to_print("12, 9-10") == [9, 10, 12]


def test_overlap():
    assert pages_to_print("1-3,2-4") == [1, 2, 3, 4]


def test_empty():
    assert pages_to_print("") == []
