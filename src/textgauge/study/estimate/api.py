"""`estimate`. The work is imported on first use, so that `import textgauge` stays quick."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from textgauge.errors import InputError
from textgauge.io.files import AnyPath
from textgauge.run.run import Run, contents

if TYPE_CHECKING:
    from textgauge.study.estimate.result import Estimates


def estimate(
    run: Run,
    ratings: AnyPath | Mapping[str, Any] | Sequence[str] | None = None,
    *,
    outside: AnyPath | Mapping[str, Any] | Sequence[str] | None = None,
    generalize: bool = False,
) -> "Estimates":
    """Each system's mean rating on all segments, from ratings of a random few and a run's metrics.

    `ratings` and `outside` are as in `Run.correlate`, with None for a segment that is not rated.
    With `generalize` the intervals are for inputs like these, and not for this test set.
    """
    from textgauge.run.correlate.procedure import source_or_names
    from textgauge.study.estimate import procedure

    if not isinstance(run, Run):
        raise InputError(f"run is a {type(run).__name__}. Give what tg.evaluate or tg.load gives.")
    source, names = source_or_names(ratings, "ratings")
    scores, score_names = source_or_names(outside, "outside")
    return procedure.estimate(
        contents(run),
        ratings=source,
        rating_names=names,
        outside=scores,
        outside_names=score_names,
        generalize=bool(generalize),
    )
