"""How many threads the compiled loops may use."""

import numbers
import os

from textgauge.errors import InputError, quoted

_MOST = 1024


def thread_count(threads: object) -> int:
    """The number asked for, or by default every core that this process may run on."""
    if threads is None:
        if hasattr(os, "sched_getaffinity"):
            return len(os.sched_getaffinity(0))
        return os.cpu_count() or 1
    if isinstance(threads, bool) or not isinstance(threads, numbers.Integral) or int(threads) < 1:
        raise InputError(
            f"threads cannot be {quoted(threads)}. Give a whole number from 1 up, or leave it out "
            "to use every core."
        )
    return min(int(threads), _MOST)
