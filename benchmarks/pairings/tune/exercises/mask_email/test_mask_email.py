def test_long_name():
    assert mask_email("rosalind@uni.edu") == "r******d@uni.edu"


def test_three_characters():
    assert mask_email("kim@mail.org") == "k*m@mail.org"


def test_repeated_letters():
    assert mask_email("anna@nan.net") == "a**a@nan.net"


def test_two_characters():
    assert mask_email("jo@uni.edu") == "**@uni.edu"


def test_one_character():
    assert mask_email("q@lab.io") == "*@lab.io"
