"""YiSi-0, YiSi-1 and YiSi-2 (Lo 2019), without semantic roles."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Final, Self

import numpy as np

from textgauge.corpus import Corpus, References
from textgauge.errors import InputError
from textgauge.explanation import Explanation, Kind, Marked
from textgauge.io.vector_files import file_digest, open_vectors
from textgauge.metrics import encoding
from textgauge.metrics.base import Array, Details, ratio
from textgauge.metrics.embedding import coverage
from textgauge.metrics.embedding.bertscore_models import best_layer
from textgauge.metrics.embedding.coverage import COLUMNS, SCORE, SEGMENTS, UNSCORED
from textgauge.metrics.embedding.idf import Idf, idf_option, idf_warnings
from textgauge.metrics.embedding.phrases import f_alpha, order_option, phrase_similarity
from textgauge.metrics.embedding.static import VectorMetric
from textgauge.metrics.embedding.yisi_units import Letters, Phrase, Pieces, StaticWords, Units
from textgauge.metrics.explaining.marking import marked, outputs_of
from textgauge.metrics.explaining.nearest import labels_of_words
from textgauge.metrics.measures import MEASURES
from textgauge.metrics.neural import device_option, precision_option
from textgauge.metrics.options import internal, option
from textgauge.metrics.paired import PairedMetric, best_rows
from textgauge.metrics.pairs import one_each
from textgauge.models.checkpoints import locate
from textgauge.models.encoders.encoder import Encoder, Overflow
from textgauge.models.runtime import Device, Precision, Runtime
from textgauge.models.word_vectors import DEFAULT_MODEL

_PRECISION, _RECALL, _FAULTS = range(COLUMNS, COLUMNS + 3)
_MULTILINGUAL: Final = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_ENCODER_OPTIONS: Final = ("layer", "overflow", "cache", "device", "precision")


@dataclass(frozen=True, eq=False)
class _Learned:
    references: Idf
    #: By system, for YiSi-2 alone: otherwise the references' weights serve both sides.
    hypotheses: Mapping[str, Idf]
    #: Kept so that it shares a pass with those of the other metrics.
    encoder: Encoder | None


@dataclass(frozen=True, kw_only=True)
class Yisi(VectorMetric, PairedMetric):
    """A weighted F-score of n-grams, matched by their words' letters or vectors.

    YiSi-2 holds the output against its source, and needs no reference.
    """

    scale = (0, 1)
    chunk_characters = 40_000

    variant: int = option(
        1, "0: by letters. 1: by vectors. 2: by vectors, against the source.", bounds=(0, 2)
    )
    order: int = order_option(3)
    alpha: float = option(0.8, "The weight of recall against precision.", bounds=(0, 1))
    idf: bool = idf_option(True)
    source_vectors: str | None = option(
        None, "For YiSi-2, a file for the sources' language, aligned with that of `vectors`."
    )
    contextual: bool | None = option(
        None, "Use an encoder's token vectors. By default, if a model is named, and for YiSi-2."
    )
    layer: int | None = option(
        None, "The encoder's layer. By default BERTScore's, or else the last."
    )
    overflow: Overflow | None = option(
        None, "Cut a text that is over the encoder's limit (the default), or read it in windows."
    )
    cache: bool | None = encoding.cache_option()
    device: Device | None = device_option()
    precision: Precision | None = precision_option()
    learned: _Learned | None = internal(None)

    def __post_init__(self) -> None:
        named = self.model not in (None, "none")
        super().__post_init__()
        if self.variant == 2:
            self._set(requires=("sources",))
        if self.variant == 0:
            self._refuse(("vectors", "model", "contextual"), "YiSi-0 compares letters")
        elif self.vectors:
            self._refuse(("contextual",), "a file holds one vector a word")
        elif self.contextual is None:
            self._set(contextual=named or self.variant == 2 or self.layer is not None)
        if self.contextual:
            layer = (best_layer(str(self.model)) or -1) if self.layer is None else self.layer
            self._set(layer=layer, overflow=self.overflow or "cut")
            self._refuse(("lowercase",), "an encoder reads the text as it is")
        else:
            self._refuse(_ENCODER_OPTIONS, "no encoder runs without contextual=true")
        if self.variant != 2 or not self.vectors:
            self._refuse(("source_vectors",), "it goes with variant=2 and vectors=FILE")

    def _refuse(self, options: Sequence[str], reason: str) -> None:
        for name in options:
            if getattr(self, name) is not None and getattr(self, name) is not False:
                raise InputError(f"{self.name} cannot use {name} here: {reason}. Leave it out.")

    def default_model(self) -> str | None:
        return (None, DEFAULT_MODEL, _MULTILINGUAL)[self.variant]

    def digests(self) -> list[str | None]:
        return [*super().digests(), self.source_vectors and file_digest(self.source_vectors)]

    def pinned(self) -> Self:
        if not self.contextual:
            return super().pinned()
        runtime = Runtime.choose(self.device, self.precision).signed
        return replace(super().pinned(), device=runtime.device, precision=runtime.precision)

    @property
    def learns(self) -> bool:
        return self.idf

    def fit(self, corpus: Corpus, threads: int) -> Self:
        held = self._paired(corpus.test_set).references
        assert held is not None
        corpus, units = self._paired(corpus), self._units()
        for segment, *texts in coverage.long_pairs(corpus):
            first, second = map(len, units.split(texts))
            coverage.check_pair(self.name, first, second, corpus.cite([segment]))

        def learn(texts: Sequence[str]) -> Idf:
            return Idf.count(texts if self.idf else (), units.split)

        apart = corpus.systems if self.variant == 2 else {}
        hypotheses = {name: learn(texts) for name, texts in apart.items()}
        encoder = units.encoder if isinstance(units, Pieces) else None
        return replace(self, learned=_Learned(learn(held.texts), hypotheses, encoder))

    def statistics(self, corpus: Corpus, threads: int) -> Array:
        return super().statistics(self._paired(corpus), threads)

    def pair_statistics(self, corpus: Corpus, threads: int) -> Array:
        units = self._units()
        rows = [
            self._row(system, own, other, units.similarities(own, other))
            for system, own, others in self._phrases(corpus, units, threads)
            for other in others
        ]
        return np.array(rows).reshape(len(corpus.systems), -1, _FAULTS + encoding.FAULTS)

    def combine(self, pairs: Array, references: References) -> Array:
        """Precision and recall each take their own best reference."""
        starts = references.offsets[:-1]
        rows = best_rows(pairs, pairs[..., SCORE], references)
        rows[..., _PRECISION:] = np.maximum.reduceat(pairs[..., _PRECISION:], starts, axis=1)
        rows[..., UNSCORED] = np.minimum.reduceat(pairs[..., UNSCORED], starts, axis=1)
        rows[..., SCORE] = f_alpha(rows[..., _PRECISION], rows[..., _RECALL], self.alpha)
        return rows

    def from_totals(self, totals: Array) -> Array:
        return ratio(totals[..., SCORE], totals[..., SEGMENTS])

    def details(self, totals: Array) -> Details:
        means = ratio(totals[[_PRECISION, _RECALL, SCORE]], totals[SEGMENTS]).tolist()
        return dict(zip(MEASURES, means, strict=True))

    def warnings(self, corpus: Corpus, statistics: Array) -> Iterator[str]:
        if self.contextual:
            faults = statistics[..., _FAULTS:]
            yield from encoding.fault_warnings(
                self.name, self._encoder(), self._paired(corpus), faults
            )
        else:
            yield from super().warnings(corpus, statistics)
        if self.source_vectors:
            yield from open_vectors(self.source_vectors).warnings
        fate = "matches only itself"
        yield from coverage.coverage_warnings(self.name, corpus, statistics, fate=fate, worst=0)
        if self.variant == 2 and (copies := _copies(corpus)):
            yield (
                f"{self.name}: an output repeats its source in {corpus.cite(copies)}, which YiSi-2 "
                "takes for a perfect translation. Check whether it was left untranslated."
            )
        if self.idf and self.learned:
            yield from idf_warnings(self.name, self.learned.references.texts)

    def explain(self, corpus: Corpus, threads: int) -> list[Explanation]:
        units, normal = self._units(), self._paired(self.in_normal_form(corpus))
        assert normal.references is not None
        given = list(corpus.references or [()] * len(corpus))
        columns = outputs_of(corpus), outputs_of(normal), given, normal.references
        found = []
        for (system, own, others), text, read, references, read_references in zip(
            self._phrases(normal, units, threads), *columns, strict=True
        ):
            tables = [units.similarities(own, other) for other in others]
            pairs = np.array(
                [self._row(system, own, *pair) for pair in zip(others, tables, strict=True)]
            )
            row = self.combine(pairs[None], References.of([read_references]))[0, 0]
            precise, complete = (int(pairs[:, k].argmax()) for k in (_PRECISION, _RECALL))
            output = _marked(
                units, text, read, read_references[precise], tables[precise], "unsupported"
            )
            shown = [Marked(reference) for reference in references]
            if self.variant != 2:
                texts = references[complete], read_references[complete], read
                shown[complete] = _marked(units, *texts, tables[complete].T, "missing")
            found.append(Explanation(output, tuple(shown), details=self.details(row)))
        return found

    def _paired(self, corpus: Corpus) -> Corpus:
        """The corpus with whatever stands in for its references."""
        if self.variant != 2:
            return corpus
        assert corpus.sources is not None
        return replace(corpus, references=one_each(corpus.sources))

    def _encoder(self) -> Encoder:
        assert self.layer is not None
        assert self.overflow is not None
        model = locate(str(self.model)), Runtime.choose(self.device, self.precision)
        return Encoder(*model, [self.layer], overflow=self.overflow, cache=bool(self.cache))

    def _units(self) -> Units:
        if self.variant == 0:
            return Letters(self.tokenizer())
        if self.contextual:
            return Pieces(self.tokenizer(), self._encoder())
        vectors = self.word_vectors()
        sources = open_vectors(self.source_vectors) if self.source_vectors else vectors
        if len(sources.mean) != len(vectors.mean):
            raise InputError(
                f"{self.vectors} has {len(vectors.mean)} dimensions and {self.source_vectors} has "
                f"{len(sources.mean)}. Give two files that were aligned to one space."
            )
        return StaticWords(self.tokenizer(), vectors, sources if self.variant == 2 else None)

    def _phrases(
        self, corpus: Corpus, units: Units, threads: int
    ) -> Iterator[tuple[str, Phrase, list[Phrase]]]:
        """For each system and segment in turn: its name, its output, and the references."""
        assert corpus.references is not None
        references = units.read(corpus.references.texts, threads, as_reference=True)
        # A source is in another language, so the same string need not be the same text.
        read = (
            {} if self.variant == 2 else dict(zip(corpus.references.texts, references, strict=True))
        )
        new = list({t: None for texts in corpus.systems.values() for t in texts if t not in read})
        read.update(
            zip(new, units.read(new, threads, as_reference=False) if new else (), strict=True)
        )
        for system, texts in corpus.systems.items():
            bounds = pairwise(corpus.references.offsets.tolist())
            for text, (start, stop) in zip(texts, bounds, strict=True):
                yield system, read[text], references[start:stop]

    def _row(self, system: str, own: Phrase, other: Phrase, similarities: Array) -> list[float]:
        assert self.learned is not None, "the metric must be fitted first"
        theirs = self.learned.references
        ours = self.learned.hypotheses[system] if self.variant == 2 else theirs
        sides = phrase_similarity(
            similarities, ours.smoothed(own.units), theirs.smoothed(other.units), self.order
        )
        precision, recall = np.minimum(sides, 1)
        score = float(f_alpha(precision, recall, self.alpha))
        row = coverage.row(score, (own.known, other.known), scored=bool(similarities.size))
        return [*row, precision, recall, *np.logical_or(own.faults, other.faults)]


def _copies(corpus: Corpus) -> list[int]:
    """The segments in which some output is its source."""
    return [
        segment
        for segment, source in enumerate(corpus.sources or ())
        if any(texts[segment].split() == source.split() != [] for texts in corpus.systems.values())
    ]


def _marked(
    units: Units, given: str, read: str, other: str, similarities: Array, lacking: Kind
) -> Marked:
    """`read` is the given text in normal form, and `other` the text that it is held against."""
    own = units.words(read)
    return marked(given, own[0], labels_of_words(own, units.words(other), similarities, lacking))
