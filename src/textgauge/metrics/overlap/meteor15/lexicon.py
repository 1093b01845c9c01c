"""All that Meteor knows about English words, in the form that the compiled aligner takes."""

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from itertools import count

from textgauge import _native
from textgauge.metrics.overlap.meteor15.files import LanguageFiles
from textgauge.metrics.overlap.meteor15.normalizer import Normalizer
from textgauge.metrics.overlap.meteor15.paraphrases import Paraphrases
from textgauge.metrics.overlap.meteor15.stemmer import stem
from textgauge.metrics.overlap.meteor15.synonyms import Synonyms


class Lexicon:
    def __init__(self, files: LanguageFiles) -> None:
        self.paraphrases = Paraphrases(files.table, files.table_digest)
        self.normalizer = Normalizer(files.prefixes)
        self._synonyms = Synonyms(files.synsets, files.exceptions)
        self._function_words = frozenset(files.function_words.splitlines())
        self._look_up = lru_cache(maxsize=100_000)(self._facts)

    def prepare(self, texts: Iterable[list[str]], threads: int) -> _native.MeteorTexts:
        """Hand normalised texts to the aligner, which then knows each by its position."""
        words, stems, senses = _numbering(), _numbering(), _numbering()
        numbered = [[words[word] for word in text] for text in texts]
        facts = [
            (stems[root], in_table, is_function, [senses[name] for name in synsets])
            for root, in_table, is_function, synsets in map(self._look_up, words)
        ]
        return _native.MeteorTexts(self.paraphrases.table, facts, numbered, threads)

    def _facts(self, word: str) -> tuple[str, int, bool, list[str]]:
        in_table = self.paraphrases.number(word)
        return stem(word), in_table, word in self._function_words, self._synonyms.synsets(word)


def _numbering() -> dict[str, int]:
    """Gives each new key the next number."""
    return defaultdict(count().__next__)


@lru_cache(maxsize=2)
def lexicon_of(files: LanguageFiles) -> Lexicon:
    return Lexicon(files)
