"""`probe`. The work is imported on first use, so that `import textgauge` stays quick."""

from collections.abc import Iterable, Sized
from typing import TYPE_CHECKING, Any

from textgauge.errors import InputError
from textgauge.run.api import Metrics, choose_metrics
from textgauge.run.sampling import SEED
from textgauge.validation import build_corpus

if TYPE_CHECKING:
    from textgauge.run.probe.result import Probe


def probe(
    references: Iterable[Iterable[str] | str],
    metrics: Metrics = None,
    *,
    sources: Iterable[str] | None = None,
    tables: Iterable[Any] | None = None,
    contexts: Iterable[Iterable[str] | str] | None = None,
    units: Iterable[Iterable[str]] | None = None,
    protocol: str | None = None,
    lang: str | None = None,
    seed: int = SEED,
    threads: int | None = None,
) -> "Probe":
    """Damage the references, and count how often each metric prefers that to a sound text.

    The other arguments are those of `score`.

    >>> found = probe([["The pub is cheap.", "Prices are low at the pub."]], "bleu")
    >>> found.finding("bleu", "negate").preferred
    1
    """
    from textgauge.run.probe.procedure import probe_corpora

    chosen = choose_metrics(metrics, protocol, lang)
    if isinstance(references, Iterable) and not isinstance(references, Sized):
        references = list(references)
    size = len(references) if isinstance(references, Sized) else 1
    if size == 0:
        raise InputError("There is nothing to probe: the list of references is empty.")
    corpus = build_corpus(
        {"": ("",) * size},
        references,
        sources=sources,
        tables=tables,
        contexts=contexts,
        units=units,
    )
    return probe_corpora([corpus], chosen, seed, lang, threads)
