def test_no_backspaces():
    assert apply_backspaces("lamp") == "lamp"


def test_one_typo():
    assert apply_backspaces("cax<t") == "cat"


def test_several_in_a_row():
    assert apply_backspaces("house<<<rse") == "horse"


def test_erases_the_latest_copy():
    assert apply_backspaces("level<") == "leve"


def test_empty_screen():
    assert apply_backspaces("<<ok") == "ok"


def test_everything_erased():
    assert apply_backspaces("ab<<<") == ""
