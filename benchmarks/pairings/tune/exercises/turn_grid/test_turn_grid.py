def test_square():
    assert turn_grid([[1, 2], [3, 4]]) == [[3, 1], [4, 2]]


def test_wide():
    assert turn_grid([[1, 2, 3], [4, 5, 6]]) == [[4, 1], [5, 2], [6, 3]]


def test_one_column():
    assert turn_grid([[7], [8], [9]]) == [[9, 8, 7]]


def test_empty():
    assert turn_grid([]) == []


def test_original_is_unchanged():
    grid = [[5, 6], [7, 8]]
    assert turn_grid(grid) == [[7, 5], [8, 6]]
    assert grid == [[5, 6], [7, 8]]
