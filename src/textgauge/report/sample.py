"""The random sample of outputs, as a file to release."""

import json
import math
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Final

from textgauge.report import tables
from textgauge.report.content import Content
from textgauge.results import Cell, Column, Table


def _records(content: Content) -> Iterator[dict[str, Any]]:
    sample, metrics = content.sample, content.metrics
    for segment in (content.segments[i] for i in sample.drawn):
        for system, output in segment.outputs.items():
            given = output.given
            known = {
                "references": given.references,
                "source": given.source,
                "table": given.table,
                "context": given.context,
            }
            scores = (score if math.isfinite(score) else None for score in output.scores)
            yield {
                "id": segment.name,
                "system": system,
                "hypothesis": output.text,
                **{name: value for name, value in known.items() if value not in (None, ())},
                "scores": dict(zip((metric.name for metric in metrics), scores, strict=True)),
                "sample": {"seed": sample.seed, "of": len(content.segments)},
            }


def as_json_lines(content: Content) -> str:
    """A record for each output, in the form that `textgauge score` reads."""
    lines = (json.dumps(record, ensure_ascii=False) for record in _records(content))
    return _encodable("".join(line + "\n" for line in lines))


def as_csv(content: Content) -> str:
    records = list(_records(content))
    most = max(len(record.get("references", ())) for record in records)
    sides = [side for side in ("source", "table", "context") if any(side in r for r in records)]

    def row(record: Mapping[str, Any]) -> list[Cell]:
        references = record.get("references", ())
        values = (record.get(side, "") for side in sides)
        return [
            *(record["id"], record["system"], record["hypothesis"]),
            *(*references, *[""] * (most - len(references))),
            *(v if isinstance(v, str) else json.dumps(v, ensure_ascii=False) for v in values),
            *record["scores"].values(),
            str(content.sample.seed),
        ]

    names = ["id", "system", "hypothesis", *(f"reference{k + 1}" for k in range(most)), *sides]
    names += [*(metric.name for metric in content.metrics), "seed"]
    table = Table([Column(name) for name in names], [row(record) for record in records])
    return _encodable(tables.as_csv([table]))


def _encodable(text: str) -> str:
    """Lone surrogates as escapes, which in JSON read back as they were."""
    return text.encode("utf-8", "backslashreplace").decode()


WRITERS: Final[Mapping[str, Callable[[Content], str]]] = {".jsonl": as_json_lines, ".csv": as_csv}
