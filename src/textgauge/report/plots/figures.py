"""The report's plots as files for a paper, drawn with Matplotlib."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Final

from matplotlib.axes import Axes
from matplotlib.figure import Figure as Picture
from matplotlib.patches import Rectangle

from textgauge.errors import listed
from textgauge.report.axes import Axis, Cloud, ems, place_labels
from textgauge.report.content import Board, Content, Scatter, Slice
from textgauge.report.escaping import printable
from textgauge.report.pictures import (
    BLUE,
    BLUE_WASH,
    FORMATS,
    GREY,
    ORANGE,
    ORANGE_WASH,
    save_picture,
    styled,
)
from textgauge.results import Column, Figure

_OUTCOMES: Final = {
    "better": ("▲", BLUE_WASH, BLUE),
    "worse": ("▼", ORANGE_WASH, ORANGE),
    "unclear": ("", "#f1f2f5", GREY),
}
_ROW = 0.21  # inches
_PANELS_ACROSS = 4
_LONGEST_NAME = 48


def save_figures(content: Content, folder: Path) -> tuple[list[Path], list[str]]:
    """Write each plot as PNG, SVG and PDF. Gives the files, and any warnings."""
    paths: list[Path] = []
    stems: set[str] = set()
    lacking: list[str] = []
    with styled():
        for name, picture in _pictures(content):
            stem = _unused(re.sub(r"[^\w+]+", "-", name.lower()).strip("-")[:60], stems)
            own = [folder / f"{stem}.{suffix}" for suffix in FORMATS]
            legible = [save_picture(picture, path) for path in own]
            paths += own
            if not all(legible):
                lacking.append(stem)
    remedy = "which PNG and PDF show as boxes. Use the SVG files, which keep text as text."
    found = f"The font lacks some characters of the names in {listed(lacking)}, {remedy}"
    return paths, [found] * bool(lacking)


def _unused(stem: str, taken: set[str]) -> str:
    candidates = (stem if n == 1 else f"{stem}-{n}" for n in range(1, len(taken) + 2))
    free = next(candidate for candidate in candidates if candidate not in taken)
    taken.add(free)
    return free


def _pictures(content: Content) -> Iterator[tuple[str, Picture]]:
    for board in content.boards:
        key = board.metric.name
        yield f"leaderboard {key}", _leaderboard(board)
        if board.contests:
            yield f"pairs {key}", _matrix(board)
        for name, slices in board.slices.items():
            yield f"slices {key} {name}", _slices(board, slices)
    for agreement in content.agreements:
        for key in dict.fromkeys(plot.metric for plot in agreement.scatters):
            plots = [plot for plot in agreement.scatters if plot.metric == key]
            yield f"agreement {key} {agreement.rating}", _scatters(plots)


def _label(name: str) -> str:
    """A name that is valid in XML and leaves room for the plot. Both of its ends are kept."""
    text, half = re.sub("[\ufffe\uffff]", "\ufffd", printable(name)), _LONGEST_NAME // 2
    return text if len(text) <= _LONGEST_NAME else f"{text[:half]}…{text[-half:]}"


def _title(metric: Column) -> str:
    return f"{_label(metric.name)} ({metric.better} is better)"


def _legend(board: Board) -> str:
    figures = [entry.figure for entry in board.entries]
    text = _title(board.metric) + ", with 95% intervals" * any(f.interval for f in figures)
    if not board.contests:
        return text
    clustered = board.entries[0].cluster is not None
    return f"{text}\n● {'in the top cluster' if clustered else 'better than the baseline'}"


def _whiskers(plot: Axes, board: Board, figures: Mapping[str, Figure], axis: Axis) -> None:
    for row, entry in enumerate(board.entries):
        if (figure := figures.get(entry.system)) is None:
            continue
        colour = BLUE if figure.bold else GREY
        if figure.interval:
            plot.plot(figure.interval, (row, row), color=colour, linewidth=1.3)
        fill = colour if figure.bold else "white"
        plot.plot(figure.value, row, "o", color=colour, markerfacecolor=fill, markersize=4.5)
    plot.set_yticks(range(len(board.entries)), [_label(entry.system) for entry in board.entries])
    plot.set(xlim=(axis.low, axis.high), ylim=(len(board.entries) - 0.5, -0.5))
    plot.tick_params(axis="y", length=0)
    plot.spines["left"].set_visible(False)
    plot.grid(axis="x")


def _leaderboard(board: Board) -> Picture:
    picture = Picture(figsize=(3.2, _ROW * len(board.entries) + 0.1))
    plot = picture.add_axes((0, 0, 1, 1))
    figures = {entry.system: entry.figure for entry in board.entries}
    _whiskers(plot, board, figures, Axis.of_figures(figures.values()))
    for row, entry in enumerate(board.entries):
        if row and entry.cluster != board.entries[row - 1].cluster:
            plot.axhline(row - 0.5, color=GREY, linewidth=0.5, linestyle=":")
        plot.text(
            1.02,
            row,
            f"{entry.figure.value:.{board.metric.paper_digits}f}",
            transform=plot.get_yaxis_transform(),
            va="center",
            weight="bold" if entry.figure.bold else "normal",
        )
    plot.set_xlabel(_legend(board))
    return picture


def _matrix(board: Board) -> Picture:
    systems = [entry.system for entry in board.entries]
    count = len(systems)
    digits = (board.metric.paper_digits or board.metric.digits) - (count > 12)
    picture = Picture(figsize=((0.42 if count > 12 else 0.56) * count, 0.27 * count))
    plot = picture.add_axes((0, 0, 1, 1))
    for (first, second), contest in board.contests.items():
        x, y = systems.index(second), systems.index(first)
        sign, fill, ink = _OUTCOMES[contest.outcome]
        plot.add_artist(Rectangle((x - 0.48, y - 0.46), 0.96, 0.92, facecolor=fill))
        text = sign + f"{contest.difference:+.{digits}f}".replace("-", "−")
        plot.text(x, y, text, color=ink, size=6.5, ha="center", va="center", in_layout=False)
    names = [_label(system) for system in systems]
    plot.set_yticks(range(count), names)
    plot.xaxis.tick_top()
    plot.set_xticks(range(count), names, rotation=40, ha="left", rotation_mode="anchor")
    plot.set(xlim=(-0.5, count - 0.5), ylim=(count - 0.5, -0.5), frame_on=False)
    plot.tick_params(length=0)
    plot.set_xlabel(f"{_title(board.metric)}: row less column\n▲ row significantly better, ▼ worse")
    return picture


def _slices(board: Board, slices: Sequence[Slice]) -> Picture:
    columns = min(len(slices), _PANELS_ACROSS)
    rows = math.ceil(len(slices) / columns)
    names = max(ems(_label(entry.system)) for entry in board.entries) / 8
    size = (names + 1.5 * columns + 0.2, rows * (_ROW * len(board.entries) + 0.7) + 0.2)
    picture = Picture(figsize=size, layout="constrained")
    axis = Axis.of_figures(figure for part in slices for figure in part.figures.values())
    for k, part in enumerate(slices):
        plot = picture.add_subplot(rows, columns, k + 1)
        _whiskers(plot, board, part.figures, axis)
        plot.tick_params(labelleft=k % columns == 0)
        plot.set_title(f"{_label(part.label)}\n{part.extent}")
    picture.supxlabel(_legend(board), size=8)
    return picture


def _scatters(scatters: Sequence[Scatter]) -> Picture:
    width, height, gap = 3.0, 2.4, 0.75
    whole = len(scatters) * (width + gap)
    picture = Picture(figsize=(whole, height))
    for k, scatter in enumerate(scatters):
        plot = picture.add_axes((k * (width + gap) / whole, 0, width / whole, 1))
        note = ""
        if scatter.level == "system":
            x, y = Axis.around(scatter.x), Axis.around(scatter.y)
            plot.scatter(scatter.x, scatter.y, s=14, color=BLUE)
            _name_points(plot, scatter, (x, y), (72 * width, 72 * height))
        else:
            cloud = Cloud.of(scatter.x, scatter.y)
            x, y, note = cloud.x, cloud.y, f"\n{cloud.note}".replace(". ", ".\n")
            across, up, shares = zip(*cloud.cells, strict=True)
            sizes = [1.5 + 50 * share for share in shares]
            plot.scatter(across, up, s=sizes, color=BLUE, alpha=0.55, linewidths=0)
        plot.set(xlim=(x.low, x.high), ylim=(y.low, y.high))
        plot.set(xlabel=_label(scatter.metric), ylabel=_label(scatter.rating))
        plot.set_title(scatter.caption + note, size=7)
        plot.grid()
    return picture


def _name_points(
    plot: Axes, scatter: Scatter, axes: tuple[Axis, Axis], size: tuple[float, float]
) -> None:
    (x, y), (width, height) = axes, size
    labels = [_label(label) for label in scatter.labels]
    points = [
        (width * x.share(a), height * y.share(b)) for a, b in zip(scatter.x, scatter.y, strict=True)
    ]
    spots = place_labels(points, [6.3 * ems(label) for label in labels], 7.5, (0, 0, *size))
    for label, point, spot in zip(labels, points, spots, strict=True):
        if spot:
            across, up = (point[0] / width, spot.x / width), (point[1] / height, spot.y / height)
            within: dict[str, Any] = {"transform": plot.transAxes}
            plot.plot(across, up, color=GREY, linewidth=0.4, zorder=0.9, **within)
            side = "right" if spot.leftwards else "left"
            plot.text(across[1], up[1], label, ha=side, va="center", size=6, **within)
