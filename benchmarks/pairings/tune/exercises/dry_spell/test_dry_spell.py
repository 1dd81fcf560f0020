from solution import dry_spell


def test_one_spell():
    assert dry_spell([4, 0, 0, 7]) == 2


def test_longest_of_several():
    assert dry_spell([0, 3, 0, 0, 0, 1, 0, 0, 5]) == 3


def test_spell_at_the_end():
    assert dry_spell([0, 2, 0, 0, 0, 0]) == 4


def test_drizzle_is_rain():
    assert dry_spell([0.2, 6, 0.5]) == 0


def test_no_readings():
    assert dry_spell([]) == 0
