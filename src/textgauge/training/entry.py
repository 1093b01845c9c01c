"""`textgauge.train`. It imports the training layer only when it is called."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from textgauge.io.files import AnyPath

if TYPE_CHECKING:
    from textgauge.training.result import Trained


def train(
    kind: str,
    data: AnyPath | Iterable[AnyPath] | Iterable[Mapping[str, Any]],
    output: AnyPath,
    *,
    overwrite: bool = False,
    restart: bool = False,
    **settings: Any,
) -> "Trained":
    """Train a model, as `textgauge train KIND` does, and write it to the folder `output`.

    `data` is a file of rated or labelled records, several files, a list of records or a DataFrame.
    `settings` are the command's flags with `_` for `-`, such as `rating`, `test_where`, `seed` and,
    for a blend, `metrics`. The result has `folder`, `revision`, `results`,
    `warnings` and `card`.
    """
    from textgauge.training import api

    return api.train(kind, data, output, overwrite, restart, settings)
