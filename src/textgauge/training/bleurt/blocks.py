"""Long work in blocks, each kept in the cache so that a second run goes on from there."""

import json
from collections.abc import Iterator, Sequence
from typing import Any, Final, TypeVar

from textgauge.engine.progress import progress_bar
from textgauge.engine.spread import Work, divided, spread
from textgauge.io.finished import FinishedChunks

T = TypeVar("T")

BLOCK: Final = 128


def in_blocks(
    description: str,
    recipe: object,
    items: Sequence[T],
    work: Work[Sequence[T], Sequence[Any]],
    threads: int,
    warnings: list[str],
) -> list[Any]:
    """A result for each item. `recipe` is all else that the results depend on; both are JSON."""
    finished = FinishedChunks("bleurt", [description, recipe])

    def planned() -> Iterator[tuple[tuple[str, list[bytes] | None], list[Sequence[T]]]]:
        blocks = (items[start : start + BLOCK] for start in range(0, len(items), BLOCK))
        for block, parts in divided(blocks):
            kept = finished.read(key := finished.key(block))
            finished.announce(description)
            yield (key, kept), [block[part] for part in parts if kept is None]

    results: list[Any] = []
    with progress_bar(description, len(items)) as advance:
        for (key, kept), parts in spread(work, planned(), threads):
            if kept is None:
                kept = [json.dumps([result for part in parts for result in part]).encode()]
                finished.write(key, kept)
            results += (found := json.loads(kept[0]))
            advance(len(found))
    warnings += finished.warnings
    return results
