"""Long work in blocks, each kept in the cache so that a second run goes on from there."""

import hashlib
import json
from collections.abc import Callable, Sequence
from typing import Any, Final, TypeVar

from textgauge.engine.progress import progress_bar
from textgauge.io.cache import cache_folder, cached

T = TypeVar("T")

BLOCK: Final = 128

#: Raised by any change to what a block holds.
_VERSION: Final = 1


def in_blocks(
    description: str,
    recipe: object,
    items: Sequence[T],
    work: Callable[[Sequence[T]], Sequence[Any]],
    warnings: list[str],
) -> list[Any]:
    """A result for each item. `recipe` is all else that the results depend on; both are JSON."""
    results: list[Any] = []
    with progress_bar(description, len(items)) as advance:
        for start in range(0, len(items), BLOCK):
            block = items[start : start + BLOCK]
            results += _block([_VERSION, description, recipe], block, work, warnings)
            advance(len(block))
    return results


def _block(
    recipe: object,
    block: Sequence[T],
    work: Callable[[Sequence[T]], Sequence[Any]],
    warnings: list[str],
) -> Any:
    key = hashlib.sha256(json.dumps([recipe, block]).encode()).hexdigest()
    found = cached(f"bleurt/{key}", lambda: [json.dumps(work(block)).encode()])
    if found.unsaved:
        warnings.append(
            f"Nothing could be kept in {cache_folder()} ({found.unsaved}), so a run that is "
            "stopped starts again. Set TEXTGAUGE_CACHE to a folder that can be written."
        )
    return json.loads(bytes(found.parts[0]))
