"""Translation edit rate (Snover et al. 2006), equal to sacreBLEU's."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from textgauge import _native
from textgauge._native import Scheme
from textgauge.corpus import Corpus, References, Texts
from textgauge.explanation import Explanation
from textgauge.metrics.base import Array
from textgauge.metrics.options import option
from textgauge.metrics.overlap.edit_rate import EditRate
from textgauge.metrics.paired import summed_rows
from textgauge.metrics.words import is_left_unsplit
from textgauge.text.tercom import Tercom
from textgauge.text.tokenizer import Tokenizer

# With fewer edits than this, the best alignment stays inside the band.
_BEYOND_THE_BAND = 24


@dataclass(frozen=True, kw_only=True)
class Ter(EditRate):
    """Insertions, deletions, substitutions and block shifts for every 100 reference words.

    With several references: the fewest edits to any of them, over their mean length.
    """

    case_sensitive: bool = option(False, "Tell upper case from lower.")
    normalized: bool = option(False, "Split punctuation from words, as tercom's -N does.")
    no_punct: bool = option(False, "Remove punctuation.")
    asian_support: bool = option(
        False, "Extend normalized to Chinese characters, and no_punct to their punctuation."
    )

    def tokenizer(self) -> Tokenizer:
        tercom = Tercom(self.normalized, self.no_punct, self.asian_support)
        rule = tercom if self.normalized or self.no_punct else Scheme.WHITESPACE
        return Tokenizer(rule, lowercase=not self.case_sensitive)

    def pair_statistics(self, corpus: Corpus, threads: int) -> Array:
        assert corpus.references is not None
        tokenizer = self.tokenizer()
        if self.normalized:
            # sacreBLEU normalises references twice, and the second pass can split more ("it's.").
            once = Texts(map(" ".join, tokenizer.split(corpus.references.texts)))
            corpus = replace(corpus, references=References(once, corpus.references.offsets))
        return _native.ter_edits(tokenizer.batch(corpus, threads))

    def combine(self, pairs: Array, references: References) -> Array:
        edits = np.minimum.reduceat(pairs[..., 2], references.offsets[:-1], axis=1)
        return np.dstack([edits, summed_rows(pairs[..., 1], references) / references.counts])

    def explain(self, corpus: Corpus, threads: int) -> list[Explanation]:
        from textgauge.metrics.explaining.edits import explain_ter

        return explain_ter(self, corpus, threads)

    def warnings(self, corpus: Corpus, statistics: Array) -> Iterator[str]:
        if is_left_unsplit(self.tokenizer(), corpus):
            yield (
                f"{self.name}: the text is written without spaces between words, so a whole clause "
                "counts as one word. Use ter:normalized=true,asian_support=true for Chinese, and "
                "wer:tokenize=char for other such scripts."
            )
        elif self.asian_support and not (self.normalized or self.no_punct):
            yield f"{self.name}: asian_support has no effect without normalized or no_punct."
        yield from self._overstated(corpus, statistics)

    def _overstated(self, corpus: Corpus, statistics: Array) -> Iterator[str]:
        """Where the search's band hid an alignment that needs fewer edits, with no shift at all."""
        suspects = np.flatnonzero(statistics[..., 0].max(axis=0) > _BEYOND_THE_BAND)
        if not suspects.size:
            return
        part = corpus.select(suspects.tolist())
        assert part.references is not None
        plain = self.combine(_native.word_edits(self.tokenizer().batch(part, 1)), part.references)
        excess = np.maximum(statistics[:, suspects, 0] - plain[..., 0], 0)
        points = 100 * excess.sum(axis=1).max() / max(1.0, statistics[0, :, 1].sum())
        if points >= 0.1:
            yield (
                f"{self.name}: its search, like sacreBLEU's, aligns words only within 25 places of "
                f"the diagonal. In {corpus.cite(suspects[excess.any(axis=0)])} that counts more "
                f"edits than are needed, by at least {points:.1f} points of a system's score. "
                "Score shorter segments, or use wer."
            )
