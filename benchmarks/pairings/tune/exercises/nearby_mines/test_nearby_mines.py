def test_middle():
    assert nearby_mines(["*..", "..*", ".*."], 1, 1) == 3


def test_own_cell_is_left_out():
    assert nearby_mines(["...", ".*.", "..."], 1, 1) == 0


def test_top_left_does_not_wrap():
    assert nearby_mines(["..*", "...", "*.*"], 0, 0) == 0


def test_bottom_right():
    assert nearby_mines(["...", ".**", ".*."], 2, 2) == 3


def test_wide_field():
    assert nearby_mines(["..*.*", "...*."], 0, 3) == 3
