from datetime import UTC, date, datetime, time
from zoneinfo import ZoneInfo

import pytest
from openpyxl import Workbook

from adapters.files.talk import ORIGIN, DateOrder
from adapters.platform import AdapterError
from tests.support.exports import Read, table, write

NEW_YORK = ZoneInfo("America/New_York")
TIMES = [datetime(2027, 2, 1, 9, 5, tzinfo=NEW_YORK), datetime(2027, 2, 13, 21, 30, tzinfo=NEW_YORK)]


def with_times(tmp_path, *values, **options):
    rows = [("Speaker", "Text", "Time"), *(("Ana", f"line {n}", value) for n, value in enumerate(values))]
    return Read(write(tmp_path / "talk.csv", table(rows)), **{"zone": NEW_YORK} | options)


@pytest.mark.parametrize(
    "values",
    [
        ("2027-02-01 09:05", "2027-02-13T21:30:00"),
        ("2027-02-01T14:05:00.0000000Z", "2027-02-14 03:30:00+01:00"),
        ("2027/2/1 9:05", "2027.02.13 21:30"),
        ("01/02/2027 09:05", "13/02/2027 21:30"),
        ("2/1/27 9:05 AM", "2/13/27 9:30\u202fpm"),
        ("1.2.2027, 09.05", "13. 2. 2027 21.30.00"),
        ("09:05 01-02-2027", "21:30 13-02-2027"),
        ("01-Feb-27 09:05 AM", "13-Feb-27 09:30 PM"),
        ("Monday, February 1st, 2027 at 9:05am", "13 February 2027 21:30"),
        ("Mon Feb 01 2027 15:05:00 GMT+0100 (Central European Standard Time)", "Sun, 14 Feb 2027 02:30:00 GMT"),
        ("2027-02-01 09:05 EST", "2027-02-14 02:30 UTC"),
        ("1801490700", "1802572200.000"),
        ("1801490700000", "1802572200000000"),
        ("46419.378472222", "46431,895833333"),
        ("20270201090500", "20270213T213000"),
    ],
)
def test_every_spelling_of_a_time_reads_the_same(tmp_path, values):
    found = with_times(tmp_path, *values)
    assert (found.times, found.skipped, found.warnings) == (TIMES, {}, "")


def test_a_workbook_may_have_the_date_and_the_time_in_two_columns(tmp_path):
    book = Workbook()
    book.active.append(["Week 1"])
    book.active.append(["Date", "Time", "Group", "Name", "Message"])
    book.active.append([date(2027, 2, 1), time(9, 5), 7, "Ana", "hi"])
    book.active.append([date(2027, 2, 13), time(21, 30), 7, "Bo", 42])
    book.save(tmp_path / "talk.xlsx")
    found = Read(tmp_path / "talk.xlsx", zone=NEW_YORK)
    assert (found.talk, found.times) == ({"7": [("Ana", "hi"), ("Bo", "42")]}, TIMES)


@pytest.mark.parametrize(
    ("value", "order", "day"), [("01/02/2027", "dmy", 1), ("02/01/2027", "mdy", 1), ("27-02-13", "ymd", 13)]
)
def test_the_option_settles_the_order(tmp_path, value, order, day):
    found = with_times(tmp_path, f"{value} 09:05", date_order=DateOrder(order), zone=UTC)
    assert found.times == [datetime(2027, 2, day, 9, 5, tzinfo=UTC)]


@pytest.mark.parametrize(
    ("values", "order", "cause"),
    [
        (["02/02/2027", "01/02/2027"], None, 'line 3: "01/02/2027" could have the day or the month.*--date-order dmy'),
        (["13/02/2027", "02/14/2027"], None, "day first on line 2.*month first on line 3"),
        (["27-02-01", "27-02-13"], None, "could begin with the year.*--date-order ymd"),
        (["13/02/2027"], DateOrder.MDY, "does not fit --date-order mdy"),
        (["2027-02-01 09:05 CET"], None, "line 2.*Give --time-zone"),
        (["Feb 1 9:05", "Monday"], None, 'line 2: "Feb 1 9:05" is not a date'),
        (["1.80149E+12"], None, "is not a date"),
    ],
)
def test_times_that_could_be_misread_are_refused_with_the_cause(tmp_path, values, order, cause):
    with pytest.raises(AdapterError, match=cause):
        with_times(tmp_path, *values, date_order=order)


def test_rows_that_lack_something_are_counted_and_pointed_out(tmp_path):
    rows = [
        ("team", "speaker", "text", "timestamp"),
        ("Otters", "Ana", "one", "2027-02-01 09:05"),
        ("otters. ", "ANA", "two", ""),
        ("Otters", "Bo", "lost", "31/02/2027"),
        ("Otters", "", "lost", "2027-02-01 09:06"),
        ("", "Bo", "lost", "2027-02-01 09:07"),
        ("Otters", "Bo", "", "2027-02-01 09:08"),
    ]
    found = Read(write(tmp_path / "talk.tsv", table(rows, delimiter="\t")), zone=NEW_YORK)
    assert (found.talk, found.times) == ({"Otters": [("Ana", "one"), ("Ana", "two")]}, [TIMES[0]] * 2)
    assert len({message.author.id for message in found.messages["Otters"]}) == 1
    assert found.skipped == {"unreadable_time": 1, "no_author": 1, "no_team": 1, "empty": 1}
    for cause in ("line 3 has no time", 'line 4: "31/02/2027"', "line 5 names no speaker", "line 6 names no team"):
        assert cause in found.warnings


@pytest.mark.parametrize(
    ("values", "seconds"),
    [
        (["", "", ""], [0, 20, 40]),
        (["00:00:05", "00:01:05.5", "00:00:01"], [0, 60.5, 80.5]),
        (["0:05", "1:05", "25:00"], [0, 60, 1495]),
        (["12:58", "13:00"], [0, 120]),
        (["12:58 PM", "1:00 PM"], [0, 120]),
        (["1.5", "4", "64"], [0, 2.5, 62.5]),
    ],
)
def test_times_with_no_date_give_only_the_spacing(tmp_path, values, seconds):
    found = with_times(tmp_path, *values)
    assert [(at - ORIGIN).total_seconds() for at in found.times] == seconds
    assert not found.channels["talk"].timed


def test_rows_with_only_a_date_follow_each_other(tmp_path):
    found = with_times(tmp_path, "2027-02-01", "2027-02-01", "2027-02-02", zone=UTC)
    assert [f"{at:%d %X}" for at in found.times] == ["01 00:00:00", "01 00:00:20", "02 00:00:00"]


def test_teams_whose_rows_alternate_each_keep_their_own_spacing(tmp_path):
    rows = ["team,speaker,text,time", "1,Ana,ok,00:00:05", "2,Bo,hi,00:10:00", "1,Ana,ok,00:00:09", "2,Bo,so,00:10:01"]
    found = Read(write(tmp_path / "talk.csv", "\n".join(rows)))
    assert found.talk == {"1": [("Ana", "ok")] * 2, "2": [("Bo", "hi"), ("Bo", "so")]}
    assert [(at - ORIGIN).total_seconds() for at in found.times] == [0, 4, 0, 1]
    assert len({message.id for message in found.messages["1"]}) == 2


def test_a_column_that_might_be_the_team_is_pointed_out(tmp_path):
    found = Read(write(tmp_path / "talk.csv", "squad,speaker,text\n1,Ana,hi\n"))
    assert "no team or time column. If it is among these, rename it: squad." in found.warnings
