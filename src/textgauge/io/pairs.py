"""Files of preferences: each record has a `better` and a `worse` output for one input."""

from dataclasses import replace
from pathlib import Path

from textgauge.corpus import Corpus
from textgauge.errors import InputError
from textgauge.io import vocabulary
from textgauge.io.content import read_content, shown
from textgauge.io.corpora import build_corpora
from textgauge.io.formats import format_of
from textgauge.io.options import Inputs
from textgauge.io.record_parts import system_parts
from textgauge.io.records import parse_records
from textgauge.io.rows import Records, plain

SIDES = ("better", "worse")


def read_pairs(inputs: Inputs) -> Corpus | None:
    """A corpus with a segment for each pair and the systems `SIDES`; None for other inputs."""
    path, *others = inputs.hypotheses
    format = inputs.input_format or format_of(path)
    if others or inputs.hypothesis_fields or format in (None, "text") or not Path(path).is_file():
        return None
    content = read_content(path)
    head = content[: 1 << 20].replace(b"\0", b"").lower()
    if format != "xlsx" and not all(side.encode() in head for side in SIDES):
        return None
    records = parse_records(content, shown(path), format, SIDES, inputs.encoding, inputs.sheet)
    sides = [field for field in map(records.find, SIDES) if field]
    if len(sides) < len(SIDES) or records.among(vocabulary.HYPOTHESIS[0]):
        return None
    if inputs.references or inputs.source or inputs.tables or inputs.documents or inputs.tags:
        raise InputError(
            f"{records.name} holds better/worse pairs, so each record must bring its own "
            "references and the like. Give it without other files."
        )
    # An id may name the input, which several pairs share.
    records = replace(records, key=None)
    texts = tuple(_text_field(records, side) for side in sides)
    parts, _ = system_parts(records, replace(inputs, hypothesis_fields=texts, key=None), None)
    if len(parts) != len(SIDES):
        raise InputError(f"{records.name} has pairs, and a system for each record too. Drop that.")
    systems = {side: part for side, (_, part) in zip(SIDES, parts, strict=True)}
    return build_corpora(systems, records.warnings)[0]


def _text_field(records: Records, side: str) -> str:
    first = records.rows[0].get(side)
    if not isinstance(first, dict):
        return side
    for tier in vocabulary.HYPOTHESIS:
        if found := [name for name in first if plain(name) in tier]:
            return f"{side}.{found[0]}"
    raise InputError(f"{records.place(0)}: {side!r} has no output. Give it a 'hypothesis'.")
