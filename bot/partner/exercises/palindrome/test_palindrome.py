def test_a_mirrored_word_is_a_palindrome():
    assert is_palindrome("level") is True


def test_an_ordinary_word_is_not():
    assert is_palindrome("python") is False


def test_matching_ends_are_not_enough():
    assert is_palindrome("label") is False


def test_case_does_not_matter():
    assert is_palindrome("Noon") is True


def test_spaces_and_punctuation_are_ignored():
    assert is_palindrome("never odd, or even") is True


def test_digits_count():
    assert is_palindrome("1a2") is False


def test_empty_text_is_a_palindrome():
    assert is_palindrome("") is True
