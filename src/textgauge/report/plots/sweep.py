"""A sweep's plot: quality against another measure, with intervals and the Pareto front."""

from collections.abc import Sequence
from typing import Any, Final, NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure as Picture
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

from textgauge.io.files import AnyPath
from textgauge.report.axes import ems, place_labels
from textgauge.report.escaping import printable
from textgauge.report.pictures import BLUE, GREY, ORANGE, save_picture, styled
from textgauge.results import Column, Figure

#: The shapes tell the kinds of decoder apart without colour.
_MARKERS: Final = "osD^vP<X"
_INKS: Final = (BLUE, ORANGE, "#1d7a4c", "#7a3fa8", "#8a6d00", "#b02a6f", "#0b7285", "#333")
_FRONT: Final[dict[str, Any]] = {"color": GREY, "linewidth": 0.9, "linestyle": "--"}
_WIDTH, _HEIGHT, _GAP = 3.3, 2.9, 0.7  # inches
#: Perplexities can differ by orders of magnitude.
_LOGARITHMIC_FROM: Final = 8


class Point(NamedTuple):
    spec: str
    x: Figure
    y: Figure
    on_front: bool

    @property
    def kind(self) -> str:
        return self.spec.partition(":")[0]


class Panel(NamedTuple):
    x: Column
    y: Column
    points: Sequence[Point]


def save_sweep(panels: Sequence[Panel], path: AnyPath) -> None:
    """Every panel has the same decoders in the same order; a point's number leads to its spec."""
    with styled():
        save_picture(_draw(panels), path)


def _draw(panels: Sequence[Panel]) -> Picture:
    points, whole = panels[0].points, len(panels) * (_WIDTH + _GAP) - _GAP
    kinds = list(dict.fromkeys(point.kind for point in points))
    looks = [_look(kinds.index(point.kind) % len(_MARKERS)) for point in points]
    picture = Picture(figsize=(whole, _HEIGHT))
    for k, panel in enumerate(panels):
        plot = picture.add_axes((k * (_WIDTH + _GAP) / whole, 0, _WIDTH / whole, 1))
        _draw_panel(plot, panel, looks)
    keys = [
        Line2D([], [], label=f"{k + 1}  {printable(point.spec)}", **looks[k])
        for k, point in enumerate(points)
    ]
    picture.axes[0].legend(
        handles=[*keys, Line2D([], [], label="Pareto front", **_FRONT)],
        title="Bars are 95% intervals. Filled points are on the front.",
        loc="upper center",
        bbox_to_anchor=(whole / _WIDTH / 2, -0.16),
        ncols=max(1, min(4, 130 // (8 + max(len(point.spec) for point in points)))),
        frameon=False,
    )
    return picture


def _look(kind: int) -> dict[str, Any]:
    return {"marker": _MARKERS[kind], "color": _INKS[kind], "markersize": 4.5, "linestyle": ""}


def _draw_panel(plot: Axes, panel: Panel, looks: Sequence[dict[str, Any]]) -> None:
    front = sorted((point.x.value, point.y.value) for point in panel.points if point.on_front)
    plot.plot([x for x, _ in front], [y for _, y in front], **_FRONT)
    for (_, x, y, on_front), look in zip(panel.points, looks, strict=True):
        bar: dict[str, Any] = {"color": look["color"], "linewidth": 0.8, "alpha": 0.45}
        if x.interval and y.interval:
            plot.plot(x.interval, (y.value, y.value), **bar)
            plot.plot((x.value, x.value), y.interval, **bar)
        plot.plot(x.value, y.value, **look, mfc=look["color"] if on_front else "white", zorder=3)
    heights = [point.y.value for point in panel.points]
    if panel.y.better == "lower" and 0 < _LOGARITHMIC_FROM * min(heights) < max(heights):
        plot.set_yscale("log")
        plot.yaxis.set_major_locator(LogLocator(subs=(1, 3)))
        plot.yaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
        plot.yaxis.set_minor_formatter(NullFormatter())
    plot.set_xlabel(f"{printable(panel.x.name)} ({panel.x.better} is better)")
    plot.set_ylabel(f"{printable(panel.y.name)} ({panel.y.better} is better)")
    plot.grid()
    plot.margins(0.07)
    plot.autoscale_view()
    _number_points(plot, panel.points)


def _number_points(plot: Axes, points: Sequence[Point]) -> None:
    width, height = 72 * _WIDTH, 72 * _HEIGHT
    shares = (plot.transScale + plot.transLimits).transform(
        [(p.x.value, p.y.value) for p in points]
    )
    places = [(width * across, height * up) for across, up in shares]
    labels = [str(number) for number in range(1, len(points) + 1)]
    spots = place_labels(places, [7 * ems(label) for label in labels], 8, (0, 0, width, height))
    for label, (across, up), spot in zip(labels, shares, spots, strict=True):
        if spot:
            x, y, side = spot.x / width, spot.y / height, "right" if spot.leftwards else "left"
            plot.plot((across, x), (up, y), color="k", linewidth=0.3, transform=plot.transAxes)
            plot.text(x, y, label, ha=side, va="center", size=6.5, transform=plot.transAxes)
