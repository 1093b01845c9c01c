"""One system's explanations, for any metric of a run."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from textgauge.errors import InputError
from textgauge.explanation import Explanation
from textgauge.metrics.explaining.ngrams import explain_plainly
from textgauge.run.scored import Scored
from textgauge.threads import thread_count


def explain_segments(
    scored: Scored,
    system: str,
    key: str,
    segments: Sequence[int] | None = None,
    threads: int | None = None,
    *,
    marking: bool = True,
) -> tuple[list[Explanation], list[str]]:
    """The explanations of these indices into the system's corpus (all by default), and warnings.

    `key` is one of `scored.metrics`. The warnings have not been announced. They speak of marks
    only if the caller is `marking` words with the result.
    """
    threads, whole = thread_count(threads), scored.pooled_corpus_of[system]
    if segments is not None and not len(segments):
        return [], []
    corpus = replace(whole, systems={system: whole.systems[system]})
    corpus = corpus if segments is None else corpus.select(segments)
    try:
        metric = scored.metrics[key].pinned()
        fitted = metric.fit(metric.in_normal_form(whole), threads)
        with _collector_paused():
            found = fitted.explain(corpus, threads)
        reason, remedy = f"{key} cannot say which words earned its score.", ""
    except InputError as error:
        found, reason, remedy = None, f"{key} could not be explained.", f" {error}"
    if found is not None:
        return found, []
    shown = "The marks show plain word matches instead." if whole.references else "None is marked."
    return explain_plainly(corpus), [f"{reason} {shown}{remedy}" if marking else reason + remedy]


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Spans form no cycles, and searching them for one would take much of the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
