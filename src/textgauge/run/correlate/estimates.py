"""One metric against one rating at one level."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from textgauge.run.correlate.measures import Measure, output_points, system_points
from textgauge.run.correlate.records import Correlation, Darr, Interval, Level, Settings, Unit
from textgauge.run.correlate.units import Items
from textgauge.stats import accuracy, resampling
from textgauge.stats.correlation import COEFFICIENTS, Array, Indices, fisher_interval
from textgauge.stats.grouping import (
    Groups,
    defined_mean,
    resampled_flat,
    resampled_mean,
    resampled_ratio,
)
from textgauge.stats.score_table import Mask

#: With fewer units, resamples are too alike to tell how far an estimate may be off.
LEAST_UNITS = 5
#: Two points always lie on a line.
_LEAST_POINTS = 3


class Estimate:
    """`x` and `y` are the points' scores and ratings, turned so that higher is better."""

    def __init__(
        self,
        metric: Measure,
        rating: Measure,
        level: Level,
        cells: Mask,
        items: Items,
        settings: Settings,
    ) -> None:
        self.metric, self.rating, self.level, self.cells = metric, rating, level, cells
        self.settings, self.items = settings, items
        points = (system_points if level == "system" else output_points)(metric, rating, cells)
        self.points = points
        self.x, self.y = metric.direction * points.scores, rating.direction * points.ratings
        labels = points.systems
        if points.segments is not None:
            labels = items.of_cell[points.systems, points.segments]
        self._labels = labels
        #: The groups whose coefficients are averaged, and at item level the item that each is.
        self.groups = Groups.of(labels) if level == "item" else Groups.single(len(self.x))
        self.group_items = np.unique(labels)

    def shared_with(self, other: "Estimate") -> "Estimate":
        """This estimate on the points that the other has too."""
        cells = self.cells & other.metric.covers
        if self.level == "system":
            cells &= np.isin(np.arange(len(cells)), other.points.systems)[:, None]
        if not (self.cells & ~cells & self.metric.covers & self.rating.covers).any():
            return self
        return Estimate(self.metric, self.rating, self.level, cells, self.items, self.settings)

    @cached_property
    def _within(self) -> dict[str, Array]:
        found = self.groups.within([*COEFFICIENTS, "accuracy"], self.x[None], self.y)[:, 0]
        return dict(zip([*COEFFICIENTS, "accuracy"], found, strict=True))

    @property
    def values(self) -> Array:
        """The chosen coefficient in each group."""
        return self._within[self.settings.coefficient]

    @property
    def value(self) -> float:
        return float(defined_mean(self.values))

    @cached_property
    def size(self) -> int:
        """The points, or at item level the items that have a correlation."""
        if self.level == "item":
            return int((~np.isnan(self._within["kendall"])).sum())
        return len(self.x)

    @cached_property
    def _units(self) -> tuple[Groups, Unit]:
        """What is resampled whole: of each point, or of each item that has a correlation."""
        if self.level == "item":
            return self.items.units(self.group_items[~np.isnan(self.values)])
        return self.items.units(self._labels)

    @property
    def independent(self) -> int:
        return len(self._units[0])

    @cached_property
    def undefined(self) -> str | None:
        """Why there is no correlation, if there is none."""
        points = "systems" if self.level == "system" else "outputs"
        for side in (self.rating, self.metric):
            if side.whole and self.level != "system":
                return f"{side.name} is known only for whole systems"
        if not self.x.size:
            return f"no {points[:-1]} has both a score and a rating"
        if self.level == "item":
            if self.size:
                return None
            if all(len(set(self._outputs[row].tolist())) < 2 for row in self._item_rows()):
                return "no item has two rated outputs; --item names a field that groups them"
            return "the scores or the ratings are constant within every item"
        if len(set(self._outputs.tolist())) < _LEAST_POINTS:
            return f"fewer than {_LEAST_POINTS} {points} have both a score and a rating"
        if (self.y == self.y[0]).all():
            return f"all {points} have the same rating"
        return f"all {points} have the same score" if (self.x == self.x[0]).all() else None

    @cached_property
    def _outputs(self) -> Indices:
        """Separate judgements of one output share a number."""
        systems, segments = self.points.systems, self.points.segments
        return systems if segments is None else systems * self.cells.shape[1] + segments

    def _item_rows(self) -> list[Indices]:
        return [row for _, points in self.groups.blocks for row in points]

    @cached_property
    def resampled(self) -> Array | None:
        """The chosen coefficient in each round; None if resampling cannot be trusted."""
        name, rounds, seed = self.settings.coefficient, self.settings.samples, self.settings.seed
        if self.level == "system" or self.independent < LEAST_UNITS:
            return None
        if self.level == "item":
            found = resampled_mean(
                self.values[~np.isnan(self.values)], self._units[0], rounds, seed
            )
        else:
            found = resampled_flat(name, self.x, self.y, self._units[0], rounds, seed)
        return found if np.isnan(found).mean() <= 0.025 else None

    def _interval(self) -> Interval | None:
        if self.level == "system":
            return fisher_interval(self.settings.coefficient, self.value, self.size)
        if self.resampled is None:
            return None
        return resampling.interval(self.resampled[~np.isnan(self.resampled)], self.independent)

    def correlation(self, group: str | None) -> Correlation:
        found = Correlation(self.metric.name, self.rating.name, self.level, group, self.size)
        if self.groups.blocks and len(set(self._outputs.tolist())) > 1:
            found = self._with_accuracies(found)
        if self.undefined:
            return replace(found, reason=self.undefined)
        sign = self.metric.direction * self.rating.direction
        raw = [_number(sign * defined_mean(self._within[name])) for name in COEFFICIENTS]
        found = replace(found, pearson=raw[0], spearman=raw[1], kendall=raw[2], kendall_c=raw[3])
        if self.level == "segment":
            own = Groups.of(self.points.systems).within(COEFFICIENTS, self.x[None], self.y)[:, 0]
            means = map(_number, sign * defined_mean(own))
            found = replace(found, by_system=dict(zip(COEFFICIENTS, means, strict=True)))
        if (ends := self._interval()) is not None:
            unit = None if self.level == "system" else self._units[1]
            return replace(found, interval=ends if sign > 0 else (-ends[1], -ends[0]), unit=unit)
        if self.level == "system":
            return replace(found, reason="an interval needs more systems, in imperfect agreement")
        return replace(found, reason="an interval needs more items that differ")

    def _with_accuracies(self, found: Correlation) -> Correlation:
        settings = self.settings
        if self.level == "item" and not any(np.ptp(self._outputs[r]) for r in self._item_rows()):
            return found
        found = replace(found, accuracy=_number(defined_mean(self._within["accuracy"])))
        if self.level == "item" and settings.darr is not None:
            counts = accuracy.darr_counts(self.x, self.y, self.groups, settings.darr)
            kept = counts[0] + counts[1] > 0
            units = self.items.units(self.group_items[kept])[0]
            totals = units.totals(np.stack(counts, axis=1)[kept]).astype(float)
            found = replace(found, darr=darr_of(totals[:, 0], totals[:, 1], settings)[0])
        if not settings.accuracies:
            return found
        if self.level != "system":
            best, epsilon = accuracy.calibrated_accuracy(self.x, self.y, self.groups)
            return replace(found, calibrated_accuracy=best, epsilon=epsilon)
        x, y = (
            np.where(self.cells, side.direction * side.table.values, np.nan)
            for side in (self.metric, self.rating)
        )
        soft = accuracy.soft_pairwise_accuracy(x, y, settings.samples, settings.seed)
        return replace(found, soft_accuracy=_number(soft))


def darr_of(concordant: Array, discordant: Array, settings: Settings) -> tuple[Darr, Array | None]:
    """From each unit's counts: the result, and tau in each round if there are units enough."""
    pairs = concordant + discordant
    right, wrong, kept = int(concordant.sum()), int(discordant.sum()), pairs > 0
    tau = (right - wrong) / (right + wrong) if kept.any() else None
    if kept.sum() < LEAST_UNITS:
        return Darr(tau, right, wrong, None), None
    balance = (concordant - discordant)[kept]
    rounds = resampled_ratio(balance, pairs[kept], settings.samples, settings.seed)
    return Darr(tau, right, wrong, resampling.interval(rounds, len(balance))), rounds


def _number(value: Array | float) -> float | None:
    return None if np.isnan(value) else float(value) + 0.0
