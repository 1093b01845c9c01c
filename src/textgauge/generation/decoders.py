"""Decoders as specs name them. Checking one needs no PyTorch; only searching imports it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, Final, Literal, Self

from textgauge.errors import InputError, nearest, quoted
from textgauge.generation.base import MANY, Decoder
from textgauge.metrics.options import attributes, option
from textgauge.metrics.specs import parse_spec

if TYPE_CHECKING:
    from textgauge.decoding.problem import Problem
    from textgauge.decoding.truncation import Truncation
    from textgauge.generation.base import Found

_WIDEST: Final = 1024
_SAMPLES_AT_ONCE: Final = 64
_COUNT: Final = ("samples", "num_samples", "n_best", "nbest", "num_return_sequences")
_WIDTH: Final = ("size", "width", "beams", "beam_size", "num_beams")


def _temperature() -> float:
    return option(1.0, "Divides the logits.", bounds=(0, 1000), aliases=["t", "temp"])


def _k(default: int | None) -> int | None:
    return option(default, "Keep the k likeliest tokens.", bounds=(1, MANY), aliases=["top_k"])


def _p(default: float | None) -> float | None:
    return option(default, "Keep this much of the probability.", bounds=(0, 1), aliases=["top_p"])


@dataclass(frozen=True, kw_only=True)
class Greedy(Decoder):
    name = "greedy"

    def search(self, problem: "Problem", seeds: Sequence[int]) -> "Found":
        from textgauge.decoding.sampling import greedy

        return greedy(problem, controls=self._controls())


@dataclass(frozen=True, kw_only=True)
class Beam(Decoder):
    name = "beam"

    k: int = option(4, "The width of the beam.", bounds=(1, _WIDEST), aliases=_WIDTH)
    n: int = option(1, "How many of the best to give.", bounds=(1, _WIDEST), aliases=_COUNT)
    length_penalty: float = option(
        1.0, "A score is divided by the length to this power.", bounds=(-10, 10), aliases=["alpha"]
    )
    coverage_penalty: float = option(
        0.0, "The cost of source tokens that get no attention.", bounds=(0, 1000), aliases=["beta"]
    )
    early_stopping: bool | Literal["never"] = option(False, "When to stop, as in transformers.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.n > self.k:
            raise InputError(
                f"The option n of beam cannot be {self.n} with k={self.k}, since a beam holds k "
                "outputs. Raise k, or lower n."
            )

    @property
    def rows(self) -> int:
        return self.k

    @property
    def needs_attention(self) -> bool:
        return self.coverage_penalty > 0

    def search(self, problem: "Problem", seeds: Sequence[int]) -> "Found":
        from textgauge.decoding.beam import beam_search
        from textgauge.decoding.sampling import greedy

        if self.k == 1 and not self.needs_attention:  # as transformers has it
            return greedy(problem, controls=self._controls())
        found = beam_search(
            problem,
            width=self.k,
            length_penalty=self.length_penalty,
            coverage_penalty=self.coverage_penalty,
            early_stopping=self.early_stopping,
            controls=self._controls(),
        )
        return [ranked[: self.n] for ranked in found]


@dataclass(frozen=True, kw_only=True)
class Sample(Decoder):
    name = "sample"
    is_random = True

    temperature: float = _temperature()
    k: int | None = _k(None)
    p: float | None = _p(None)
    n: int = option(1, "Samples for each input.", bounds=(1, MANY), aliases=_COUNT)

    @property
    def rows(self) -> int:
        return min(self.n, _SAMPLES_AT_ONCE)

    def passes(self) -> list[Self]:
        return [replace(self, n=min(self.rows, left)) for left in range(self.n, 0, -self.rows)]

    def _truncations(self) -> list["Truncation"]:
        from textgauge.decoding.truncation import top_k, top_p

        by_count: list[Truncation] = [partial(top_k, k=self.k)] if self.k else []
        return by_count if self.p is None else [*by_count, partial(top_p, p=self.p)]

    def search(self, problem: "Problem", seeds: Sequence[int]) -> "Found":
        from textgauge.decoding.sampling import sample

        return sample(
            problem,
            seeds=seeds,
            count=self.n,
            temperature=self.temperature,
            truncations=self._truncations(),
            controls=self._controls(),
        )


@dataclass(frozen=True, kw_only=True)
class TopK(Sample):
    name = "top_k"

    k: int | None = _k(50)


@dataclass(frozen=True, kw_only=True)
class TopP(Sample):
    name = "top_p"

    p: float | None = _p(0.9)


@dataclass(frozen=True, kw_only=True)
class Epsilon(Sample):
    name = "epsilon"

    epsilon: float = option(
        9e-4, "Sets the least probability that is kept.", bounds=(0, 1), aliases=["eps", "e", "eta"]
    )

    def _truncations(self) -> list["Truncation"]:
        from textgauge.decoding.truncation import epsilon

        return [*super()._truncations(), partial(epsilon, epsilon=self.epsilon)]


@dataclass(frozen=True, kw_only=True)
class Eta(Epsilon):
    name = "eta"

    def _truncations(self) -> list["Truncation"]:
        from textgauge.decoding.truncation import eta

        return [*Sample._truncations(self), partial(eta, epsilon=self.epsilon)]


@dataclass(frozen=True, kw_only=True)
class StochasticBeam(Decoder):
    name = "stochastic_beam"
    is_random = True

    k: int = option(
        4, "Different samples for each input.", bounds=(1, _WIDEST), aliases=["n", *_WIDTH, *_COUNT]
    )
    temperature: float = _temperature()

    @property
    def rows(self) -> int:
        return self.k + 1

    def search(self, problem: "Problem", seeds: Sequence[int]) -> "Found":
        from textgauge.decoding.stochastic import stochastic_beam_search

        return stochastic_beam_search(
            problem,
            seeds=seeds,
            count=self.k,
            temperature=self.temperature,
            controls=self._controls(),
        )


_KINDS: Final[tuple[type[Decoder], ...]] = (
    Greedy,
    Beam,
    Sample,
    TopK,
    TopP,
    Epsilon,
    Eta,
    StochasticBeam,
)
_DECODERS: Final = {kind.name: kind for kind in _KINDS}


def decoder(spec: str) -> Decoder:
    """The decoder that a spec or a signature names.

    >>> decoder("top-p:p=0.8").signature
    'top_p:p=0.8,temperature=1,n=1,repetition_penalty=1,no_repeat_ngram=0,min_tokens=0'
    """
    if not isinstance(spec, str):
        raise InputError(f"A decoder is named by a string such as 'beam:k=4', not {quoted(spec)}.")
    name, written = parse_spec(spec)
    kind = _DECODERS.get(name.lower().replace("-", "_"))
    if kind is None:
        hint = " It is called top_p." if name == "nucleus" else nearest(name, _DECODERS)
        raise InputError(
            f"There is no decoder called {quoted(name)}.{hint} There are {', '.join(_DECODERS)}."
        )
    values: dict[str, Any] = attributes(written.items(), kind.name, kind)
    return kind(**values)
