"""Tells PyTorch's lack of memory from its other faults."""

from collections.abc import Iterator
from contextlib import contextmanager


def ran_out(error: RuntimeError) -> bool:
    """CUDA has a class for it, but MPS and the CPU have only their words."""
    words = str(error).lower()
    return "out of memory" in words or "defaultcpuallocator" in words


@contextmanager
def if_memory_runs_out(message: str) -> Iterator[None]:
    """Raises a MemoryError instead, which the command line shows without a traceback."""
    try:
        yield
    except RuntimeError as error:
        if ran_out(error):
            raise MemoryError(message) from error
        raise
