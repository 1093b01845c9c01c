"""The warnings about a run's inputs and outputs. Each function gives one, or none."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import compress

from textgauge.errors import counted, listed
from textgauge.io.generations import Outputs
from textgauge.io.prompts import Prompts


def blank_inputs(prompts: Prompts) -> list[str]:
    blank = [isinstance(source, str) and not source.strip() for source in prompts.sources]
    return [
        f"The model wrote from nothing for {counted(sum(blank), 'blank input')}, first at "
        f"{place}. Each keeps its place among the outputs."
        for place in _first(prompts, blank)
    ]


def unknown_in_inputs(prompts: Prompts, unknown: Sequence[bool]) -> list[str]:
    return [
        f"The model has no token for some characters of {counted(sum(unknown), 'input')}, first at "
        f"{place}, and read them as unknown. Check that it knows their script."
        for place in _first(prompts, unknown)
    ]


def unknown_in_outputs(prompts: Prompts, outputs: Sequence[Outputs]) -> list[str]:
    counts = _with_unknown(outputs)
    return [
        f"The model wrote its token for unknown characters in {counted(sum(counts), 'output')}, "
        f"first at {place}. It counts in the log-probability, and is left out of the text."
        for place in _first(prompts, counts)
    ]


def unknown_in_references(prompts: Prompts, references: Sequence[Outputs]) -> list[str]:
    counts = _with_unknown(references)
    return [
        f"The model has no token for some characters of {counted(sum(counts), 'reference')}, first "
        f"for {place}. The log-probability is that of the text with the unknown token for them."
        for place in _first(prompts, counts)
    ]


def cut_outputs(prompts: Prompts, outputs: Sequence[Outputs], limit: int) -> list[str]:
    counts = [sum(not output.finished for output in own) for own in outputs]
    return [
        f"{sum(counts)} of {counted(sum(map(len, outputs)), 'output')} reached the limit of "
        f"{counted(limit, 'new token')} and may be cut short, first at {place}. "
        "--max-new-tokens raises the limit."
        for place in _first(prompts, counts)
    ]


def cut_by_decoder(outputs: Mapping[str, Sequence[Outputs]], limit: int) -> list[str]:
    """Of each input's first output."""
    cut = {spec: sum(not own[0].finished for own in found) for spec, found in outputs.items()}
    if not (counts := [f"{count} of {spec}" for spec, count in cut.items() if count]):
        return []
    size = len(next(iter(outputs.values())))
    return [
        f"Of each decoder's {counted(size, 'output')}, some reached the limit of "
        f"{counted(limit, 'new token')} and may be cut short: {listed(counts, 3)}. "
        "--max-new-tokens raises the limit."
    ]


def _with_unknown(outputs: Sequence[Outputs]) -> list[int]:
    return [sum(bool(output.unknown) for output in own) for own in outputs]


def _first(prompts: Prompts, marks: Iterable[int]) -> list[str]:
    """The place of the first input that is marked, if any is."""
    return list(compress(prompts.places, marks))[:1]
