"""Tables written on one line: E2E meaning representations, WikiBio boxes and PARENT's format."""

import re

from textgauge.corpus import Table
from textgauge.errors import InputError, quoted
from textgauge.io.json_records import json_values
from textgauge.validation import as_table, meaning_table

_BOX_ITEM = re.compile(r"([^:]*?)(?:_(\d+))?:(.*)", re.DOTALL)


def read_table(value: object, place: str) -> Table:
    """A table from a JSON value, or from a string in any of the notations.

    >>> read_table("name[The Mill], customer rating[5 out of 5]", "")
    (('name', 'The Mill'), ('customer rating', '5 out of 5'))
    >>> read_table("name_1:ada\\tname_2:king\\timage:<none>", "")
    (('name', 'ada king'),)
    >>> read_table("ada|||born in|||london\\tname|||ada", "")
    (('ada', 'born in', 'london'), ('name', 'ada'))
    """
    if not isinstance(value, str):
        return as_table(value, f"the table in {place}")
    text = value.strip()
    if text.startswith(("[", "{")) and "|||" not in text:
        values = [item for _, item in json_values(text, place)]
        return as_table(values[0] if len(values) == 1 else values, f"the table in {place}")
    items = [item for item in text.split("\t") if item.strip()]
    if not items or "|||" in text:
        records = [[member.strip() for member in item.split("|||")] for item in items]
        return as_table(records, f"the table in {place}")
    if (table := meaning_table(text)) is None and (table := _box(items)) is None:
        raise InputError(
            f"{place}: {quoted(text)} is not a table. Give a JSON list of records, a meaning "
            "representation (name[X], area[Y]), a WikiBio box, or PARENT's attribute|||value "
            "records with tabs between them."
        )
    return table


def _box(items: list[str]) -> Table | None:
    """A box has an item for each token, `field_position:token`."""
    fields: list[tuple[str, list[str]]] = []
    for item in items:
        match = _BOX_ITEM.fullmatch(item) if ":" in item else None
        if match is None or (match[2] is None and len(items) == 1 and match[3] != "<none>"):
            return None
        field, position, token = match.groups()
        if token == "<none>" or not token.strip():
            continue
        if not fields or fields[-1][0] != field or position in (None, "1"):
            fields.append((field, []))
        fields[-1][1].append(token)
    return tuple((field, " ".join(tokens)) for field, tokens in fields)
