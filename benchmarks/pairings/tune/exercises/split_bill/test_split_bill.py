from solution import split_bill


def test_even_split():
    assert split_bill(900, 3) == [300, 300, 300]


def test_one_cent_over():
    assert split_bill(1000, 3) == [334, 333, 333]


def test_several_cents_over():
    assert split_bill(1003, 4) == [251, 251, 251, 250]


def test_eating_alone():
    assert split_bill(749, 1) == [749]


def test_more_people_than_cents():
    assert split_bill(2, 5) == [1, 1, 0, 0, 0]
