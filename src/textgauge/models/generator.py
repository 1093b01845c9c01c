"""What `generate` needs of a model."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol, TypeVar, runtime_checkable

from textgauge.corpus import Table

if TYPE_CHECKING:
    from textgauge.decoding.problem import Problem

#: What a model makes of one input.
Prepared = TypeVar("Prepared")


class Generator(Protocol[Prepared]):
    @property
    def revision(self) -> str:
        """Changes whenever its outputs could."""

    @property
    def default_limit(self) -> int:
        """The most new tokens, unless the user says."""

    @property
    def warnings(self) -> Sequence[str]:
        """What a user of this model should know. `prepare` and `tokens` may add to it."""

    def prepare(self, source: str | Table) -> Prepared:
        """Tokenise an input, or refuse it. The caller adds its place to the message."""

    def length(self, prepared: Prepared) -> int:
        """In tokens."""

    def room(self, prepared: Prepared) -> int | None:
        """The most new tokens that can follow, if the model has a limit."""

    def problem(self, batch: Sequence[Prepared], limit: int, *, attention: bool) -> "Problem":
        """These inputs as a search sees them. `attention` asks for weights over the source."""

    def tokens(self, prepared: Prepared, text: str) -> list[int]:
        """The new tokens that would spell this text, without an end token."""

    def text(self, prepared: Prepared, tokens: Sequence[int]) -> str:
        """What these new tokens spell. They include no end token."""


@runtime_checkable
class Pretrained(Protocol):
    """What a generator adds whose tokeniser and network are not ours. It prepares tokens."""

    #: The token for characters that it has no other for, if there is one. It spells nothing.
    unknown: int | None
    #: Whether inputs of different lengths can share a batch without moving each other's outputs.
    takes_padding: bool
