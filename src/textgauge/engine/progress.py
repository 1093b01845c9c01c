"""A progress bar that appears only on a terminal, and only once the work has proved long."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

#: Told how much more of the work is done.
Advance = Callable[[int], None]

_PATIENCE = 0.5  # seconds


@contextmanager
def progress_bar(description: str, total: int) -> Iterator[Advance]:
    if sys.stderr is None or not sys.stderr.isatty():
        yield lambda amount: None
        return
    started, done = time.monotonic(), 0
    show: Advance | None = None

    def advance(amount: int) -> None:
        nonlocal done, show
        done += amount
        if show is None and done < total and time.monotonic() - started > _PATIENCE:
            show = stack.enter_context(_bar(description, total))
        if show is not None:
            show(done)

    with ExitStack() as stack:
        yield advance


@contextmanager
def _bar(description: str, total: int) -> Iterator[Advance]:
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(description, total=total)
        yield lambda done: bar.update(task, completed=done)
