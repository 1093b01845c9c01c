"""Which words a longest common subsequence or a cheapest edit pairs up."""

from collections.abc import Sequence
from typing import Final

import numpy as np

from textgauge.errors import InputError

_MOST_CELLS: Final = 100_000_000


def positions_of(words: Sequence[str]) -> dict[str, int]:
    """For each word, a bit for each place where it stands."""
    positions: dict[str, int] = {}
    for i, word in enumerate(words):
        positions[word] = positions.get(word, 0) | 1 << i
    return positions


def common_subsequence(output: Sequence[str], reference: Sequence[str]) -> list[tuple[int, int]]:
    """Pairs of places, last first. Among equally long subsequences, it is ROUGE-Lsum's."""
    _check_size(len(output), len(reference), 10 * _MOST_CELLS)
    positions = positions_of(reference)
    column = full = (1 << len(reference)) - 1
    columns = []  # a zero bit is a reference word at which the length grows
    for word in output:
        if hits := column & positions.get(word, 0):
            column = ((column + hits) | (column - hits)) & full
        columns.append(column)
    links, i, j = [], len(output) - 1, len(reference) - 1
    while i >= 0 and j >= 0:
        if output[i] == reference[j]:
            links.append((i, j))
            i, j = i - 1, j - 1
        elif columns[i] >> j & 1:
            j -= 1
        else:
            i -= 1
    return links


def edit_partners(output: Sequence[int], reference: Sequence[int]) -> list[int]:
    """For each reference word, the output word that it matches or replaces; -1 if it is added."""
    _check_size(len(output), len(reference), _MOST_CELLS)
    wanted, steps = np.array(reference), np.arange(len(reference) + 1)
    costs = np.empty((len(output) + 1, len(steps)), np.int32)
    costs[0], costs[:, 0] = steps, np.arange(len(costs))
    for above, row, word in zip(costs, costs[1:], output, strict=False):
        row[1:] = np.minimum(above[1:] + 1, above[:-1] + (wanted != word))
        row[:] = np.minimum.accumulate(row - steps) + steps
    partners, i, j = [-1] * len(reference), len(output), len(reference)
    while i and j:
        if costs[i, j] == costs[i - 1, j - 1] + (output[i - 1] != reference[j - 1]):
            i, j = i - 1, j - 1
            partners[j] = i
        elif costs[i, j] == costs[i - 1, j] + 1:
            i -= 1
        else:
            j -= 1
    return partners


def _check_size(output: int, reference: int, most: int) -> None:
    if output * reference > most:
        raise InputError(
            f"An output of {output:,} words and a reference of {reference:,} are too long to show "
            "aligned. Split them into shorter segments."
        )
