import csv
import io

import pytest

from bot.cells import as_text


@pytest.mark.parametrize("separator", ",;|")
@pytest.mark.parametrize("text", ["=1", " +1", "\t-1", "@A1", "\uff1d1", "a;=1", "a; =1", 'a;"=1', "a|@A1", "a;-1;+1"])
def test_no_cell_is_a_formula_whatever_separator_a_spreadsheet_expects(text, separator):
    saved = io.StringIO()
    csv.writer(saved).writerow([as_text(text), "next", as_text(text)])
    [cells] = csv.reader(io.StringIO(saved.getvalue()), delimiter=separator)
    assert [cell for cell in cells if cell.lstrip(' \t"').startswith(tuple("=+-@\uff1d"))] == []


@pytest.mark.parametrize("text", ["fine; +1 from me ;-)", "done; @Bo is next", "a || -b", "x = 1", "Smith-Jones", ""])
def test_prose_is_left_alone(text):
    assert as_text(text) == text
