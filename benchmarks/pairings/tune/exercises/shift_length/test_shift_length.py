def test_day_shift():
    assert shift_length("09:00", "17:30") == "8h30"


def test_part_of_an_hour():
    assert shift_length("10:45", "12:15") == "1h30"


def test_two_digit_minutes():
    assert shift_length("09:30", "16:35") == "7h05"


def test_overnight():
    assert shift_length("22:10", "06:30") == "8h20"


def test_equal_times():
    assert shift_length("08:00", "08:00") == "0h00"
