def test_one_run():
    assert encode("aaa") == "a3"


def test_a_single_character_is_a_run_of_one():
    assert encode("z") == "z1"


def test_several_runs():
    assert encode("aaabcc") == "a3b1c2"


def test_a_character_that_comes_back_starts_a_new_run():
    assert encode("aabaa") == "a2b1a2"


def test_a_run_of_more_than_nine():
    assert encode("xxxxxxxxxxxx") == "x12"


def test_empty_text_stays_empty():
    assert encode("") == ""
