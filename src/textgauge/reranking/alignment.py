"""Notices candidates that were put with those of another segment."""

from collections.abc import Iterator
from typing import Final

import numpy as np

from textgauge.corpus import References, Texts
from textgauge.engine.alignment import likeness_of, misplaced
from textgauge.errors import counted, listed
from textgauge.io.candidates import Candidates, Groups
from textgauge.metrics.pairs import one_each

#: So many columns stand in for the references in turn, so that one at fault is outvoted.
_JUDGES: Final = 3
_PROBES: Final = 48
#: Versions of one sentence are more alike than this beyond neighbouring sentences.
_MARGIN: Final = 0.25


def alignment_warnings(given: Candidates) -> Iterator[str]:
    if _is_by_system(given.groups):
        yield (
            "The candidates seem to come system by system, yet each run of them was taken as one "
            "segment's. Give each system a file of its own, or in Python a key of a dict."
        )
    else:
        yield from _of_columns(given)


def _is_by_system(groups: Groups) -> bool:
    """Whether a text is much more like one at a fixed distance than like its neighbour.

    That is the number of segments in files joined end to end, and of texts in a list a system.
    """
    size, width = len(groups), len(groups[0])
    if min(size, width) < 2 or any(len(group) != width for group in groups):
        return False

    def text(place: int) -> str:
        return groups[place // width][place % width].text

    spread = np.unique(np.linspace(0, size * width - max(size, width) - 1, _PROBES).astype(int))
    probes = [i for i in spread.tolist() if (i + 1) % width]
    rivals = References.of([text(i + 1), text(i + size), text(i + width)] for i in probes)
    beside, *apart = likeness_of([list(map(text, probes))], rivals).reshape(-1, 3).mean(axis=0)
    return bool(len(probes) > 2 and max(apart) - beside > _MARGIN)


def _of_columns(given: Candidates) -> Iterator[str]:
    columns, cite = _columns(given), given.segments.cite
    judges = list(columns)[:_JUDGES]
    verdicts = [
        misplaced({n: own for n, own in columns.items() if n != judge}, one_each(columns[judge]))
        for judge in (judges if len(columns) > 1 else ())
    ]
    adrift = []
    for name in columns:
        faults = [found[name][0] for found in verdicts if name in found]
        if 2 * len(faults) <= len(judges) - (name in judges):
            continue
        if shift := next((fault for fault in faults if fault.offset), None):
            which, cause = ("later", "a missing") if shift.offset > 0 else ("earlier", "an extra")
            yield (
                f"The texts of {name} appear shifted by {counted(abs(shift.offset), 'line')}: from "
                f"about {cite([shift.first])} to {cite([shift.last])}, each resembles the other "
                f"candidates of the {which} segment more than those of its own. Look for {cause} "
                "line where that begins."
            )
        else:
            adrift.append(name)
    if adrift:
        yield (
            f"The texts of {listed(adrift)} are no closer to the other candidates of their segment "
            "than to those of other segments. Unless the task is open-ended, they are probably in "
            "another order: sort all alike, or join files with --key."
        )


def _columns(given: Candidates) -> dict[str, Texts]:
    """The first text of each system that every segment has; without systems, the first places."""
    rows = [{one.origin: one.text for one in reversed(group)} for group in given.groups]
    origins = dict.fromkeys(one.origin for one in given.groups[0])
    columns = {
        name: Texts(row[name] for row in rows)
        for name in origins
        if name is not None and all(name in row for row in rows)
    }
    if len(columns) < 2:
        places = range(min(_JUDGES, *map(len, given.groups)))
        columns = {f"candidate {k + 1}": Texts(own[k].text for own in given.groups) for k in places}
    if given.pseudo_references:
        columns["the pseudo-references"] = Texts(own[0].text for own in given.pseudo_references)
    return columns
