from hypothesis import given
from hypothesis import strategies as st

from classifier.batching import MOST_TOKENS, batches
from classifier.model import MAX_TOKENS

LENGTHS = st.lists(st.integers(2, 20) | st.integers(2, MAX_TOKENS), max_size=300)


def padded_sizes(lengths, threads):
    return [len(batch) * max(lengths[index] for index in batch) for batch in batches(lengths, threads)]


@given(LENGTHS, st.integers(1, 4))
def test_each_sentence_is_in_one_batch_that_fits(lengths, threads):
    assert sorted(index for batch in batches(lengths, threads) for index in batch) == list(range(len(lengths)))
    assert all(size <= MOST_TOKENS for size in padded_sizes(lengths, threads))


def test_short_sentences_are_not_padded_to_a_long_one():
    assert list(batches([4, 4, 60, 4], threads=1)) == [[2], [0, 1, 3]]


def test_a_little_padding_is_cheaper_than_another_batch():
    assert list(batches([9, 10, 8], threads=2)) == [[1, 0, 2]]


def test_a_burst_that_would_fit_one_batch_is_shared_between_cores():
    assert padded_sizes([10] * 20, threads=1) == [200]
    assert max(padded_sizes([10] * 20, threads=2)) == 100


def test_a_backlog_starts_with_full_batches_and_ends_with_small_ones():
    sizes = padded_sizes([8] * 500, threads=2)
    assert sizes == sorted(sizes, reverse=True)
    assert sizes[0] == MOST_TOKENS
    assert sizes[-2] < MOST_TOKENS / 4
