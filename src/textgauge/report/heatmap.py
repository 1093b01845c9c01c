"""Token similarities as a picture."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Final

from textgauge.errors import InputError
from textgauge.explanation import Similarity
from textgauge.io.files import AnyPath, replacing
from textgauge.report.escaping import printable
from textgauge.report.pictures import FORMATS, PLAIN_TEXT, require_matplotlib, save_picture
from textgauge.results import JSON_FORMAT

if TYPE_CHECKING:
    from matplotlib.figure import Figure

#: A title and what it stands over.
Panel = tuple[str, Similarity]

_FORMATS: Final = (*FORMATS, "json")
_CELL: Final = 0.34  # inches
_MOST_NUMBERED: Final = 40  # tokens a side; more share the same room, and lose their numbers
_MOST_LABELLED: Final = 160
_LONGEST_LABEL: Final = 24


def format_of(path: AnyPath) -> str:
    kind = Path(path).suffix[1:].lower()
    if kind not in _FORMATS:
        raise InputError(
            f"Cannot tell what to write to {path}. End its name in .png, .svg or .pdf, or in .json "
            "for the numbers."
        )
    if kind != "json":
        require_matplotlib("A heat map")
    return kind


def _styled() -> Any:
    return require_matplotlib("A heat map").rc_context(PLAIN_TEXT | {"savefig.dpi": 150})


def draw(panels: Sequence[Panel]) -> "Figure":
    """One panel under another, on one scale of colours."""
    with _styled():
        from matplotlib.figure import Figure

        sides = [[_CELL * min(n, _MOST_NUMBERED) for n in s.values.shape] for _, s in panels]
        heights = [rows + 1.8 for rows, _ in sides]
        size = max(5, max(columns for _, columns in sides) + 2.6), sum(heights)
        figure = Figure(figsize=size, layout="constrained")
        lowest = min(0.9, *(similarity.values.min(initial=1) for _, similarity in panels))
        grid = figure.subplots(len(panels), squeeze=False, height_ratios=heights)
        for axes, (title, similarity) in zip(grid.flat, panels, strict=True):
            axes.set_title(printable(title), fontsize=10)
            _panel(axes, similarity, lowest)
    return figure


def _panel(axes: Any, similarity: Similarity, lowest: float) -> None:
    from matplotlib.patches import Rectangle

    values = similarity.values
    if not values.size:
        axes.set_axis_off()
        axes.text(0.5, 0.5, "A text is empty.", ha="center")
        return
    image = axes.imshow(values, cmap="Blues", vmin=lowest, vmax=1, aspect="auto")
    axes.figure.colorbar(image, ax=axes, label="cosine", aspect=30)
    axes.set(xlabel="reference", ylabel="output")
    for axis, tokens in ((axes.xaxis, similarity.reference), (axes.yaxis, similarity.hypothesis)):
        if len(tokens) <= _MOST_LABELLED:
            labels = [printable(token[:_LONGEST_LABEL]) for token in tokens]
            axis.set_ticks(range(len(tokens)), labels, fontsize=min(9, 850 / len(tokens)))
    axes.tick_params(axis="x", labelrotation=90)
    if max(values.shape) > _MOST_NUMBERED:
        return
    for i, row in enumerate(values):
        axes.add_patch(Rectangle((row.argmax() - 0.5, i - 0.5), 1, 1, fill=False, ec="darkorange"))
        for j, value in enumerate(row):
            colour = "white" if value > lowest + 0.6 * (1 - lowest) else "black"
            axes.text(j, i, f"{value:.2f}", ha="center", va="center", size=6.5, color=colour)


def save(panels: Sequence[Panel], path: AnyPath) -> list[str]:
    """Write a picture or the numbers, as the name's ending says. Returns warnings."""
    kind = format_of(path)
    if kind == "json":
        matrices = [{"title": title, **vars(s), "values": s.values.tolist()} for title, s in panels]
        with replacing(path) as scratch:
            scratch.write_text(json.dumps({"format": JSON_FORMAT, "matrices": matrices}), "ascii")
        return []
    with _styled():
        legible = save_picture(draw(panels), path)
    if kind != "svg" and not legible:
        return [
            f"Matplotlib's font lacks some characters, which {path} shows as boxes. Write an .svg "
            "file, which uses the viewer's fonts."
        ]
    return []
