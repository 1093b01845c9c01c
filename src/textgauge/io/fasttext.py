"""fastText's .bin models, in which a word's vector is the mean of its own and its n-grams'."""

import struct
from dataclasses import dataclass
from io import BufferedIOBase
from typing import Final

import numpy as np

from textgauge.errors import InputError

MAGIC: Final = b"\xba\x16\x4f\x2f"

# The version, twelve whole settings and a real one; then the sizes of the dictionary.
_HEADER: Final = struct.Struct("<4x13i8x3i8xq")
_MATRIX: Final = struct.Struct("<?qq")
_AFTER_WORD: Final = 9  # its count and its kind
_SUPERVISED: Final = 3
_LONGEST_WORD: Final = 1000
_BLOCK: Final = 1 << 24


@dataclass(frozen=True)
class Subwords:
    """The n-grams of a word are hashed to the rows that follow those of the vocabulary."""

    shortest: int = 0
    longest: int = 0
    buckets: int = 0

    def buckets_of(self, word: str) -> list[int]:
        if not self.buckets or len(word) > _LONGEST_WORD:
            return []
        text = f"<{word}>"
        grams = (
            text[start : start + n]
            for n in range(max(1, self.shortest), min(self.longest, len(text)) + 1)
            for start in range(len(text) - n + 1)
            if n > 1 or 0 < start < len(text) - 1
        )
        return [_fnv(gram.encode("utf-8", "surrogatepass")) % self.buckets for gram in grams]


def _fnv(content: bytes) -> int:
    """FNV-1a, in which fastText extends the sign of each byte."""
    value = 2166136261
    for byte in content:
        value = (value ^ (byte | 0xFFFFFF00 if byte > 127 else byte)) * 16777619 & 0xFFFFFFFF
    return value


def read_model(file: BufferedIOBase, path: str) -> tuple[list[bytes], bytearray, int, Subwords]:
    """The words; the rows of the words and then of the buckets; their width; and the n-grams."""
    damaged = InputError(f"The fastText model {path} is cut short or damaged. Download it again.")

    def take(size: int) -> bytearray:
        content = bytearray()
        while len(content) < size:
            if not (block := file.read(min(_BLOCK, size - len(content)))):
                raise damaged
            content += block
        return content

    def entry() -> bytes:
        word = bytearray()
        while (byte := take(1)) != b"\0":
            word += byte
        take(_AFTER_WORD)
        return bytes(word)

    version, width, *_, kind, buckets, shortest, longest, _, entries, count, _, pruned = (
        _HEADER.unpack(take(_HEADER.size))
    )
    words = [entry() for _ in range(entries)][:count]  # the rest are a classifier's labels
    take(8 * pruned)
    quantized, *shape = _MATRIX.unpack(take(_MATRIX.size))
    if quantized or version not in (11, 12):
        raise InputError(
            f"{path} is a fastText model that is quantised, or of an unknown version. Give the "
            "full .bin model, or its .vec file."
        )
    if shape != [count + buckets, width] or min(len(words), width) < 1 or buckets < 0:
        raise damaged
    values = take(4 * width * (count + buckets))
    if not np.isfinite(np.frombuffer(values, "<f4").sum(dtype=np.float64)):
        raise damaged
    if version == 11 and kind == _SUPERVISED:  # those were trained without n-grams
        longest = 0
    return words, values, width, Subwords(shortest, longest, buckets)
