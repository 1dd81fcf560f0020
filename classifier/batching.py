"""Groups sentences for the model, so that little time goes on padding and the cores finish together."""

from collections import Counter
from collections.abc import Iterator, Sequence

# A batch's activations then stay in the processor's cache.
MOST_TOKENS = 256
# Each batch reads all the weights, which takes about as long as this many tokens.
_START_TOKENS = 10
_WORTH_A_CORE = 48


def batches(lengths: Sequence[int], threads: int) -> Iterator[list[int]]:
    """Indexes into `lengths`, longest first. Batches shrink towards the end, or one core would wait for another."""
    alike, left = Counter(lengths), sum(lengths)
    batch: list[int] = []
    width = room = 0
    for index in sorted(range(len(lengths)), key=lengths.__getitem__, reverse=True):
        length = lengths[index]
        padding = (width - length) * alike[length]
        if batch and (width * (len(batch) + 1) > room or padding > _START_TOKENS):
            yield batch
            batch = []
        if not batch:
            width, room = length, min(max(left // threads, _WORTH_A_CORE), MOST_TOKENS)
        batch.append(index)
        left -= length
    if batch:
        yield batch
