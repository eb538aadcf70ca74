"""The stopwatch that every benchmark uses."""

import timeit
from collections.abc import Callable


def seconds(work: Callable[[], object], budget: float = 0.5) -> float:
    """The fastest of at least three runs, repeated for about `budget` seconds."""
    first = timeit.repeat(work, number=1, repeat=3)  # the very first may pay for an import
    return min(first + timeit.repeat(work, number=1, repeat=int(budget / min(first))))
