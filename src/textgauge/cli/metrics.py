"""`textgauge metrics`."""

import inspect
import math
from typing import Any

import click

from textgauge.cli.output import emit, format_option
from textgauge.errors import InputError
from textgauge.metrics import registry
from textgauge.metrics.options import options_of, spell
from textgauge.metrics.protocols import PROTOCOLS
from textgauge.results import JSON_FORMAT, Column, Table
from textgauge.run.notices import announce

_VERSION: dict[str, Any] = {"format": JSON_FORMAT}


@click.command()
@click.argument("name", required=False)
@format_option
def metrics(name: str | None, format: str) -> None:
    """List the metrics and protocols, or show the one called NAME in full."""
    if name is not None and name.lower() in PROTOCOLS:
        protocol = _VERSION | _protocol(name.lower())
        emit(format, lambda: protocol, lambda _: [_protocols_table([name.lower()])])
        return
    if name is not None:
        entry = _VERSION | _describe(name)
        emit(format, lambda: entry, lambda _: [_options_table(entry)])
        return
    entries, warnings = [], []
    for known in registry.names():
        try:
            entries.append(_describe(known))
        except InputError as error:  # one broken plug-in must not hide the rest
            warnings.append(str(error))
    protocols = list(map(_protocol, PROTOCOLS))
    data = _VERSION | {"metrics": entries, "protocols": protocols, "warnings": announce(warnings)}
    emit(format, lambda: data, lambda _: [_overview(entries), _protocols_table(list(PROTOCOLS))])


def _protocol(name: str) -> dict[str, Any]:
    return {"name": name, "summary": PROTOCOLS[name].summary, "metrics": PROTOCOLS[name].specs}


def _protocols_table(names: list[str]) -> Table:
    rows = [
        ["", spec, ""] if i else [name, spec, PROTOCOLS[name].summary]
        for name in names
        for i, spec in enumerate(PROTOCOLS[name].specs)
    ]
    columns = [Column("protocol"), Column("expands to"), Column("for")]
    return Table(columns, rows)


def _describe(spec: str) -> dict[str, Any]:
    metric = registry.metric(spec)
    return {
        "name": metric.name,
        "summary": " ".join((inspect.getdoc(metric) or "").split("\n\n")[0].split()),
        "scale": list(metric.scale),
        "higher_is_better": metric.higher_is_better,
        "requires": list(metric.requires),
        "requires_any": list(metric.requires_any),
        "additive": metric.not_additive is None,
        "options": [
            {
                "name": option.name,
                "default": getattr(metric, option.attribute),
                "accepts": option.accepts,
                "help": option.help,
            }
            for option in options_of(type(metric)).values()
        ],
    }


def _facts(entry: dict[str, Any]) -> tuple[str, str, str]:
    low, high = entry["scale"]
    if math.isinf(low):
        scale = "unbounded" if math.isinf(high) else f"up to {high:g}"
    else:
        scale = f"{low:g} up" if math.isinf(high) else f"{low:g} to {high:g}"
    better = "higher" if entry["higher_is_better"] else "lower"
    needs = filter(None, [*entry["requires"], " or ".join(entry["requires_any"])])
    return scale, better, ", ".join(needs) or "outputs alone"


def _overview(entries: list[dict[str, Any]]) -> Table:
    return Table(
        [Column(name) for name in ("metric", "scale", "better", "needs", "measures")],
        [[entry["name"], *_facts(entry), entry["summary"]] for entry in entries],
        notes=["`textgauge metrics NAME` shows a metric's options."],
    )


def _options_table(entry: dict[str, Any]) -> Table:
    scale, better, needs = _facts(entry)
    rows = [
        [
            o["name"],
            "" if o["default"] is None else spell(o["default"]),
            f"{o['help']} ({o['accepts']})",
        ]
        for o in entry["options"]
    ]
    return Table(
        [Column("option"), Column("default"), Column("meaning")],
        rows,
        title=f"{entry['name']}: {entry['summary'].removesuffix('.')}",
        notes=[f"Scale: {scale}; {better} is better. Needs: {needs}."],
    )
