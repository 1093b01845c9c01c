"""A published number, with the precision to which it was printed."""

import numbers
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Final, Self

from textgauge.errors import InputError, quoted

# What counts as a number nearby: within this share of it, or this many steps of its last digit.
_NEARBY_SHARE: Final = 0.02
_NEARBY_STEPS: Final = 5


@dataclass(frozen=True)
class Target:
    text: str
    value: float
    decimals: int

    @classmethod
    def read(cls, given: object) -> Self:
        """
        >>> Target.read(".6850")
        Target(text='.6850', value=0.685, decimals=4)
        """
        text = str(given).strip() if isinstance(given, str | numbers.Real) else ""
        found = re.fullmatch(r"(-?(?=\.?[0-9])[0-9]{0,9}(?:\.([0-9]{1,20}))?) ?%?", text)
        if found is None:
            raise InputError(
                f"The expected score cannot be {quoted(given)}. Give one number as it was printed, "
                "with a decimal point and any trailing zeros, such as 62.13 or 0.6850."
            )
        # Beyond ten places, the order in which a program adds its terms decides the digits.
        return cls(found[1], float(found[1]), min(len(found[2] or ""), 10))

    @property
    def step(self) -> float:
        return 10.0**-self.decimals

    def matches(self, value: float) -> bool:
        """Whether the value rounds to this number. A half may have gone either way."""
        return abs(value - self.value) <= self.step / 2 + 1e-12

    def chance(self, values: Iterable[float]) -> float:
        """The share of nearby numbers, printed alike, to which one of the values rounds.

        >>> Target.read("50.0").chance([50.01, 50.04, 50.5, 70.0]) == 2 / 21
        True
        """
        reach = max(_NEARBY_STEPS, round(_NEARBY_SHARE * abs(self.value) / self.step))
        hit = {round((value - self.value) / self.step) for value in values}
        return sum(abs(steps) <= reach for steps in hit) / (2 * reach + 1)
