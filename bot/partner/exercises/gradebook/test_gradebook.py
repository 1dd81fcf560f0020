def test_the_average_keeps_its_fraction():
    assert average([80, 85]) == 82.5


def test_the_average_of_no_scores_is_zero():
    assert average([]) == 0


def test_each_band_has_its_letter():
    assert letter(95) == "A"
    assert letter(85) == "B"
    assert letter(75) == "C"
    assert letter(40) == "F"


def test_a_score_on_a_boundary_gets_the_higher_letter():
    assert letter(90) == "A"
    assert letter(80) == "B"
    assert letter(70) == "C"


def test_a_score_is_not_rounded_up():
    assert letter(89.5) == "B"


def test_the_report_grades_each_average():
    assert report({"Ana": [100, 70], "Bo": [95]}) == {"Ana": "B", "Bo": "A"}


def test_a_student_with_no_scores_gets_an_f():
    assert report({"Cy": []}) == {"Cy": "F"}
