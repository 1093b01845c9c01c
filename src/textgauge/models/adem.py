"""ADEM's model (Lowe et al. 2017): two bilinear forms over frozen sentence vectors."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any, Final, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from textgauge.models.encoders.encoder import Encoder
from textgauge.models.encoders.tokens import Tokens
from textgauge.models.folder import ModelFolder

Array = NDArray[np.float64]

KIND: Final = "adem"
_TEXTS_AT_ONCE: Final = 256


class Exchange(NamedTuple):
    """One response with what it is judged by. A side that the model does not use may be empty."""

    context: Sequence[str]
    references: Sequence[str]
    response: str


@dataclass(frozen=True, eq=False)
class Embedded:
    """Each array is exchanges x dimensions."""

    context: Array
    reference: Array
    response: Array
    #: Whether the encoder finds no token in the response.
    empty: NDArray[np.bool_]
    #: For each exchange, its texts as they were read, with the response first.
    texts: list[list[tuple[str, Tokens]]]


def embed(encoder: Encoder, exchanges: Sequence[Exchange], turns: int, threads: int) -> Embedded:
    """A text's vector is the mean of its tokens', at unit length. Several texts take their mean."""
    sides = [([e.response], e.context[-turns:], e.references) for e in exchanges]
    distinct = iter(dict.fromkeys(chain.from_iterable(chain.from_iterable(sides))))
    vectors: dict[str, Array] = {}
    tokens: dict[str, Tokens] = {}
    while block := list(islice(distinct, _TEXTS_AT_ONCE)):
        for text, encoded in zip(block, encoder.encode(block, threads), strict=True):
            total = encoded.vectors.sum(axis=0, dtype=np.float64)
            vectors[text], tokens[text] = total / (np.linalg.norm(total) or 1), encoded.tokens
    nothing = np.zeros_like(vectors[exchanges[0].response])
    response, context, reference = (
        np.array([np.mean([vectors[t] for t in texts] or [nothing], axis=0) for texts in side])
        for side in zip(*sides, strict=True)
    )
    empty = np.array([tokens[e.response].count == 0 for e in exchanges])
    texts = [[(text, tokens[text]) for text in chain(*own)] for own in sides]
    return Embedded(context, reference, response, empty, texts)


@dataclass(frozen=True, eq=False)
class AdemModel:
    """score = offset + scale * (context' M response + reference' N response), after one PCA."""

    #: The PCA: its centre, and dimensions x components.
    centre: Array
    projection: Array
    #: M under "context" and N under "reference", for the terms that are on.
    forms: Mapping[str, Array]
    offset: float
    scale: float
    #: The lowest rating of the training data, which is what an empty response gets.
    lowest: float

    def reduced(self, vectors: Array) -> Array:
        return (vectors - self.centre) @ self.projection

    def terms(self, embedded: Embedded) -> dict[str, Array]:
        """Each term's part in the score of each exchange; 0 for an empty response."""
        response = self.reduced(embedded.response) * ~embedded.empty[:, None]
        return {
            side: self.scale * (self.reduced(getattr(embedded, side)) @ form * response).sum(axis=1)
            for side, form in self.forms.items()
        }

    def scores(self, embedded: Embedded) -> Array:
        total = self.offset + np.sum(list(self.terms(embedded).values()), axis=0)
        return np.where(embedded.empty, self.lowest, total)

    def arrays(self) -> dict[str, Array]:
        return {"centre": self.centre, "projection": self.projection, **self.forms}

    def config(self) -> dict[str, Any]:
        numbers = {"offset": self.offset, "scale": self.scale, "lowest": self.lowest}
        return {"terms": list(self.forms), **numbers}

    @classmethod
    def read(cls, folder: ModelFolder) -> Self:
        arrays, config = folder.arrays(), folder.config
        forms = {side: arrays[side] for side in config["terms"]}
        numbers = (config[name] for name in ("offset", "scale", "lowest"))
        return cls(arrays["centre"], arrays["projection"], forms, *numbers)
