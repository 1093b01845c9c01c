"""Which columns of a sheet hold its numbers. `asked` are the plain names of those wanted."""

from collections.abc import Collection, Iterable, Sequence
from itertools import chain
from typing import Final

from textgauge.errors import InputError, listed, quoted
from textgauge.io.rating_cells import NESTED, Cells, is_nested, is_numeric
from textgauge.io.rating_fields import (
    NAME,
    ROLES,
    SURE_NAME,
    VALUE,
    identifies,
    is_blank,
    names_ratings,
)
from textgauge.io.rows import Records, plain

#: Fields of nested numbers besides `NESTED`.
_SCORES: Final = ("releasedscores", "scores")
#: Fields whose numbers tell rows apart, and count only if nothing else does or they are asked for.
_OF_ROWS: Final = frozenset(chain(*(ROLES[role] for role in ("item", "rater", "seconds", "study"))))

#: Its name, and each row's numbers.
_Column = tuple[str, Sequence[tuple[float, ...]]]


def long_layout(
    records: Records, free: Sequence[str], wide: list[str], asked: Collection[str]
) -> tuple[str | None, list[str] | None]:
    """In a long table, the field that names each row's rating, and those that must hold it."""
    filled = (field for field in records.among(NAME) if not is_blank(records, field))
    label = next((f for f in filled if names_ratings(records, f)), None)
    held = wide or [field for field in records.among(VALUE) if field != label][:1]
    if label and not held:
        numeric = [field for field in free if is_numeric(records, field)]
        rating = [field for field in numeric if plain(field) not in _OF_ROWS]
        if len(rating) == 1 and plain(rating[0]) in ROLES["value"]:
            held = [] if any(plain(field) in asked for field in numeric) else rating
    if label and (held or plain(label) in SURE_NAME):
        return label, held or None
    return None, None


def number_columns(
    cells: Cells,
    held: Sequence[str] | None,
    free: Sequence[str],
    asked: Collection[str],
    systems: Collection[str],
) -> list[_Column]:
    """Beside nested numbers, other fields count only if they are `asked` for."""

    def nested(*names: str) -> list[str]:
        records = cells.records
        return [f for f in records.among(names) if any(map(is_nested, records.column(f)))]

    def read(fields: Iterable[str], prefix: str = "") -> list[_Column]:
        return [(prefix + name, own) for f in fields for name, own in cells.numbers(f).items()]

    fields = [] if held else nested("ratings", *_SCORES)[:1] or nested(*NESTED)
    if not fields:
        return read(_rating_fields(cells, held or free, asked, systems))
    found = [column for f in fields for column in read([f], NESTED.get(plain(f), ""))]
    lacking = set(asked) - {plain(name) for name, _ in found}
    return found + read(f for f in free if plain(f) in lacking and cells.holds_ratings(f))


def _rating_fields(
    cells: Cells, fields: Sequence[str], asked: Collection[str], systems: Collection[str]
) -> Sequence[str]:
    """Those of plain numbers. Ids, and words such as yes and no, count for want of any."""
    if len(fields) == 1:
        return fields
    records = cells.records
    able = [field for field in fields if cells.holds_ratings(field)]
    likely = [f for f in able if f in systems or not (identifies(f) or plain(f) in _OF_ROWS)]
    numeric = [field for field in able if is_numeric(records, field)]
    usual = [field for field in likely if field in numeric] or numeric or likely
    own = [field for field in able if field in systems and _is_sound(cells, field)]
    fields = [field for field in able if field in (*usual, *own) or plain(field) in asked]
    if worded := [quoted(f) for f in likely if f not in fields and (f in systems or not asked)]:
        records.warnings.append(
            f"{records.name}: {listed(worded)} held more words or dashes than numbers, and did "
            "not count. --rating names the fields that are ratings."
        )
    if asked and set(asked) <= set(map(plain, fields)):  # a fault in another field stops nothing
        return [field for field in fields if plain(field) in asked or _is_sound(cells, field)]
    return fields


def _is_sound(cells: Cells, field: str) -> bool:
    try:
        cells.numbers(field)
    except InputError:
        return False
    return True
