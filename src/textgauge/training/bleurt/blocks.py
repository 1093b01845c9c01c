"""Long work in blocks, each kept in the cache so that a second run goes on from there."""

import json
from collections.abc import Iterator, Sequence
from typing import Any, Final, TypeVar

from textgauge.engine.progress import progress_bar
from textgauge.engine.spread import Work, cluster_warnings, spread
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
        for start in range(0, len(items), BLOCK):
            block = items[start : start + BLOCK]
            kept = finished.read(key := finished.key(block))
            finished.announce(description)
            yield (key, kept), [block] if kept is None else []

    results: list[Any] = []
    with progress_bar(description, len(items)) as advance:
        for (key, kept), parts in spread(work, planned(), threads):
            if kept is None:
                kept = [json.dumps(list(parts[0])).encode()]
                if not cluster_warnings():
                    finished.write(key, kept)
            results += (found := json.loads(kept[0]))
            advance(len(found))
    warnings += [text for text in (*finished.warnings, *cluster_warnings()) if text not in warnings]
    return results
