"""MEANT 2.0 (Lo 2017), with frames from a dependency parse or from the user."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Final, Self, get_args

import numpy as np

from textgauge.corpus import Corpus
from textgauge.errors import InputError, check_together
from textgauge.explanation import Explanation, Marked
from textgauge.io.files import digest, read_bytes
from textgauge.metrics.base import Array, Details, ratio
from textgauge.metrics.embedding import coverage, phrases
from textgauge.metrics.embedding.coverage import COLUMNS, SCORE, SEGMENTS
from textgauge.metrics.embedding.idf import Idf, idf_option, idf_warnings
from textgauge.metrics.embedding.static import VectorMetric
from textgauge.metrics.explaining.marking import marked, outputs_of
from textgauge.metrics.explaining.nearest import nearest_labels
from textgauge.metrics.options import internal, option
from textgauge.metrics.semantic.frame_files import supplied_frames
from textgauge.metrics.semantic.frame_matching import NumberedFrame, Phrase, Side
from textgauge.metrics.semantic.frames import Frame, Role, frames_of
from textgauge.metrics.semantic.parsed import all_texts, is_foreign, length_warnings, parser_option
from textgauge.models.syntax.parsing import DEFAULT_PARSER, find_parser, parse_texts

# After the common columns: precision and recall, each of the phrases and then of the frames.
_PARTS: Final = slice(COLUMNS, COLUMNS + 4)
_FRAMES: Final = COLUMNS + 4
_AT_ONCE: Final = 1000


@dataclass(frozen=True, eq=False)
class _Learned:
    words: Idf
    roles: Mapping[Role, float]


@dataclass(frozen=True, eq=False)
class _Text:
    """Its sentence and frames are indices into its distinct words."""

    words: list[str]
    vectors: Array
    weights: Array
    sentence: Phrase
    frames: list[NumberedFrame]

    @property
    def tokens(self) -> list[str]:
        return [self.words[i] for i in self.sentence]

    def similarities(self, other: Self) -> Array:
        same = phrases.same_words(self.words, other.words)
        return np.clip(self.vectors @ other.vectors.T, same, 1)


@dataclass(frozen=True, kw_only=True)
class Meant(VectorMetric):
    """Who did what to whom: how well the references' frames and phrases are matched, by vectors.

    beta=0 is MEANT 2.0-nosrl, which needs no parser.
    """

    scale = (0, 1)
    itemizes = True

    order: int = phrases.order_option(2)
    alpha: float = option(1.0, "The weight of recall against precision.", bounds=(0, 1))
    beta: float = option(0.1, "The weight of the frames; 0 is the nosrl variant.", bounds=(0, 1))
    idf: bool = idf_option(True)
    parser: str = parser_option()
    frames: str | None = option(None, "A JSON Lines file of every text's frames, for no parser.")
    learned: _Learned | None = internal(None)

    def __post_init__(self) -> None:
        super().__post_init__()
        given = (self.parser != DEFAULT_PARSER) + (self.frames is not None)
        if given > (self.beta > 0):
            raise InputError(
                f"{self.name} takes one of parser and frames, and with beta=0 it uses neither. "
                "Leave one out."
            )

    def digests(self) -> list[str | None]:
        if self.frames:
            return [*super().digests(), digest(read_bytes(self.frames))]
        if not self.beta:
            return super().digests()
        check_together(super().digests, lambda: find_parser(self.parser))
        return [*super().digests(), find_parser(self.parser).revision]

    @property
    def learns(self) -> bool:
        return self.idf or self.beta > 0  # the roles' weights

    def fit(self, corpus: Corpus, threads: int) -> Self:
        assert corpus.test_set.references is not None
        texts, tokenizer = corpus.test_set.references.texts, self.tokenizer()
        for segment, *pair in coverage.long_pairs(corpus):
            first, second = map(len, tokenizer.split(pair))
            coverage.check_pair(self.name, first, second, corpus.cite([segment]))
        blocks = [texts[i : i + _AT_ONCE] for i in range(0, len(texts), _AT_ONCE)]
        counts: Counter[Role] = Counter()
        for block in blocks:
            frames = self._frames(block)
            for frame in (frame for text in block for frame in frames[text]):
                counts.update(["did", *(role for role, _ in frame.arguments)])
        roles = {role: 1 + counts[role] * (0.25 if role == "did" else 1) for role in get_args(Role)}
        words = Idf.count(texts if self.idf else (), tokenizer.split)
        return replace(self, learned=_Learned(words, roles))

    def statistics(self, corpus: Corpus, threads: int) -> Array:
        assert corpus.references is not None
        read = self._read(all_texts(corpus))
        return np.array(
            [
                [
                    self._row(read[text], [read[reference] for reference in references])
                    for text, references in zip(texts, corpus.references, strict=True)
                ]
                for texts in corpus.systems.values()
            ]
        )

    def from_totals(self, totals: Array) -> Array:
        return ratio(totals[..., SCORE], totals[..., SEGMENTS])

    def details(self, totals: Array) -> Details:
        parts = ratio(totals[_PARTS], totals[SEGMENTS])
        precision, recall = self._blended(parts).tolist()
        found = {"precision": precision, "recall": recall, "f": float(self.from_totals(totals))}
        names = "phrase_precision", "phrase_recall", "frame_precision", "frame_recall"
        return found | dict(zip(names, parts.tolist(), strict=True)) if self.beta else found

    def warnings(self, corpus: Corpus, statistics: Array) -> Iterator[str]:
        yield from super().warnings(corpus, statistics)
        fate = "matches only itself"
        yield from coverage.coverage_warnings(self.name, corpus, statistics, fate=fate, worst=0)
        if self.idf and self.learned:
            yield from idf_warnings(self.name, self.learned.words.texts)
        if not self.beta:
            return
        if not self.frames:
            yield from length_warnings(self.name, self.parser, corpus, all_texts(corpus))
        if not self.frames and is_foreign(corpus):
            yield (
                f"{self.name}: the references do not look like English sentences, which are all "
                "that its rules for roles fit. Give frames=FILE, or use beta=0."
            )
        if (bare := np.flatnonzero(statistics[0, :, _FRAMES] == 0)).size:
            yield (
                f"{self.name}: no predicate was found in the references of {corpus.cite(bare)}, so "
                f"even a perfect output scores {1 - self.beta:g} there. beta=0 ignores frames."
            )

    def explain(self, corpus: Corpus, threads: int) -> list[Explanation]:
        normal = self.in_normal_form(corpus)
        assert corpus.references is not None
        assert normal.references is not None
        read, frames = self._read(all_texts(normal)), self._frames(all_texts(normal))
        found = []
        columns = outputs_of(corpus), outputs_of(normal), corpus.references, normal.references
        for given, text, references, others in zip(*columns, strict=True):
            own, theirs = read[text], [read[other] for other in others]
            k = int(np.argmax([self._row(own, [other])[SCORE] for other in theirs]))
            table = own.similarities(theirs[k])[own.sentence][:, theirs[k].sentence]
            first, second = own.tokens, theirs[k].tokens
            output = marked(given, first, nearest_labels(first, second, table, "unsupported"))
            shown = list(map(Marked, references))
            shown[k] = marked(
                references[k], second, nearest_labels(second, first, table.T, "missing")
            )
            details = self.details(np.array(self._row(own, theirs)))
            details["tuples"] = {
                "output frames": list(map(_spelled, frames[text])),
                "reference frames": list(map(_spelled, frames[others[k]])),
            }
            found.append(Explanation(output, tuple(shown), details=details))
        return found

    def _frames(self, texts: Iterable[str]) -> Mapping[str, list[Frame]]:
        if not self.beta:
            return {text: [] for text in texts}
        if self.frames:
            return supplied_frames(self.frames, texts)
        parses = parse_texts(self.parser, texts)
        return {text: frames_of(parse, text) for text, parse in parses.items()}

    def _read(self, texts: Iterable[str]) -> dict[str, _Text]:
        assert self.learned is not None, "the metric must be fitted first"
        tokenizer, numbers = self.tokenizer(), dict[str, int]()

        def numbered(phrase: str) -> Phrase:
            return [numbers.setdefault(word, len(numbers)) for word in tokenizer(phrase)]

        parts = {}
        for text, frames in self._frames(texts).items():
            numbers.clear()
            sentence = numbered(text)
            own = [
                NumberedFrame(numbered(f.predicate), [(r, numbered(p)) for r, p in f.arguments])
                for f in frames
            ]
            parts[text] = list(numbers), sentence, own
        rows = {w: i for i, w in enumerate({w for words, _, _ in parts.values() for w in words})}
        table = phrases.directions(self.word_vectors(), list(rows))
        weigh = self.learned.words.smoothed
        return {
            text: _Text(words, table[[rows[word] for word in words]], weigh(words), sentence, own)
            for text, (words, sentence, own) in parts.items()
        }

    def _row(self, own: _Text, references: list[_Text]) -> list[float]:
        """Precision and recall, of phrases and of frames, each take their own best reference."""
        parts = np.minimum(np.max([self._parts(own, other) for other in references], axis=0), 1)
        precision, recall = self._blended(parts)
        known = [
            np.any(own.vectors[own.sentence], axis=1),
            np.concatenate([np.any(other.vectors[other.sentence], axis=1) for other in references]),
        ]
        score = float(phrases.f_alpha(precision, recall, self.alpha))
        row = coverage.row(score, known, scored=all(map(len, known)))
        return [*row, *parts, sum(len(other.frames) for other in references)]

    def _parts(self, own: _Text, other: _Text) -> list[float]:
        assert self.learned is not None
        table, roles = own.similarities(other), self.learned.roles
        forth, back = Side(table, own.weights, self.order), Side(table.T, other.weights, self.order)
        return [
            forth.phrase(own.sentence, other.sentence),
            back.phrase(other.sentence, own.sentence),
            forth.structure(own.frames, other.frames, roles),
            back.structure(other.frames, own.frames, roles),
        ]

    def _blended(self, parts: Array) -> Array:
        return (1 - self.beta) * parts[:2] + self.beta * parts[2:]


def _spelled(frame: Frame) -> list[str]:
    return [frame.predicate, *(f"{role}: {filler}" for role, filler in frame.arguments)]
