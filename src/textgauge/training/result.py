"""What training returns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from textgauge.report.tables import as_text
from textgauge.results import JSON_FORMAT, Column, Purpose, Table


@dataclass(frozen=True, repr=False)
class Trained:
    """A model that has been written to `folder`. Printing it shows its held-out results."""

    folder: str
    kind: str
    #: The digest of its contents, as in the signature of a metric that uses it.
    revision: str
    #: Its data, settings and held-out results, as in the folder's card.json.
    card: Mapping[str, Any]

    @property
    def results(self) -> list[dict[str, Any]]:
        """The held-out figures, a dict for each row of their table."""
        return list(self.card["results"])

    @property
    def warnings(self) -> list[str]:
        return list(self.card["warnings"])

    def to_dict(self) -> dict[str, Any]:
        model = {"folder": self.folder, "kind": self.kind, "revision": self.revision}
        return {"format": JSON_FORMAT, **model, **self.card}

    def __str__(self) -> str:
        return as_text(tables_of(self, "screen"), styled=False)

    def __repr__(self) -> str:
        return f"Trained({self.folder!r}, kind={self.kind!r}, revision={self.revision!r})"


def tables_of(trained: Trained, purpose: Purpose) -> Sequence[Table]:
    notes = list(trained.card["notes"])
    if purpose == "screen":
        notes.append(f"The model is in {trained.folder}, with revision {trained.revision}.")
    results = trained.results if purpose == "data" else list(map(_rounded_p, trained.results))
    found = [_table(results, "Held-out results", notes)]
    if "weights" in trained.card and purpose != "data":
        found.insert(0, _table(trained.card["weights"], "Weights", ()))
    return found


def _rounded_p(record: dict[str, Any]) -> dict[str, Any]:
    """Four places would show a small p-value as 0."""
    return record | {"p_value": "<0.0001"} if record.get("p_value", 1) < 1e-4 else record


def _table(records: Sequence[Mapping[str, Any]], title: str, notes: Sequence[str]) -> Table:
    names = list(dict.fromkeys(name for record in records for name in record))
    rows = [[record.get(name) for name in names] for record in records]
    columns = [Column(name, 4 if name == "p_value" else 3) for name in names]
    return Table(columns, rows, title, notes)
