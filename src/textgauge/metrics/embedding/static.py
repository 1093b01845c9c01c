"""The base of metrics that give each word one vector, wherever it stands."""

from collections.abc import Iterator
from dataclasses import dataclass

from textgauge.corpus import Corpus
from textgauge.errors import InputError
from textgauge.io.files import digest
from textgauge.io.vector_files import file_digest, open_vectors
from textgauge.metrics.base import Array
from textgauge.metrics.options import option
from textgauge.metrics.words import WordMetric
from textgauge.models.checkpoints import Checkpoint, locate
from textgauge.models.word_vectors import DEFAULT_MODEL, WordVectors, vectors_of
from textgauge.text.english import looks_english


@dataclass(frozen=True, kw_only=True)
class VectorMetric(WordMetric):
    """Its signature records the digest of the file, or the revision of the model."""

    percent = False
    chunk_characters = 100_000

    vectors: str | None = option(None, "A word2vec, GloVe or fastText file; it may be gzipped.")
    model: str | None = option(
        None, "Without a file, the hub model or folder that gives the word vectors."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.vectors and self.model:
            raise InputError(f"{self.name} takes vectors=FILE or model=NAME, not both. Keep one.")
        if not self.vectors and not self.model:
            self._set(model=self.default_model())

    def default_model(self) -> str | None:
        return DEFAULT_MODEL

    def word_vectors(self) -> WordVectors:
        return open_vectors(self.vectors) if self.vectors else vectors_of(self._checkpoint())

    def _checkpoint(self) -> Checkpoint:
        return locate(str(self.model), extra="vectors")

    def digests(self) -> list[str | None]:
        """One for each resource that the options could name. A subclass adds its own."""
        return [
            super().resource_digest(),
            self.vectors and file_digest(self.vectors),
            self.model and self._checkpoint().revision,
        ]

    def resource_digest(self) -> str | None:
        found = list(filter(None, self.digests()))
        return digest(" ".join(found).encode()) if len(found) > 1 else next(iter(found), None)

    def warnings(self, corpus: Corpus, statistics: Array) -> Iterator[str]:
        yield from super().warnings(corpus, statistics)
        if self.vectors:
            yield from open_vectors(self.vectors).warnings
        # It can spell most words of any language in pieces, so they would not count as unknown.
        references = corpus.references.texts if corpus.references else ()
        if self.model == DEFAULT_MODEL and references and not looks_english(references):
            yield (
                f"{self.name}: the default vectors are English, and the references do not look "
                "English. Give vectors=FILE for their language, or a multilingual model=."
            )
