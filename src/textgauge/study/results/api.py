"""`textgauge.study_results`."""

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Literal

from textgauge.errors import InputError, quoted
from textgauge.io.files import AnyPath

if TYPE_CHECKING:
    from textgauge.study.results.study_results import StudyResults


def study_results(
    ratings: AnyPath | Sequence[AnyPath],
    rating: str | Sequence[str] = (),
    *,
    level: Literal["nominal", "ordinal", "interval", "ratio"] = "interval",
    standardize: bool = False,
    exclude_raters: str | Sequence[str] = (),
    include_raters: str | Sequence[str] = (),
    exclude_failing: bool = False,
    pool: bool = False,
    lower: str | Sequence[str] = (),
    fields: Mapping[str, str] | None = None,
    correction: Literal["holm", "fdr", "none"] = "holm",
    alpha: float = 0.05,
    unit: Literal["document", "item"] = "document",
    ignore_raters: bool = False,
) -> "StudyResults":
    """Agreement, a tested ranking and the raters' records, as `textgauge study results` gives.

    `ratings` is the path of a study or of a file of ratings, or several. `rating` names those to
    analyse; by default all. `fields` names a file's field for a role, as `{"rater": "who"}`.
    """
    from textgauge.run.correlate.procedure import names_of
    from textgauge.study.files.columns import Reading
    from textgauge.study.loading import Source
    from textgauge.study.results.procedure import analyse
    from textgauge.study.results.records import Settings

    paths = list(ratings) if isinstance(ratings, list | tuple) else [ratings]
    named = [path for path in paths if isinstance(path, str | os.PathLike)]
    if not paths or len(named) < len(paths):
        raise InputError(
            f"ratings is {quoted(ratings)}. Give the path of a study or of a file of ratings; a "
            "DataFrame has to_csv."
        )
    settings = Settings(level, standardize, correction, alpha, unit, ignore_raters)
    source = Source(
        paths=named,
        names=names_of(rating, "rating"),
        reading=Reading(fields=fields or {}),
        exclude=names_of(exclude_raters, "exclude_raters"),
        include=names_of(include_raters, "include_raters"),
        exclude_failing=exclude_failing,
        pool=pool,
        lower=names_of(lower, "lower"),
    )
    return analyse(source.load(), settings)
