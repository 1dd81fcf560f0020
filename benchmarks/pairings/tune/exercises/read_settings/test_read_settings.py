def test_two_lines():
    assert read_settings("theme=dark\nsize=12") == {"theme": "dark", "size": "12"}


def test_spaces():
    assert read_settings("  font = Comic Sans ") == {"font": "Comic Sans"}


def test_comments_and_blank_lines():
    assert read_settings("# sound\n\n  # mute=yes\nmute=no\n") == {"mute": "no"}


def test_equals_in_a_value():
    assert read_settings("rule = a=b") == {"rule": "a=b"}


def test_later_value_wins():
    assert read_settings("lives=3\nlives=5") == {"lives": "5"}
