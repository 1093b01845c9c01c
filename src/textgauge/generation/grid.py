"""The decoders of a sweep: specs in which an option may have several values."""

import math
import re
from collections.abc import Iterable
from decimal import Decimal
from itertools import product
from typing import Final

from textgauge.errors import InputError, quoted
from textgauge.generation.base import Decoder
from textgauge.generation.decoders import decoder
from textgauge.metrics.specs import parse_spec, split_specs

DEFAULT_GRID: Final = (
    "greedy",
    "beam:k=4",
    "sample:temperature=0.5/0.75/1",
    "top_k:k=5/50",
    "top_p:p=0.6/0.9",
    "epsilon:epsilon=0.003",
    "eta:epsilon=0.003",
)
_MOST: Final = 1000


def grid(specs: object) -> dict[str, Decoder]:
    """Each different decoder, by its own spec. Values are listed with / or given as FROM:TO:STEP.

    >>> list(grid(["greedy,beam:k=2/4", "top_p:p=0.8:1:0.1"]))
    ['greedy', 'beam:k=2', 'beam:k=4', 'top_p:p=0.8', 'top_p:p=0.9', 'top_p:p=1']
    """
    given = [specs] if isinstance(specs, str) else DEFAULT_GRID if specs is None else specs
    texts = list(given) if isinstance(given, Iterable) and not isinstance(given, dict) else [None]
    if not all(isinstance(text, str) for text in texts):
        raise InputError(f"decode is {quoted(specs)}. Give a list such as ['greedy', 'beam:k=4'].")
    named: dict[Decoder, str] = {}
    for spec in (spec for text in texts for spec in split_specs(str(text))):
        for single in _expanded(spec):
            named.setdefault(decoder(single), single)
    if not named:
        raise InputError("No decoder was named. Name some, or leave them out for the usual grid.")
    return {spec: one for one, spec in named.items()}


def _expanded(spec: str) -> list[str]:
    name, options = parse_spec(spec)
    choices = [[f"{key}={value}" for value in _values(text, spec)] for key, text in options.items()]
    if math.prod(map(len, choices)) > _MOST:
        raise InputError(f"{quoted(spec)} makes over {_MOST} decoders. Give fewer values.")
    return [f"{name}:{','.join(chosen)}" if chosen else name for chosen in product(*choices)]


def _values(text: str, spec: str) -> list[str]:
    if ":" not in text:
        return [value.strip() for value in re.split("[/,]", text)]
    try:  # in decimals, since 0.1 + 0.2 is not 0.3 in binary
        first, last, step = map(Decimal, text.split(":"))
        count = math.floor((last - first) / step) + 1
    except (ValueError, ArithmeticError):
        count = 0
    if not 0 < count <= _MOST:
        raise InputError(
            f"{quoted(text)} in {quoted(spec)} is not a range of 1 to {_MOST} values. Write "
            "FROM:TO:STEP, as in 0.5:1:0.1, or list the values, as in 0.5/0.9."
        )
    return [f"{(first + i * step).normalize():f}" for i in range(count)]
