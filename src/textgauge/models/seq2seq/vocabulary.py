"""Tokens as numbers. Each input extends the words that can be written with its own."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Final, NamedTuple, Self

from textgauge.models.seq2seq.tokens import Source, is_marker, join

#: It ends an output, and stands before its first word.
END: Final = 0
#: In place of a number: padding, a marker that cannot be copied, or a word that cannot be written.
NOTHING: Final = -1


class Numbered(NamedTuple):
    """A source. Each list has an entry for each of its tokens."""

    words: list[int]
    roles: list[int]
    #: The output that copying this token gives. A word that cannot be written has the number of
    #: writable words plus its first position.
    copies: list[int]


@dataclass(frozen=True)
class Vocabulary:
    #: The end, then the other words that can be written, then those that are only read.
    words: Sequence[str]
    writable: int

    @classmethod
    def learn(
        cls, sources: Iterable[Source], targets: Iterable[Sequence[str]], least: int, most: int
    ) -> Self:
        """From each side, the `most` commonest words that are in `least` of its texts."""

        def common(texts: Iterable[Sequence[str]]) -> list[str]:
            counts = Counter(word for text in texts for word in dict.fromkeys(text))
            return [word for word, count in counts.most_common(most) if count >= least]

        written = ["", *common(targets)]
        read = common(source.words + source.roles for source in sources)
        return cls(list(dict.fromkeys([*written, *read])), len(written))

    @property
    def unknown(self) -> int:
        return len(self.words)

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.words)}

    def read(self, source: Source, hidden: Collection[str] = ()) -> Numbered:
        """`hidden` words are taken to be unknown."""
        numbers, unknown = self.numbers, self.unknown
        words = [unknown if word in hidden else numbers.get(word, unknown) for word in source.words]
        copies = [
            number
            if number < self.writable
            else NOTHING
            if is_marker(word)
            else self.writable + source.words.index(word)
            for word, number in zip(source.words, words, strict=True)
        ]
        return Numbered(words, [numbers.get(role, unknown) for role in source.roles], copies)

    def outputs(self, target: Sequence[str], copies: Mapping[str, int]) -> list[int]:
        """The outputs that spell a target and end it, given those that copying can give."""
        known = (copies.get(word) or self._written(word) for word in target)
        return [*known, END]

    def text(self, outputs: Iterable[int], source: Source) -> str:
        return join(
            [
                self.words[own] if own < self.writable else source.words[own - self.writable]
                for own in outputs
                if own != END
            ]
        )

    def _written(self, word: str) -> int:
        number = self.numbers.get(word, self.unknown)
        return number if number < self.writable else NOTHING
