"""The kinds of tuple that SPICE has a sub-score for."""

from typing import Final

from textgauge.metrics.semantic.scene_graphs import Tuple
from textgauge.text.english import NUMBER_WORDS

_BY_LENGTH: Final = ("object", "attribute", "relation")
_ATTRIBUTES: Final = {
    "cardinality": frozenset({"one", *NUMBER_WORDS, *map(str, range(1, 11))}),
    "size": frozenset(
        {"big", "broad", "bulky", "chubby", "colossal", "compact", "deep", "enormous", "fat"}
        | {"giant", "gigantic", "great", "hefty", "high", "huge", "immense", "jumbo", "large"}
        | {"little", "long", "low", "massive", "medium", "mini", "miniature", "narrow"}
        | {"oversize", "oversized", "petite", "plump", "shallow", "short", "skinny", "slender"}
        | {"slim", "small", "spacious", "tall", "thick", "thin", "tiny", "towering", "vast", "wide"}
    ),
    "color": frozenset(
        {"beige", "black", "blue", "brown", "cream", "dark", "gray", "green", "grey", "light"}
        | {"maroon", "orange", "pink", "purple", "red", "violet", "white", "yellow"}
    ),
}
CATEGORIES: Final = (*_BY_LENGTH, *_ATTRIBUTES)


def categories_of(one: Tuple) -> list[str]:
    found = [_BY_LENGTH[len(one) - 1]]
    if len(one) == 2:
        found += (name for name, words in _ATTRIBUTES.items() if words & one[1].lemmas.keys())
    return found
