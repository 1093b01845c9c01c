"""Tokens as numbers. Each input extends the words that can be written with its own."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Final, NamedTuple, Self

from textgauge.models.seq2seq.tokens import Source, is_marker, join

#: It ends an output, and stands before its first word.
END: Final = 0
#: It stands for every other word. The model learns its probability, but never writes it.
UNKNOWN: Final = 1
#: In place of a number: padding, or the copy of a marker.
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
    #: Those two, then the other words that can be written, then those that are only read.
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

        written = ["[[end]]", "[[unknown]]", *common(targets)]
        read = common(source.words + source.roles for source in sources)
        return cls(list(dict.fromkeys([*written, *read])), len(written))

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.words)}

    def read(self, source: Source, hidden: Collection[str] = ()) -> Numbered:
        """`hidden` words are taken to be unknown."""
        numbers = self.numbers
        words = [UNKNOWN if word in hidden else numbers.get(word, UNKNOWN) for word in source.words]
        copies = []
        for word, number in zip(source.words, words, strict=True):
            if UNKNOWN < number < self.writable:
                copies.append(number)
            else:
                copies.append(
                    NOTHING if is_marker(word) else self.writable + source.words.index(word)
                )
        return Numbered(words, [numbers.get(role, UNKNOWN) for role in source.roles], copies)

    def text(self, outputs: Iterable[int], source: Source) -> str:
        return join(
            [
                self.words[own] if own < self.writable else source.words[own - self.writable]
                for own in outputs
                if own != END
            ]
        )

    def written(self, word: str) -> int:
        """The output that gives this word without copying."""
        number = self.numbers.get(word, UNKNOWN)
        return number if number < self.writable else UNKNOWN
