"""Ratings as the records of rated.jsonl: one for each output, with the ratings that count."""

from collections.abc import Iterator
from itertools import product, zip_longest
from typing import Any, Final

from textgauge.io import directions
from textgauge.study.files.plain_data import as_json
from textgauge.study.judgements import Item, Ratings
from textgauge.study.sheets import falling
from textgauge.study.values import observations

#: Fields that a record sets itself, whatever an imported file had under those names.
_OWN: Final = ("id", "system", "hypothesis", "ratings", "raters")

#: An item's id, and a system.
_Output = tuple[str, str]
#: By output and by rating, an entry for each rater.
_Lists = dict[_Output, dict[str, list[Any]]]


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
    (values, raters), labels = _values_and_raters(ratings), _unit_labels(ratings)
    # A reader wants a source in every record or in none.
    blank = {"source": ""} if any(item.source for item in ratings.items.values()) else {}
    common = {directions.FIELD: falling(ratings), "study": ratings.conduct.study_id}
    for output in (own for own in product(ratings.items, ratings.systems) if own in values):
        item, system = ratings.items[output[0]], output[1]
        record: dict[str, Any] = {"id": output[0], "system": system}
        if system in item.outputs:
            record["hypothesis"] = item.outputs[system]
        record |= blank | description(item)
        record |= {k: v for k, v in item.fields.get(system, {}).items() if k not in _OWN}
        record["ratings"] = values[output]
        if any(map(any, raters[output].values())):
            first, *others = raters[output].values()
            record["raters"] = first if all(own == first for own in others) else raters[output]
        if output in labels:
            record["unit_labels"] = labels[output]
        yield record | {key: value for key, value in common.items() if value}


def _values_and_raters(ratings: Ratings) -> tuple[_Lists, _Lists]:
    values: _Lists = {}
    raters: _Lists = {}
    for name in ratings.questions:
        seen = observations(ratings, name)
        for i, s, r, value in zip(
            seen.item, seen.system, seen.rater, seen.value.tolist(), strict=True
        ):
            output = seen.items[i], seen.systems[s]
            values.setdefault(output, {}).setdefault(name, []).append(value)
            who = seen.raters[r] if r >= 0 else None
            raters.setdefault(output, {}).setdefault(name, []).append(who)
    return values, raters


def _unit_labels(ratings: Ratings) -> dict[_Output, list[list[int]]]:
    """Each unit's votes. A record has room for those of one question."""
    names = [name for name, q in ratings.questions.items() if q.protocol == "pyramid"]
    votes: dict[_Output, list[tuple[bool | None, ...]]] = {}
    for j in ratings.counted(names[0]) if names else ():
        votes.setdefault((j.item, j.systems[0]), []).append(j.present)
    return {
        output: [[int(vote) for vote in unit if vote is not None] for unit in zip_longest(*own)]
        for output, own in votes.items()
    }
