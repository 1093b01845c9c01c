"""Small files of word vectors."""

import numpy as np


def as_text(vectors, header=False):
    rows = [" ".join([word, *map(repr, map(float, values))]) for word, values in vectors.items()]
    width = len(next(iter(vectors.values())))
    return "".join(f"{line}\n" for line in [f"{len(rows)} {width}"] * header + rows)


def as_binary(vectors, end=b"\n"):
    rows = [f"{word} ".encode() + np.array(v, "<f4").tobytes() + end for word, v in vectors.items()]
    return b"%d %d\n" % (len(rows), len(next(iter(vectors.values())))) + b"".join(rows)


def random_vectors(words, width, seed=0):
    values = np.random.default_rng(seed).normal(size=(len(words), width)).astype(np.float32)
    return dict(zip(words, values.astype(np.float64), strict=True))
