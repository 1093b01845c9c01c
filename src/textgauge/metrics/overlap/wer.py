"""Word error rate."""

from dataclasses import dataclass

from textgauge import _native
from textgauge.corpus import Corpus, References
from textgauge.explanation import Explanation
from textgauge.metrics.base import Array
from textgauge.metrics.overlap.edit_rate import EditRate
from textgauge.metrics.paired import best_rows
from textgauge.metrics.words import WordMetric, tokenize_option
from textgauge.text.tokenizer import Splitter


@dataclass(frozen=True, kw_only=True)
class Wer(WordMetric, EditRate):
    """Insertions, deletions and substitutions for every 100 reference words.

    With several references: the one that takes the fewest edits, and the longest of those.
    """

    tokenize: str | Splitter = tokenize_option("none")

    def pair_statistics(self, corpus: Corpus, threads: int) -> Array:
        return _native.word_edits(self.tokenizer().batch(corpus, threads))

    def explain(self, corpus: Corpus, threads: int) -> list[Explanation]:
        from textgauge.metrics.explaining.edits import explain_wer

        return explain_wer(self, corpus, threads)

    def combine(self, pairs: Array, references: References) -> Array:
        rows = self.pair_rows(pairs)
        edits, words = rows[..., 0], rows[..., 1]
        return best_rows(rows, words - edits * (words.max() + 1), references)
