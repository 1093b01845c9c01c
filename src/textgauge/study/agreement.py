"""`agreement`: the coefficients, on a caller's own ratings."""

import math
import numbers
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from textgauge.errors import InputError, quoted
from textgauge.run.notices import announce
from textgauge.run.sampling import one_of

if TYPE_CHECKING:
    from textgauge.stats.agreement import Agreement, IccForm, Level, Ratings, Weights


def agreement(
    ratings: Iterable[Iterable[Any] | Mapping[Any, Any]],
    coefficient: Literal["alpha", "cohen", "fleiss", "icc"] = "alpha",
    *,
    level: "Level | None" = None,
    weights: "Weights | None" = None,
    form: "IccForm | None" = None,
) -> "Agreement":
    """How well raters agree, with a 95% interval. It is NaN, with a `reason`, where undefined.

    `ratings[i]` holds the ratings of item `i`: a list with a place for each rater and None or NaN
    in the gaps, or a dict by rater. `level` is for alpha, by default "interval"; `weights` for
    cohen; and `form` for icc, by default "2,1". Where order plays no part, ratings may be words.

    >>> round(agreement([[1, 2], [3, 3], [5, 4], [2, None]]).value, 3)
    0.833
    """
    from textgauge.stats import agreement as coefficients

    one_of("coefficient", coefficient, ("alpha", "cohen", "fleiss", "icc"))
    for name, value, owner, choices in (
        ("level", level, "alpha", coefficients.LEVELS),
        ("weights", weights, "cohen", ("linear", "quadratic")),
        ("form", form, "icc", coefficients.ICC_FORMS),
    ):
        if value is not None:
            one_of(name, value, choices)
            if coefficient != owner:
                raise InputError(f"{name} is for the coefficient {owner!r}, not {coefficient!r}.")
    given = _read(
        ratings,
        words=level == "nominal" or (coefficient in ("cohen", "fleiss") and not weights),
        named=coefficient == "cohen" or (coefficient == "icc" and form not in ("1,1", "1,k")),
    )
    if coefficient == "alpha":
        found = coefficients.krippendorff_alpha(given, level or "interval")
    elif coefficient == "cohen":
        found = coefficients.cohen_kappa(given, weights)
    elif coefficient == "fleiss":
        found = coefficients.fleiss_kappa(given)
    else:
        found = coefficients.icc(given, form or "2,1")
    if found.reason:
        what = coefficient if math.isnan(found.value) else f"The interval of {coefficient}"
        announce([f"{what} is undefined: {found.reason}."])
    return found


def _read(table: Any, *, words: bool, named: bool) -> "Ratings":
    """`named` says that it matters who gave each rating."""
    from textgauge.stats.agreement import Ratings

    rows = _entries(table.to_numpy() if hasattr(table, "to_numpy") else table, "ratings")
    raters: dict[object, int] = {}
    labels: dict[object, int] = {}
    cells, widths = [], set()
    for i, row in enumerate(rows):
        if not isinstance(row, Mapping):
            row = dict(enumerate(_entries(row, f"ratings[{i}]")))
            widths.add(len(row))
        for rater, value in row.items():
            if _is_rating(value, i, rater, words):
                number = labels.setdefault(value, len(labels)) if words else float(value)
                cells.append((i, raters.setdefault(rater, len(raters)), number))
    if named and len(widths) > 1:
        raise InputError(
            "The lists of ratings differ in length, so it is not known who gave each. Put None in "
            "the gaps, or give dicts by rater."
        )
    if len(widths) == 1 and max(widths) > len(rows) > 1:
        announce(
            [
                f"The ratings were read as {len(rows)} items with {max(widths)} raters. If each "
                "row is a rater, transpose them."
            ]
        )
    return Ratings.of(*np.array(cells, dtype=float).reshape(-1, 3).T)


def _is_rating(value: Any, item: int, rater: object, words: bool) -> bool:
    """False for a gap. Whatever is neither is refused."""
    if isinstance(value, np.bool_ | numbers.Real):
        if math.isinf(value):
            raise InputError(f"ratings[{item}][{rater!r}] is infinite. Put None in a gap.")
        return not math.isnan(value)
    if value is None or str(value) in ("", "<NA>"):
        return False
    if words and isinstance(value, str):
        return True
    raise InputError(
        f"ratings[{item}][{rater!r}] is {quoted(value)}. Give a number, or None for a gap. Words "
        "suit only level='nominal', fleiss and unweighted cohen."
    )


def _entries(values: object, name: str) -> list[Any]:
    if not isinstance(values, Iterable) or isinstance(values, str | bytes | Mapping | set):
        raise InputError(
            f"{name} is {quoted(values)}. Give a list with each item's ratings, such as "
            "[[4, 5], [2, None]]."
        )
    return values.tolist() if isinstance(values, np.ndarray) else list(values)
