"""Which outputs are rated together. A task is one output, or one set that is compared."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import combinations
from math import comb
from random import Random
from typing import Final

from textgauge.study.design.model import Item, Study

_TRIES: Final = 20


class Planner:
    """Shows an item's outputs equally often, and each pair of systems so across the study."""

    def __init__(self, study: Study, planned: Iterable[Sequence[str]] = ()) -> None:
        self._study = study
        self._uses: Counter[tuple[str, ...]] = Counter()
        for systems in planned:
            self._uses.update(_parts(systems))

    def tasks(self, item: Item) -> list[tuple[str, ...]]:
        """The systems of each of the item's tasks."""
        if not self._study.compares:
            return [(system,) for system in item.outputs]
        systems, settings = sorted(item.outputs), self._study.comparison
        size = min(settings.size, len(systems))
        if comb(len(systems), size) <= settings.sets_per_item:
            sets = list(combinations(systems, size))
        else:
            random = Random(f"{self._study.seed}/{item.id}")
            sets, here = [], Counter[tuple[str, ...]]()
            while len(sets) < settings.sets_per_item:
                tries = (self._least_used(systems, size, here, random) for _ in range(_TRIES))
                chosen = next((found for found in tries if found not in sets), None)
                chosen = chosen or next(c for c in combinations(systems, size) if c not in sets)
                sets.append(chosen)
                here.update(_parts(chosen))
        self._uses.update(part for chosen in sets for part in _parts(chosen))
        return sets

    def _least_used(
        self, systems: list[str], size: int, here: Counter[tuple[str, ...]], random: Random
    ) -> tuple[str, ...]:
        chosen: list[str] = []

        def cost(system: str) -> tuple[int, ...]:
            pairs = [tuple(sorted((system, other))) for other in chosen]
            met, met_here = (sum(uses[pair] for pair in pairs) for uses in (self._uses, here))
            return here[system,] + met_here, met_here, met, self._uses[system,]

        rest = random.sample(systems, len(systems))
        for _ in range(size):
            chosen.append(min(rest, key=cost))
            rest.remove(chosen[-1])
        return tuple(sorted(chosen))


def _parts(systems: Sequence[str]) -> list[tuple[str, ...]]:
    return [*combinations(systems, 1), *combinations(sorted(systems), 2)]
