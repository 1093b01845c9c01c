"""Refuses units, weights and labels that do not fit one another."""

from collections.abc import Iterable

from textgauge.corpus import Corpus
from textgauge.errors import InputError, counted, quoted


def check_units(corpus: Corpus) -> None:
    units, weights = corpus.units or (), corpus.unit_weights
    if bad := _where(not own or not all(map(str.strip, own)) for own in units):
        raise InputError(
            f"pyramid needs content units, and there is none, or a blank one, in "
            f"{corpus.cite(bad)}. Add them, or set units=extracted to take all from the references."
        )
    if weights is None:
        return
    if bad := _where(len(a) != len(b) for a, b in zip(weights, units, strict=True)):
        raise InputError(
            f"The unit weights do not fit the units in {corpus.cite(bad)}: found "
            f"{counted(len(weights[bad[0]]), 'weight')} for {counted(len(units[bad[0]]), 'unit')}. "
            "Give one number for each unit."
        )
    if bad := _where(min(own) < 0 or max(own) == 0 for own in weights):
        raise InputError(
            f"The unit weights are negative, or all 0, in {corpus.cite(bad)}. Give each unit the "
            "number of references that express it."
        )


def check_labels(corpus: Corpus) -> None:
    units = corpus.units or ()
    instead = "or set presence=blend to have a model judge every output"
    for name in corpus.systems:
        if (labels := corpus.unit_labels.get(name)) is None:
            raise InputError(
                f"pyramid has no labels of presence for {quoted(name)}. Give a 'unit_labels' field "
                f"in the records, or unit_labels= in Python, {instead}."
            )
        counts = [sum(map(bool, own)) for own in labels]
        fits = zip(counts, labels, units, strict=True)
        if bad := _where(not count == len(a) == len(b) for count, a, b in fits):
            raise InputError(
                f"The unit labels of {name} do not fit the units in {corpus.cite(bad)}: found "
                f"{counted(counts[bad[0]], 'label')} for {counted(len(units[bad[0]]), 'unit')}. "
                f"Give each unit one label, or one list of votes, {instead}."
            )
        strange = [[v for votes in own for v in votes if v not in (0, 1)] for own in labels]
        if bad := _where(map(bool, strange)):
            raise InputError(
                f"The unit labels of {name} hold {strange[bad[0]][0]:g} in {corpus.cite(bad)}. "
                "A label is 1 for present or 0 for absent; give several raters' as a list."
            )


def check_pyramid(corpus: Corpus, summaries: Iterable[int]) -> None:
    """The modified score takes a weight to count the summaries that express the unit."""
    if corpus.unit_weights is None:
        if bad := _where(count > 1 for count in summaries):
            raise InputError(
                "variant=modified needs the units' weights where there are several references, as "
                f"in {corpus.cite(bad)}. Give a 'unit_weights' field, or unit_weights= in Python; "
                "or use variant=lite."
            )
        return
    pairs = zip(corpus.unit_weights, summaries, strict=True)
    if bad := _where(max(own) > count or any(w % 1 for w in own) for own, count in pairs):
        raise InputError(
            "variant=modified takes a unit's weight to be the number of references that express "
            f"it, but in {corpus.cite(bad)} a weight is a fraction or exceeds the number of "
            "references. If the pyramid was built from more of them, set summaries=N."
        )


def _where(faults: Iterable[bool]) -> list[int]:
    return [i for i, faulty in enumerate(faults) if faulty]
