"""The cosines between the tokens of two texts."""

from collections.abc import Sequence
from typing import Final

import numpy as np
from numpy.typing import NDArray

from textgauge.errors import InputError
from textgauge.explanation import Similarity
from textgauge.metrics.base import Array
from textgauge.metrics.embedding.phrases import unit
from textgauge.models.encoders.encoder import Encoded, Encoder
from textgauge.models.encoders.network import Vectors

#: For each token, the index of its best partner in the other text, and how good that is.
Nearest = tuple[NDArray[np.intp], Array]

_MOST_CELLS: Final = 1 << 24


def nearest_tokens(first: Vectors, second: Vectors) -> tuple[Nearest, Nearest]:
    """For vectors of unit length. The matrix is made in blocks, since a text may be very long."""
    ours = np.zeros(len(first), dtype=np.intp), np.full(len(first), -1.0)
    theirs = np.zeros(len(second), dtype=np.intp), np.full(len(second), -1.0)
    if len(second):
        step = max(1, _MOST_CELLS // len(second))
        for start in range(0, len(first), step):
            rows = slice(start, start + step)
            block = first[rows] @ second.T
            ours[0][rows], ours[1][rows] = block.argmax(axis=1), block.max(axis=1)
            best = block.max(axis=0)
            better = best > theirs[1]
            theirs[0][better] = start + block.argmax(axis=0)[better]
            theirs[1][better] = best[better]
    return ours, theirs


def similarity_of(encoder: Encoder, texts: Sequence[str], threads: int) -> Similarity:
    """`texts` is a hypothesis and a reference."""
    rows, columns = (tokens.count for tokens in encoder.split(texts))
    if rows * columns > _MOST_CELLS:
        raise InputError(
            f"A matrix of {rows} by {columns} tokens is over the limit of {_MOST_CELLS:,} cells. "
            "Use overflow=cut, or shorter texts."
        )
    first, second = encoder.encode(texts, threads)
    values = unit(first.vectors[first.tokens.own]) @ unit(second.vectors[second.tokens.own]).T
    return Similarity(
        _spelled(encoder, texts[0], first),
        _spelled(encoder, texts[1], second),
        values.astype(np.float64).clip(-1, 1),
    )


def _spelled(encoder: Encoder, text: str, encoded: Encoded) -> tuple[str, ...]:
    """As the text has them, where the vocabulary would show bytes or [UNK]."""
    tokens = encoded.tokens
    pieces = encoder.vocabulary.pieces(tokens.ids[tokens.own])
    spans = tokens.spans[tokens.own].tolist()
    return tuple(
        text[start:end].strip() or (" " if end else piece)
        for (start, end), piece in zip(spans, pieces, strict=True)
    )
