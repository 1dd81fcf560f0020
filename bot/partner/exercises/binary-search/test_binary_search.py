def test_finds_the_middle_item():
    assert find([1, 3, 5], 3) == 1


def test_finds_the_first_item():
    assert find([2, 4, 6, 8], 2) == 0


def test_finds_the_last_item():
    assert find([2, 4, 6, 8], 8) == 3


def test_a_missing_item_gives_minus_one():
    assert find([2, 4, 6, 8], 5) == -1
    assert find([2, 4, 6, 8], 9) == -1


def test_an_empty_list_gives_minus_one():
    assert find([], 1) == -1


def test_looks_at_few_items_of_a_long_list():
    looked_at = set()

    class Watched(int):
        def __eq__(self, other):
            looked_at.add(int(self))
            return int(self) == other

    assert find([Watched(number) for number in range(1000)], 700) == 700
    assert len(looked_at) <= 20
