"""Ratings as the records of rated.jsonl: one for each output, with the ratings that count."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

from textgauge.io import directions
from textgauge.study.files.plain_data import as_json
from textgauge.study.judgements import Item, Ratings
from textgauge.study.sheets import falling
from textgauge.study.values import observations


def description(item: Item) -> dict[str, Any]:
    """What is known of an item, under the names that the readers know."""
    own = {
        "references": item.references,
        "source": item.source,
        "table": item.table,
        "context": item.context,
        "units": item.units,
        "unit_weights": item.unit_weights,
        "doc": item.document,
    }
    return {key: as_json(value) for key, value in own.items() if value not in (None, ())}


def rated_records(ratings: Ratings) -> Iterator[dict[str, Any]]:
    """In the order of the items. Every rating is one number from each rater."""
    values: dict[tuple[str, str], dict[str, list[float]]] = {}
    raters: dict[tuple[str, str], dict[str, list[str | None]]] = {}
    for name in ratings.questions:
        seen = observations(ratings, name)
        for i, s, r, value in zip(
            seen.item, seen.system, seen.rater, seen.value.tolist(), strict=True
        ):
            output = seen.items[i], seen.systems[s]
            values.setdefault(output, {}).setdefault(name, []).append(value)
            who = seen.raters[r] if r >= 0 else None
            raters.setdefault(output, {}).setdefault(name, []).append(who)
    votes: dict[tuple[str, str], list[tuple[bool | None, ...]]] = {}
    for name in [n for n, q in ratings.questions.items() if q.protocol == "pyramid"][:1]:
        for j in ratings.counted(name):
            votes.setdefault((j.item, j.systems[0]), []).append(j.present)
    lower = falling(ratings)
    # A reader wants a source in every record or in none.
    blank = {"source": ""} if any(item.source for item in ratings.items.values()) else {}
    systems = ratings.systems
    for key, item in ratings.items.items():
        for system in (system for system in systems if (key, system) in values):
            record: dict[str, Any] = {"id": key, "system": system}
            if system in item.outputs:
                record["hypothesis"] = item.outputs[system]
            record |= blank | description(item)
            record |= {k: v for k, v in item.fields.get(system, {}).items() if k not in _OWN}
            record["ratings"] = values[key, system]
            named = raters[key, system]
            if any(map(any, named.values())):
                first, *others = named.values()
                record["raters"] = first if all(own == first for own in others) else named
            if (key, system) in votes:
                units = zip_longest(*votes[key, system])
                record["unit_labels"] = [[int(v) for v in own if v is not None] for own in units]
            if lower:
                record[directions.FIELD] = lower
            if ratings.conduct.study_id:
                record["study"] = ratings.conduct.study_id
            yield record


_OWN = ("id", "system", "hypothesis", "ratings", "raters")
