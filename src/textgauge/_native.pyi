"""The compiled loops (src/native). Callers have validated their input."""

from collections.abc import Callable, Iterable, Sequence
from enum import Enum

import numpy as np
from numpy.typing import NDArray

class Scheme(Enum):
    WHITESPACE = ...
    MTEVAL_13A = ...
    INTERNATIONAL = ...
    CHINESE = ...
    CHARACTERS = ...
    CHARACTERS_AND_SPACES = ...
    CHRF_WORDS = ...
    ASCII_WORDS = ...
    UNICODE_WORDS = ...

class Tokenizer:
    def __init__(
        self, scheme: Scheme, lowercase: bool, stem: bool, categories: bytes, /
    ) -> None: ...
    def split(self, texts: tuple[str, ...], /) -> list[list[str]]: ...

class Batch:
    """Each system's hypotheses; segment i has references[offsets[i]:offsets[i + 1]].

    With `keep`, it is tokenised only by the first loop that reads it.
    """

    def __init__(
        self,
        systems: tuple[tuple[str, ...], ...],
        references: tuple[str, ...],
        offsets: NDArray[np.int64],
        tokenizer: Tokenizer,
        by_line: bool,
        keep: bool,
        threads: int,
        /,
    ) -> None: ...
    @property
    def systems(self) -> int: ...
    @property
    def segments(self) -> int: ...
    @property
    def references(self) -> int: ...

def survey(texts: tuple[object, ...], longest: int, /) -> tuple[NDArray[np.uint8], int]:
    """The `corpus.Trait` bits of each item, and the number of characters in all."""

def flatten(groups: Sequence[object], /) -> tuple[tuple[object, ...], NDArray[np.int64]] | None:
    """Items and offsets of lists, tuples and lone strings; None if a group is anything else."""

def porter_stem(word: str, /) -> str:
    """The stem that NLTK gives a lower-case word."""

def rewrite_words(
    texts: tuple[str, ...],
    exceptions: tuple[str, ...],
    of_word: Callable[[str], str | None],
    of_text: Callable[[str], str],
    /,
) -> list[str]:
    """Each text with `of_word(word)` for each word; `of_text(text)` where that gives None.

    White space stays, and so does a word of ASCII letters unless its lower case is an exception.
    """

def bleu_counts(batch: Batch, order: int, /) -> NDArray[np.float64]:
    """systems x segments x (length, closest reference length, matches..., n-grams...)."""

def meteor_counts(
    ids: NDArray[np.int64],
    offsets: NDArray[np.int64],
    stems: NDArray[np.int64],
    synonyms: NDArray[np.int64],
    synonym_offsets: NDArray[np.int64],
    hypotheses: NDArray[np.int64],
    references: NDArray[np.int64],
    threads: int,
    /,
) -> NDArray[np.float64]:
    """pairs x (hypothesis length, reference length, matches, chunks).

    `ids` and `offsets` hold the words of each text, `stems` the stem of each word, and `synonyms`
    with its offsets the stems that each stem may match. The next two index the texts of each pair.
    """

def meteor_links(
    ids: NDArray[np.int64],
    offsets: NDArray[np.int64],
    stems: NDArray[np.int64],
    synonyms: NDArray[np.int64],
    synonym_offsets: NDArray[np.int64],
    /,
) -> list[tuple[int, int, int]]:
    """For two texts: each match's place in the first, its place in the second, and its stage."""

def ter_script(
    hypothesis: Sequence[int], reference: Sequence[int], /
) -> tuple[list[list[int]], list[int], list[int]]:
    """The words of each shift, the words' order after them, and each reference word's partner.

    A partner is a place in that order, or -1. Words are numbered from 0, without gaps.
    """

def ngram_grid(batch: Batch, lowest: int, highest: int, /) -> NDArray[np.float64]:
    """What `ngram_overlap` gives, with the last axis first; quicker if both sides are many."""

def mean_ngram_overlap(
    batch: Batch, lowest: int, highest: int, weights: NDArray[np.float64], /
) -> NDArray[np.float64]:
    """systems x segments x the columns of `ngram_overlap`, against the references' weighted sum."""

# Each of the rest gives systems x references x (hypothesis size, reference size, count).

def ngram_overlap(batch: Batch, lowest: int, highest: int, /) -> NDArray[np.float64]:
    """Three columns for each order."""

