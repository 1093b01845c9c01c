"""One vector a word, from a file or from the input embeddings of a model."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, Final, Protocol

import numpy as np
from numpy.typing import NDArray

from textgauge.errors import InputError, import_extra, quoted
from textgauge.models.checkpoints import Checkpoint
from textgauge.text.encodable import encodable

DEFAULT_MODEL: Final = "sentence-transformers/all-MiniLM-L6-v2"

_TABLE: Final = re.compile(
    r"(.+\.)?(word_embeddings|tok_embeddings|embed_tokens|wte|shared)\.weight"
)


class WordVectors(Protocol):
    #: The mean of the whole vocabulary's vectors.
    mean: NDArray[np.float64]
    #: What was wrong with the source, but did not stop it from being read.
    warnings: list[str]

    def look_up(self, words: Sequence[str]) -> NDArray[np.float64]:
        """A row for each word: zeros for one that is unknown."""

    def first_words(self, count: int) -> list[str]:
        """Some of the words that it knows. Sources put the commonest first."""


class PieceVectors:
    """A word is the mean of its pieces' input embeddings. No layer runs, so it needs no PyTorch."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        purpose = "Without vectors=FILE, a metric on word vectors"
        tokenizers = import_extra("tokenizers", extra="vectors", purpose=purpose)
        safetensors = import_extra("safetensors", extra="vectors", purpose=purpose)
        try:
            self._tokenizer = tokenizers.Tokenizer.from_file(
                str(checkpoint.folder / "tokenizer.json")
            )
            self._table = _input_embeddings(checkpoint, safetensors)
        except Exception as error:  # both libraries raise plain exceptions
            raise InputError(
                f"No word vectors can be taken from the model {checkpoint.name} "
                f"({quoted(str(error), 200)}). It needs a tokenizer.json and input embeddings in "
                "float32 or float16. Choose another model, or give vectors=FILE."
            ) from error
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._tokenizer.encode_special_tokens = True  # "<s>" in a text is only text
        added = self._tokenizer.get_added_tokens_decoder()
        self._special = {number for number, token in added.items() if token.special}
        self.mean: NDArray[np.float64] = self._table.mean(axis=0, dtype=np.float64)
        self.warnings: list[str] = []

    def look_up(self, words: Sequence[str]) -> NDArray[np.float64]:
        vectors = np.zeros((len(words), len(self.mean)))
        for vector, word in zip(vectors, words, strict=True):
            if encodable(word) != word:
                continue
            # Byte-level vocabularies spell a word with the space before it.
            pieces = self._tokenizer.encode(" " + word, add_special_tokens=False).ids
            if pieces and self._special.isdisjoint(pieces):  # the unknown piece is a special one
                vector[:] = self._table[pieces].mean(axis=0, dtype=np.float64)
        return vectors

    def first_words(self, count: int) -> list[str]:
        numbers = range(min(count, self._tokenizer.get_vocab_size()))
        pieces = self._tokenizer.decode_batch([[number] for number in numbers])
        return [piece.strip() for piece in pieces]


def _input_embeddings(checkpoint: Checkpoint, safetensors: Any) -> NDArray[np.floating[Any]]:
    for path in sorted(checkpoint.folder.glob("*.safetensors")):
        with safetensors.safe_open(path, framework="numpy") as weights:
            for name in filter(_TABLE.fullmatch, weights.keys()):
                table: NDArray[np.floating[Any]] = weights.get_tensor(name)
                if not np.isfinite(table).all():
                    raise ValueError(f"{name} is not finite")
                return table
    raise ValueError("it has no table of input embeddings")


@lru_cache(maxsize=2)
def vectors_of(checkpoint: Checkpoint) -> WordVectors:
    return PieceVectors(checkpoint)
