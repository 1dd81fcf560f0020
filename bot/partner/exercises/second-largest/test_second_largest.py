def test_numbers_in_rising_order():
    assert second_largest([1, 2, 3, 4]) == 3


def test_numbers_in_any_order():
    assert second_largest([7, 10, 2, 5]) == 7


def test_a_repeated_largest_counts_once():
    assert second_largest([9, 5, 9, 2]) == 5


def test_negative_numbers():
    assert second_largest([-8, -1, -3]) == -3


def test_equal_numbers_have_no_second_largest():
    assert second_largest([4, 4]) is None


def test_an_empty_list_has_no_second_largest():
    assert second_largest([]) is None


def test_the_list_is_left_as_it_was():
    numbers = [3, 1, 2]
    second_largest(numbers)
    assert numbers == [3, 1, 2]
