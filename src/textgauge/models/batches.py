"""Groups texts of like length into batches that fit a budget of tokens."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from textgauge.models.memory import ran_out

T = TypeVar("T")

#: Padded tokens in one batch. On a CPU more only adds padding and leaves the cache.
BUDGETS = {"cpu": 1024, "cuda": 16384, "mps": 4096}


def in_batches(
    lengths: Sequence[int], budget: int, run: Callable[[Sequence[int]], Sequence[T]]
) -> list[T]:
    """`run` takes indices, longest first, and gives a result for each; they return in order.

    When a batch runs out of memory, it and all later ones are halved.

    >>> in_batches([2, 5, 3], 6, lambda batch: [(i, len(batch)) for i in batch])
    [(0, 2), (1, 1), (2, 2)]
    """
    order = sorted(range(len(lengths)), key=lengths.__getitem__, reverse=True)
    results: dict[int, T] = {}
    while len(results) < len(order):
        longest = max(1, lengths[order[len(results)]])
        batch = order[len(results) : len(results) + max(1, budget // longest)]
        try:
            results.update(zip(batch, run(batch), strict=True))
        except RuntimeError as error:
            if not ran_out(error):
                raise
            if len(batch) == 1:
                raise MemoryError(
                    f"One text of {longest} tokens does not fit in memory. Use a smaller model, "
                    "or device=cpu if it ran on a GPU."
                ) from error
            budget = len(batch) // 2 * longest
    return [results[i] for i in range(len(lengths))]
