"""The outputs, packed for the page's script. `assets/outputs.js` reads this layout."""

import base64
import gzip
import json
import math
from collections.abc import Callable
from itertools import accumulate
from typing import Any

from textgauge.explanation import Marked
from textgauge.report import sample
from textgauge.report.content import Content, Given, Output, Segment
from textgauge.report.escaping import printable


def pack(content: Content) -> str:
    """Compressed JSON in base 64, in which no text can be taken for markup."""
    systems = [entry.system for entry in content.boards[0].entries]
    places = {metric.name: k for k, metric in enumerate(content.metrics)}
    styles: dict[tuple[str, str], int] = {}

    def spans(marked: Marked) -> list[int]:
        """For each span: the gap since the last one, its length, and the number of its style."""
        offset, at = _utf16_offsets(marked.text), 0
        flat: list[int] = []
        for span in marked.spans:
            start, end = offset(span.start), offset(span.end)
            flat += start - at, end - start, styles.setdefault((span.kind, span.note), len(styles))
            at = end
        return flat

    def output(own: Output, given: int) -> dict[str, Any]:
        packed: dict[str, Any] = {
            "given": given,
            "text": own.text,
            "scores": [_rounded(score) for score in own.scores],
        }
        if own.ratings:
            packed["ratings"] = [(name, _rounded(mean)) for name, mean in own.ratings.items()]
        if found := own.explanation:
            packed["spans"] = spans(found.hypothesis)
            packed["referenceSpans"] = [spans(marked) for marked in found.references]
            # A metric may leave records out, so they are found by content and not by position.
            used = {use.record: use.kind for use in found.records}
            packed["records"] = [used.get(record) for record in own.given.table]
        if own.items:
            packed["items"] = [
                (places[key], [(group.label, group.kind, group.texts) for group in groups])
                for key, groups in own.items.items()
            ]
        return packed

    def segment(own: Segment) -> dict[str, Any]:
        givens: dict[Given, int] = {}
        outputs = [
            found and output(found, givens.setdefault(found.given, len(givens)))
            for found in map(own.outputs.get, systems)
        ]
        return {"name": own.name, "givens": [vars(given) for given in givens], "outputs": outputs}

    data = {
        "systems": [printable(system) for system in systems],
        "metrics": [
            {"name": printable(m.name), "digits": m.paper_digits, "better": m.better}
            for m in content.metrics
        ],
        "segments": [segment(own) for own in content.segments],
        "styles": list(styles),
        "seed": str(content.sample.seed),  # it may not fit a JavaScript number
        "drawn": content.sample.drawn,
        "exports": {suffix: write(content) for suffix, write in sample.WRITERS.items()},
    }
    text = json.dumps(data, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    # The escape that stands for a lone surrogate in Python stands for it in JSON too.
    packed = gzip.compress(text.encode("utf-8", "backslashreplace"), compresslevel=5, mtime=0)
    return base64.b64encode(packed).decode()


def _rounded(value: float) -> float | None:
    return round(value, 6) if math.isfinite(value) else None


def _utf16_offsets(text: str) -> Callable[[int], int]:
    """From an offset in code points to one in the units that JavaScript counts."""
    if text.isascii() or max(text) <= "\uffff":
        return int
    return [0, *accumulate(1 + (character > "\uffff") for character in text)].__getitem__
