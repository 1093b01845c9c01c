"""HUSE's three figures, and the ways to show them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from textgauge.errors import InputError, counted
from textgauge.io.files import AnyPath
from textgauge.report.display import Displayable
from textgauge.results import JSON_FORMAT, Column, Table
from textgauge.run.notices import announce
from textgauge.stats.huse import NEIGHBOURS, twice_the_error
from textgauge.stats.score_table import Array, Mask

_FEW = 50


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Huse(Displayable):
    """Each figure is about 1 if the model's texts pass for people's. Chance can push it above."""

    huse: float
    #: From typicality alone: the quality of the texts.
    huse_q: float
    #: 1 + huse - huse_q: their diversity.
    huse_d: float
    #: How many texts each side has.
    texts: int
    warnings: list[str]
    #: texts x (log-probability a word, typicality)
    _features: Array
    _by_model: Mask
    #: Where the texts and the log-probabilities are from, as far as that is known.
    system: str | None = None
    signature: str | None = None

    def plot(self, path: AnyPath) -> None:
        """Draw the texts and the classifier's regions, as .png, .svg or .pdf."""
        from textgauge.report.plots.huse import save_huse
        from textgauge.stats.huse import taken_for_model

        save_huse(
            self._features,
            self._by_model,
            lambda points: taken_for_model(points, self._features, self._by_model),
            f"HUSE {self.huse:.2f}    HUSE-Q {self.huse_q:.2f}    HUSE-D {self.huse_d:.2f}",
            path,
        )

    def to_dict(self) -> dict[str, Any]:
        """What `textgauge study huse --format json` prints."""
        names = ("warnings", "system", "huse", "huse_q", "huse_d", "texts", "signature")
        return {"format": JSON_FORMAT, **{name: getattr(self, name) for name in names}}

    def _screen_tables(self) -> Sequence[Table]:
        return tables_of(self)


def huse_of(features: Array, by_model: Mask, warnings: list[str]) -> Huse:
    """From equally many texts of each side. It announces the warnings."""
    texts = len(by_model) // 2
    if len(by_model) <= NEIGHBOURS:
        raise InputError(
            f"HUSE needs at least {NEIGHBOURS // 2 + 1} texts from people and as many from "
            f"the model, and has {texts} of each. Its authors used 100."
        )
    for name, column in zip(("log-probability a word", "typicality"), features.T, strict=True):
        if not column.std() > 1e-12 * np.abs(column).max():
            raise InputError(f"Every text has the same {name}, so HUSE is undefined.")
    if texts < _FEW:
        warnings.append(
            f"With {counted(texts, 'text')} a side, HUSE is very noisy and tends to be high. "
            "Its authors used 100."
        )
    both, quality = (twice_the_error(own, by_model) for own in (features, features[:, 1:]))
    return Huse(
        huse=both,
        huse_q=quality,
        huse_d=1 + both - quality,
        texts=texts,
        warnings=announce(warnings),
        _features=features,
        _by_model=by_model,
    )


def tables_of(found: Huse) -> list[Table]:
    columns = [
        Column("system"),
        Column("HUSE", 3, 2, "higher", found.signature),
        *(Column(name, 3, 2, "higher") for name in ("HUSE-Q", "HUSE-D")),
    ]
    row = found.system or "model", found.huse, found.huse_q, found.huse_d
    note = f"{found.texts} texts from the model and {found.texts} from people."
    return [Table(columns, [row], notes=[note])]
