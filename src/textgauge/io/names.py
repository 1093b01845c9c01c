"""Short names for systems, from the paths of their files."""

import re
from collections.abc import Sequence
from pathlib import Path

from textgauge.errors import InputError

_FORMAT = re.compile(
    r"(\.(txt|tsv|csv|jsonl?|ndjson|xls[xm]|xml|sgml?|out|hyp|summary|gz))+$", re.IGNORECASE
)
_WMT = re.compile(r".+\.[a-z]{2,3}-[a-z]{2,3}\.hyp\.(.+)\.[a-z]{2,3}")


def system_names(paths: Sequence[str]) -> list[str]:
    """What tells each path from the others: no folder, format or part that all share.

    >>> system_names(["out/test.base.en", "out/test.big.v2.en"])
    ['base', 'big.v2']
    >>> system_names(["base/hyp.txt", "big/hyp.txt"]), system_names(["news.de-en.hyp.Online-W.en"])
    (['base', 'big'], ['Online-W'])
    """
    places = [Path(path).absolute() for path in paths]
    for i, place in enumerate(places):
        if place in places[:i]:
            raise InputError(f"{paths[i]} is given twice. Name each system's file once.")
    stems = [_stem(place.name) for place in places]
    if _distinct(stems):
        bare = all(_WMT.fullmatch(_FORMAT.sub("", place.name)) for place in places)
        return stems if bare else _without_shared([stem.split(".") for stem in stems], ".")
    parts = [[*place.parent.parts, stem] for place, stem in zip(places, stems, strict=True)]
    if not _distinct(["/".join(path) for path in parts]):
        parts = [list(place.parts) for place in places]
    return _without_shared(parts, "/")


def _distinct(names: Sequence[str]) -> bool:
    return len(set(names)) == len(names)


def _stem(name: str) -> str:
    stem = _FORMAT.sub("", name) or name
    return match[1] if (match := _WMT.fullmatch(stem)) else stem


def _without_shared(names: list[list[str]], separator: str) -> list[str]:
    for end, kept in ((-1, slice(None, -1)), (0, slice(1, None))):
        while len(names) > 1 and all(len(n) > 1 and n[end] == names[0][end] for n in names):
            # A number alone is no name, and may be half of one: temp0.5, gpt-4.1.
            if any(name[kept][0][:1].isdigit() for name in names) and separator == "." and end == 0:
                break
            names = [name[kept] for name in names]
    return [separator.join(name) for name in names]
