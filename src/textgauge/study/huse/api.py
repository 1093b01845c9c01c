"""`huse`. The work is imported on first use, so that `import textgauge` stays quick."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from textgauge.errors import InputError, listed
from textgauge.validation import as_numbers

if TYPE_CHECKING:
    from textgauge.study.huse.result import Huse


def huse(
    *,
    typicality: Iterable[float],
    logprobs: Iterable[float],
    lengths: Iterable[float],
    by_model: Iterable[bool],
) -> "Huse":
    """HUSE, HUSE-Q and HUSE-D of equally many texts by people and by a model.

    Each argument has an entry for each text: its mean rating, its total log-probability under the
    model, its length in words, and whether the model wrote it.
    """
    from textgauge.study.huse.result import huse_of

    given = {
        "typicality": typicality,
        "logprobs": logprobs,
        "lengths": lengths,
        "by_model": by_model,
    }
    columns = {name: as_numbers(values, name) for name, values in given.items()}
    if len(set(map(len, columns.values()))) > 1:
        sizes = [f"{name} {len(values)}" for name, values in columns.items()]
        raise InputError(f"The lists differ in length: {listed(sizes)}. Give one entry a text.")
    rating, logprob, length, label = map(np.array, columns.values())
    if not np.isin(label, (0, 1)).all() or 2 * label.sum() != len(label):
        raise InputError("by_model must be True for half of the texts, and False for the rest.")
    if (logprob > 0).any() or (length < 1).any():
        raise InputError(
            "A log-probability is 0 or less, and a length 1 or more. Check both lists."
        )
    if max(np.abs(rating).max(initial=0), -logprob.min(initial=0)) > 1e100:
        raise InputError("A rating or a log-probability is beyond 1e100. Leave that text out.")
    return huse_of(np.column_stack([logprob / length, rating]), label == 1, [])
