"""Keeps a field of several raters' numbers, such as `"fluency": [4, 5]`, as a tag."""

import json
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import Final

from textgauge.io import vocabulary
from textgauge.io.options import Inputs
from textgauge.io.rows import Records, plain
from textgauge.spool import like

#: A longer list is a vector or a text's token ids.
_MOST_RATERS: Final = 200
#: Endings of fields whose numbers name things.
_NAMING: Final = ("ids", "tokens", "mask")
_READ_ELSEWHERE: Final = {"ratings", "raters", "releasedscores", *chain(*vocabulary.ROLES.values())}


def with_rater_lists(records: Records, inputs: Inputs) -> Records:
    """Those lists are written out, as they would be in a cell of CSV."""
    if records.tabular or not inputs.rater_lists:
        return records
    named = set(map(records.find, inputs.named_fields))
    fields = {
        field
        for field in records.fields
        if field not in named
        and plain(field) not in _READ_ELSEWHERE
        and not plain(field).endswith(_NAMING)
        and not vocabulary.names_text(plain(field))
        and _holds_raters(records.column(field))
    }
    # Where the outputs' field has to be guessed, a new text would be one more candidate.
    if not fields or not (inputs.hypothesis_fields or records.among(chain(*vocabulary.HYPOTHESIS))):
        return records
    rows = (
        row
        | {
            f: json.dumps(row[f], separators=(",", ":"))
            for f in fields
            if isinstance(row.get(f), list)
        }
        for row in records.rows
    )
    return replace(records, rows=like(records.rows, rows))


def _holds_raters(column: Sequence[object]) -> bool:
    lists = [value for value in column if isinstance(value, list)]
    return (
        any(lists)
        and max(map(len, lists)) <= _MOST_RATERS
        and all(isinstance(entry, int | float | None) for entry in chain(*lists))
        and not any(isinstance(value, str | dict) and value for value in column)
    )
