def test_one_word_is_counted_once():
    assert count_words("cat") == {"cat": 1}


def test_different_words_are_counted_apart():
    assert count_words("red fox") == {"red": 1, "fox": 1}


def test_a_repeated_word_adds_up():
    assert count_words("go go go") == {"go": 3}


def test_upper_and_lower_case_are_the_same_word():
    assert count_words("The the") == {"the": 2}


def test_extra_spaces_are_not_words():
    assert count_words(" hi  there ") == {"hi": 1, "there": 1}


def test_empty_text_gives_an_empty_dictionary():
    assert count_words("") == {}
