"""Meteor's paraphrase table, as an index that is built once and then mapped from the cache."""

import gzip
import sys
import zlib
from pathlib import Path
from typing import Final

import numpy as np

from textgauge import _native
from textgauge.errors import InputError
from textgauge.io.cache import Parts, cached
from textgauge.metrics.overlap.meteor15.files import REMEDY

# Raised by any change to the layout in native/meteor15_table.hpp.
_FORMAT: Final = 1
_PIECE: Final = 1 << 20
# Decompressed. The English table has 272 MB.
_LARGEST_TABLE: Final = 2_000_000_000


class Paraphrases:
    def __init__(self, path: Path, digest: str) -> None:
        name = f"meteor15/paraphrases-{digest[:32]}-{sys.byteorder}.v{_FORMAT}"
        kept = cached(name, lambda: _build(path))
        index = np.frombuffer(kept.parts[0], dtype=np.uint32)
        words = bytes(kept.parts[1]).split(b"\n")[:-1]
        self._numbers = {word: number for number, word in enumerate(words)}
        self.table = _native.ParaphraseTable(index)
        self.entries = int(index[1])
        self.unsaved = kept.unsaved

    def number(self, word: str) -> int:
        """The word's number in the table; if it is in no phrase, one that no word has."""
        return self._numbers.get(word.encode(errors="surrogatepass"), len(self._numbers))


def _build(path: Path) -> Parts:
    builder = _native.ParaphraseTableBuilder()
    try:
        with gzip.open(path) as file:
            while piece := file.read(_PIECE):
                if file.tell() > _LARGEST_TABLE:
                    raise ValueError(f"it expands to over {_LARGEST_TABLE:,} bytes")
                builder.feed(piece)
        index, words = builder.finish()
    except (OSError, EOFError, ValueError, zlib.error) as error:
        raise InputError(
            f"Cannot read {path}, one of Meteor's language files: {error}. {REMEDY}"
        ) from error
    return [index.data, words]
