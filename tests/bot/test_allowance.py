from datetime import UTC, datetime, timedelta

from hypothesis import given
from hypothesis import strategies as st

from bot.allowance import MAX_PEOPLE, Allowance, Verdict
from bot.clock import ManualClock

START = datetime(2027, 3, 10, tzinfo=UTC)
LIMIT = 4
SECONDS = st.lists(st.integers(0, 300), max_size=60)


def verdicts(seconds):
    allowance = Allowance(LIMIT, ManualClock(START))
    return [allowance.spend("Bo", START + timedelta(seconds=each)) for each in seconds]


@given(SECONDS.map(sorted))
def test_just_what_would_pass_the_limit_is_refused_and_a_burst_is_told_once(seconds):
    allowed, refused = [], []
    for at, verdict in zip(seconds, verdicts(seconds), strict=True):
        if sum(at - each < 60 for each in allowed) < LIMIT:
            assert verdict is Verdict.ALLOWED
            allowed.append(at)
        else:
            assert verdict is (Verdict.REFUSED_AGAIN if refused and at - refused[-1] < 60 else Verdict.REFUSED)
            refused.append(at)


@given(st.permutations(range(0, 600, 60 // LIMIT)))
def test_what_was_written_within_the_limit_passes_in_any_order_and_all_at_once(seconds):
    assert set(verdicts(seconds)) == {Verdict.ALLOWED}


def test_a_repeat_counts_once_and_people_count_apart():
    allowance = Allowance(1, ManualClock(START))
    attempts = [("Bo", "a"), ("Bo", "a"), ("Bo", "b"), ("Bo", "a"), ("Cleo", "b")]
    assert [allowance.spend(who, START, what) is Verdict.ALLOWED for who, what in attempts] == [1, 1, 0, 1, 1]


def test_memory_is_bounded_and_given_back():
    clock = ManualClock(START)
    allowance = Allowance(1, clock)
    for person in range(MAX_PEOPLE + 500):
        allowance.spend(person, START)
        assert (allowance.spend("flooding", START) is Verdict.ALLOWED) == (person == 0)
    assert len(allowance) == MAX_PEOPLE
    clock.now += timedelta(minutes=1)
    allowance.spend("Bo", clock.now)
    assert len(allowance) == 1
