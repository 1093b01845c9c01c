"""What makes a prediction-powered estimate less than it seems."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Final

import numpy as np

from textgauge.errors import listed
from textgauge.stats import randomness
from textgauge.stats.prediction_powered import FEWEST_TO_TUNE, Series

#: The chance that random samples are suspected, over all systems and tests together.
_FALSE_ALARM: Final = 0.01
_FEW: Final = 30
_FEW_UNUSUAL: Final = 10
_WILD: Final = 0.5


def about(
    rating: str, series: Mapping[str, Series], predictors: Sequence[str], generalize: bool
) -> Iterator[str]:
    level = _FALSE_ALARM / max(len(series) * (len(predictors) + 1), 1)
    found: dict[str, list[str]] = {}
    for system, one in series.items():
        for caution in (*_of_size(one, generalize), *_of_choice(one, predictors, level)):
            found.setdefault(caution, []).append(system)
    for caution, systems in found.items():
        who = "every system" if len(systems) == len(series) > 1 else listed(systems)
        yield f"{rating}, for {who}: {caution}"


def _of_size(series: Series, generalize: bool) -> Iterator[str]:
    ratings = series.ratings[series.rated]
    squares = (ratings - ratings.mean()) ** 2
    unusual = len(ratings) - np.unique(ratings, return_counts=True)[1].max()
    if series.rated.all() and not generalize:
        yield (
            "every segment is rated, so there is nothing to estimate and no interval to speak of. "
            "--generalize gives one for inputs like these."
        )
    elif not unusual:
        yield "no two ratings differ, so there is no interval. Rate more segments."
    elif len(ratings) < FEWEST_TO_TUNE:
        yield (
            f"under {FEWEST_TO_TUNE} segments are rated, so the metrics were not used, and the "
            "interval is rough."
        )
    elif len(ratings) < _FEW:
        yield f"under {_FEW} segments are rated, so the interval may cover too seldom."
    elif unusual < _FEW_UNUSUAL or squares.max() > _WILD * squares.sum():
        yield "a few ratings make most of the spread, so the interval may cover too seldom."


def _of_choice(series: Series, predictors: Sequence[str], level: float) -> Iterator[str]:
    if series.rated.all():
        return
    p_values = [randomness.alike(column, series.rated) for column in series.scores.T]
    if randomness.scattered(series.rated) < level:
        sign = "they come in unbroken stretches"
    elif min(p_values) < level:
        sign = f"they differ from the rest in {predictors[int(np.argmin(p_values))]}"
    else:
        return
    yield (
        f"the rated segments do not look like a random sample: {sign}. The estimates and their "
        "intervals hold only for a random one, such as `study create` draws."
    )