def skip_bigram_overlap(batch: Batch, skip: int, /) -> NDArray[np.float64]: ...
def lcs_overlap(batch: Batch, /) -> NDArray[np.float64]: ...
def union_lcs_overlap(batch: Batch, /) -> NDArray[np.float64]: ...
def word_edits(batch: Batch, /) -> NDArray[np.float64]: ...
def ter_edits(batch: Batch, /) -> NDArray[np.float64]: ...

class Words:
    """A list of tokenised texts with one vocabulary. It must not change once it has a Layout."""

    def copy(self) -> Words: ...
    def read(self, tokenizer: Tokenizer, texts: tuple[str, ...], /) -> None: ...
    def extend(self, texts: Iterable[Iterable[str]], /) -> None: ...
    def replace(self, replacements: Iterable[Iterable[str]], /) -> None:
        """Put these tokens for each word of the vocabulary, wherever it stands."""

    def vocabulary(self) -> list[str]: ...
    def lengths(self) -> NDArray[np.int64]: ...

class Layout:
    """The texts are the references, each system's hypotheses, records' values, then their names.

    The lists are offsets by segment. `records` may be empty, and the names may be left out.
    """

    def __init__(
        self, words: Words, systems: int, references: list[int], records: list[int], /
    ) -> None: ...

class CountTable:
    def __init__(self, sequences: Iterable[Iterable[str]], counts: list[float], /) -> None: ...
    def __add__(self, other: CountTable, /) -> CountTable: ...
    def as_dict(self) -> dict[tuple[str, ...], float]: ...
    def least(self) -> float:
        """The lowest count above 0; 0 if there is none."""

    def exceeds_a_prefix(self) -> bool:
        """Whether a sequence is counted more often than the same less its last word."""

def count_ngrams(layout: Layout, order: int, once_a_segment: bool, /) -> CountTable: ...
def count_cooccurrences(layout: Layout, /) -> CountTable: ...
def cider_similarities(
    layout: Layout, frequencies: CountTable, documents: float, defended: bool, threads: int, /
) -> NDArray[np.float64]:
    """systems x references, from 0 to 1. `defended` gives CIDEr-D."""

def mean_cider_similarities(
    layout: Layout,
    frequencies: CountTable,
    documents: float,
    defended: bool,
    weights: NDArray[np.float64],
    threads: int,
    /,
) -> NDArray[np.float64]:
    """systems x segments: against the mean of each segment's references, one weight for each."""

def nist_information(
    layout: Layout, counts: CountTable, words: float, order: int, each_alone: bool, threads: int, /
) -> NDArray[np.float64]:
    """systems x segments x (1, references, their words, information..., n-grams...).

    With `each_alone` there is a row for each reference instead.
    """

def parent_overlap(
    layout: Layout, cooccurrences: CountTable | None, threads: int, /
) -> NDArray[np.float64]:
    """systems x references x (4 precisions, 4 recalls, coverage by hypothesis, by reference)."""

def parent_evidence(layout: Layout, cooccurrences: CountTable | None, /) -> list[float]:
    """For a sole hypothesis: each token's entailment, then each record's coverage or NaN."""

# Meteor 1.5.

METEOR_MOST_WORDS: int
METEOR_MOST_MATCHES: int

class ParaphraseTableBuilder:
    """Reads a paraphrase table's text in pieces. A ValueError names the line that is wrong."""

    def feed(self, text: bytes, /) -> None: ...
    def finish(self) -> tuple[NDArray[np.uint32], bytes]:
        """The index, and its words in the order of their numbers, each with a newline."""

class ParaphraseTable:
    def __init__(self, index: NDArray[np.uint32], /) -> None: ...

class MeteorTexts:
    """Texts as indices into `words`: (stem, number in the table, is a function word, synsets)."""

    def __init__(
        self,
        table: ParaphraseTable,
        words: Sequence[tuple[int, int, bool, Sequence[int]]],
        texts: Sequence[Sequence[int]],
        threads: int,
        /,
    ) -> None: ...
    def counts(
        self, hypotheses: NDArray[np.uint32], references: NDArray[np.uint32], /
    ) -> NDArray[np.float64]:
        """A row for each pair of texts. It stops at a pair beyond the limits, and puts -1 there."""

    def alignment(
        self, hypothesis: int, reference: int, /
    ) -> list[tuple[int, int, int, int, int]] | None:
        """Start and length on each side, and the stage; None for a pair beyond the limits."""
