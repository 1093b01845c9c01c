"""A blend's model: a weighted sum of metrics' standardised figures."""

from dataclasses import dataclass
from typing import Final, Self

import numpy as np
from numpy.typing import NDArray

from textgauge.models.folder import ModelFolder

Array = NDArray[np.float64]

KIND: Final = "blend"
#: In standard deviations. Further out, one wild TER or perplexity would decide a whole score.
REACH: Final = 5.0


@dataclass(frozen=True, eq=False)
class BlendModel:
    """The arrays have a number for each figure. A figure that never varied has a spread of 0."""

    centres: Array
    spreads: Array
    weights: Array
    intercept: float
    #: The lowest training rating, the most that an empty output gets.
    lowest: float

    def deviations(self, figures: Array) -> Array:
        """In standard deviations, not yet held within reach. An undefined figure is at 0."""
        usable = ~np.isnan(figures) & (self.spreads > 0)
        return np.divide(
            figures - self.centres, self.spreads, out=np.zeros(figures.shape), where=usable
        )

    def standardized(self, figures: Array) -> Array:
        return self.deviations(figures).clip(-REACH, REACH)

    def scores(self, figures: Array, empty: NDArray[np.bool_] | bool = False) -> Array:
        """With weights of both signs, each metric's worst score need not add up to a low one."""
        found = self.intercept + (self.standardized(figures) * self.weights).sum(axis=-1)
        return np.asarray(np.where(empty, np.minimum(found, self.lowest), found))

    def arrays(self) -> dict[str, Array]:
        own = {"centres": self.centres, "spreads": self.spreads, "weights": self.weights}
        return own | {"intercept": np.array([self.intercept]), "lowest": np.array([self.lowest])}

    @classmethod
    def read(cls, folder: ModelFolder) -> Self:
        own = folder.arrays()
        numbers = (float(own[name][0]) for name in ("intercept", "lowest"))
        return cls(own["centres"], own["spreads"], own["weights"], *numbers)
