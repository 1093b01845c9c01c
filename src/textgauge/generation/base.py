"""What every decoder has: checked options, a signature, and the controls on repetition."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, Final, Self

from textgauge.errors import InputError
from textgauge.metrics.options import option, options_of, spell
from textgauge.metrics.specs import format_spec

if TYPE_CHECKING:
    from textgauge.decoding.controls import Controls
    from textgauge.decoding.problem import Hypothesis, Problem

    Found = list[list[Hypothesis]]

#: The upper bound of a count that has no natural one.
MANY: Final = 1_000_000
#: Options whose range is open at 0, and what someone who sets 0 may want.
_ABOVE_ZERO: Final = {
    "temperature": "For the most probable tokens, use greedy.",
    "repetition_penalty": "1 is no penalty.",
}


@dataclass(frozen=True, kw_only=True)
class Decoder(ABC):
    name: ClassVar[str]
    is_random: ClassVar[bool] = False

    repetition_penalty: float = option(
        1.0, "Above 1, tokens that have occurred are less likely.", bounds=(0, 1000)
    )
    no_repeat_ngram: int = option(
        0,
        "No n-gram of this many tokens occurs twice.",
        bounds=(0, MANY),
        aliases=["no_repeat_ngram_size", "no_repeat", "block_ngram", "block_ngrams"],
    )
    min_tokens: int = option(
        0, "The tokens before an output may end.", bounds=(0, MANY), aliases=["min_new_tokens"]
    )

    def __post_init__(self) -> None:
        for declared in options_of(type(self)).values():
            value = declared.read(getattr(self, declared.attribute), self.name)
            if value == 0 and declared.name in _ABOVE_ZERO:
                raise InputError(
                    f"The option {declared.name} of {self.name} must be above 0. "
                    f"{_ABOVE_ZERO[declared.name]}"
                )
            object.__setattr__(self, declared.attribute, value)

    @property
    def signature(self) -> str:
        """A spec with every option, which rebuilds this decoder."""
        values = ((name, getattr(self, name)) for name in options_of(type(self)))
        return format_spec(self.name, ((k, spell(v)) for k, v in values if v is not None))

    @property
    def rows(self) -> int:
        """How many sequences it extends at once for each input."""
        return 1

    @property
    def needs_attention(self) -> bool:
        return False

    def passes(self) -> list[Self]:
        """Decoders whose outputs, from different seeds, add up to this one's in less memory."""
        return [self]

    @abstractmethod
    def search(self, problem: "Problem", seeds: Sequence[int]) -> "Found":
        """Each input has a seed of its own."""

    def _controls(self) -> "Controls":
        from textgauge.decoding.controls import Controls

        return Controls(
            repetition_penalty=self.repetition_penalty,
            no_repeat_ngram=self.no_repeat_ngram,
            min_tokens=self.min_tokens,
        )
