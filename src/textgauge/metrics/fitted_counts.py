"""What a first pass over references yields: counts that can be added, saved and read back.

docs/metrics/counts.md describes the file.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Final, Self

from textgauge import _native
from textgauge.errors import InputError, quoted
from textgauge.io.files import AnyPath, replacing

FORMAT: Final = "textgauge-counts"
VERSION: Final = 1

_LARGEST_COUNT: Final = 2**53  # whole numbers are exact up to here
_PAIR_MARK: Final = "|||"

#: The options that decide what is counted, as a signature spells them.
Settings = Mapping[str, str]


@dataclass(frozen=True, eq=False, repr=False)
class Counts:
    """Counts of word sequences. Those of two parts of a corpus add up to those of the whole."""

    #: The name of the metric that they are for.
    metric: str
    #: None for a file of PARENT's authors, which does not say how it was made.
    settings: Settings | None
    #: Segments for CIDEr, reference words for NIST, pairs of a table and a text for PARENT.
    total: int
    _table: _native.CountTable

    def __add__(self, other: Self) -> Self:
        if not isinstance(other, Counts):
            return NotImplemented
        if other.metric != self.metric:
            raise InputError(
                f"Counts for {self.metric} and for {other.metric} cannot be added. "
                "Fit every part with the same metric."
            )
        if other.settings != self.settings:
            ours, theirs = differences(self.settings or {}, other.settings or {})
            raise InputError(
                f"Counts made with {ours} and with {theirs} cannot be added. "
                "Fit every part with the same options."
            )
        return replace(self, total=self.total + other.total, _table=self._table + other._table)

    def save(self, path: AnyPath) -> None:
        """Write the file that the option `counts` reads. Equal counts give equal bytes."""
        encode = json.JSONEncoder(ensure_ascii=False).encode
        head = {
            "format": FORMAT,
            "version": VERSION,
            "metric": self.metric,
            "settings": self.settings,
            "total": self.total,
        }
        counts = self._table.as_dict()
        rows = ",\n".join(encode([*words, int(counts[words])]) for words in sorted(counts))
        text = f'{encode(head)[:-1]}, "counts": [\n{rows}\n]}}\n'
        with replacing(path) as scratch:
            scratch.write_bytes(text.encode("utf-8", "surrogatepass"))

    def __reduce__(self) -> tuple[Any, ...]:
        return _from_dict, (self.metric, self.settings, self.total, self._table.as_dict())

    def __repr__(self) -> str:
        return f"Counts({self.metric!r}, total={self.total})"


def table_of(counts: Counts) -> _native.CountTable:
    return counts._table


def differences(first: Settings, second: Settings) -> tuple[str, str]:
    """The settings in which two differ, as each would write them in a spec."""
    keys = [key for key in {**first, **second} if first.get(key) != second.get(key)]

    def written(settings: Settings) -> str:
        return ",".join(f"{key}={settings.get(key, 'none')}" for key in keys)

    return written(first), written(second)


def parse_counts(content: bytes, path: str, metric: str) -> Counts:
    """The counts in a file, which must be for this metric."""
    remedy = f"Make the file with `textgauge fit {metric}` or tg.fit."
    try:
        found = json.loads(content)
    except (ValueError, RecursionError) as error:
        if content.startswith(b"\x1f\x8b"):
            raise InputError(f"{path} is compressed. Unpack it with gunzip first.") from None
        raise InputError(f"{path} is not JSON ({error}). {remedy}") from None
    if not isinstance(found, dict):
        raise InputError(f"{path} is not a file of counts: it holds no JSON object. {remedy}")
    if found.get("format") != FORMAT:
        if metric == "parent":
            return _plain_cooccurrences(found, path)
        raise InputError(f'{path} is not a file of counts: it lacks "format": "{FORMAT}". {remedy}')
    if found.get("version") != VERSION:
        raise InputError(
            f"{path} has version {quoted(found.get('version'))} of the format, and this textgauge "
            f"reads version {VERSION}. Upgrade textgauge, or fit the counts again."
        )
    if found.get("metric") != metric:
        raise InputError(
            f"{path} holds counts for {quoted(found.get('metric'))}, not for {metric}. {remedy}"
        )
    settings, total, rows = found.get("settings"), found.get("total"), found.get("counts")
    if not isinstance(settings, dict) or not all(isinstance(v, str) for v in settings.values()):
        raise InputError(f'{path} needs "settings", an object whose values are strings. {remedy}')
    if type(total) is not int or not 0 < total <= _LARGEST_COUNT:
        raise InputError(f'{path} needs "total", a whole number above 0. {remedy}')
    if not isinstance(rows, list) or not rows:
        raise InputError(f'{path} needs "counts", a list with at least one row. {remedy}')
    return _from_dict(metric, settings, total, _rows(rows, total, path))


def _rows(rows: list[Any], total: int, path: str) -> dict[tuple[str, ...], float]:
    counts: dict[tuple[str, ...], float] = {}
    for k, row in enumerate(rows, 1):
        words = tuple(row[:-1]) if isinstance(row, list) else ()
        if set(map(type, words)) != {str} or type(row[-1]) is not int or not 0 <= row[-1] <= total:
            raise InputError(
                f"Row {k} of the counts in {path} is {quoted(row)}. A row is one or more words "
                f"and then a whole number from 0 to the total, {total}."
            )
        counts[words] = row[-1]
        if len(counts) < k:
            raise InputError(f"Row {k} of the counts in {path} repeats {quoted(words)}. Keep one.")
    return counts


def _plain_cooccurrences(found: dict[str, Any], path: str) -> Counts:
    """The layout of PARENT's authors: {"b": count, "b|||x": count}."""
    counts: dict[tuple[str, ...], float] = {}
    for key, count in found.items():
        if type(count) not in (int, float) or not 0 <= count <= _LARGEST_COUNT:
            raise InputError(
                f"{path} gives {quoted(count)} for {quoted(key)}. Co-occurrence counts map each "
                "key, b or b|||x, to a number that is not negative."
            )
        at = key.find(_PAIR_MARK, 1)  # from 1, since the table token may itself be a bar
        counts[(key,) if at < 0 else (key[:at], key[at + len(_PAIR_MARK) :])] = count
    if not any(len(words) == 2 and counts.get(words[:1]) for words in counts):
        raise InputError(
            f"{path} holds no co-occurrence counts. It needs keys b|||x, for a table token b and a "
            "word x, and a key for b alone."
        )
    return _from_dict("parent", None, 0, counts)


def _from_dict(
    metric: str, settings: Settings | None, total: int, counts: dict[tuple[str, ...], float]
) -> Counts:
    return Counts(metric, settings, total, _native.CountTable(counts, list(counts.values())))
