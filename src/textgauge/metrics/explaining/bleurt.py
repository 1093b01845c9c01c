"""BLEURT: how the score moves when each word is left out."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Final

import numpy as np
import regex

from textgauge.corpus import Corpus
from textgauge.errors import InputError
from textgauge.explanation import Explanation, Kind, Marked
from textgauge.metrics.base import Array
from textgauge.metrics.explaining.marking import Label, marked, outputs_of

if TYPE_CHECKING:
    from textgauge.metrics.learned.bleurt import Bleurt

#: Of the outputs that are explained at once. Each word takes a pass through the model.
MOST_WORDS: Final = 1500

#: A word is marked if it moves the score by this share of the most that any in its segment does.
_NOTABLE: Final = 0.25
_UNSPACED: Final = r"\p{Han}\p{Hiragana}\p{Katakana}"
_WORD: Final = regex.compile(rf"[{_UNSPACED}]|[^\s{_UNSPACED}]+")


def explain_bleurt(metric: "Bleurt", corpus: Corpus, threads: int) -> list[Explanation]:
    normal = metric.in_normal_form(corpus)
    assert corpus.references is not None
    assert normal.references is not None
    if sum(len(_WORD.findall(text)) for text in outputs_of(normal)) > MOST_WORDS:
        raise InputError(
            f"It runs its model once for each word, so it explains at most {MOST_WORDS} words of a "
            "system at once. `textgauge explain` on a few segments shows its own marks."
        )
    scorer, explanations = metric.scorer(), []
    for i, output in enumerate(outputs_of(normal)):
        scores = scorer.score([(text, output) for text in normal.references[i]], threads)[:, 0]
        best = int(scores.argmax())
        reference = normal.references[i][best]
        ours, theirs = list(_WORD.finditer(output)), list(_WORD.finditer(reference))
        trials = [(reference, _without(output, word)) for word in ours]
        trials += [(_without(reference, word), output) for word in theirs]
        gains = scorer.score(trials, threads)[:, 0] - scores[best]
        least = _NOTABLE * float(np.abs(gains).max(initial=0))
        labels = _labels(gains[: len(ours)], least, "unsupported")
        shown = marked(outputs_of(corpus)[i], [word[0] for word in ours], labels)
        references = list(map(Marked, corpus.references[i]))
        labels = _labels(gains[len(ours) :], least, "missing")
        references[best] = marked(references[best].text, [word[0] for word in theirs], labels)
        details = {"by_reference": scores.tolist()}
        explanations.append(Explanation(shown, tuple(references), (), details))
    return explanations


def _without(text: str, word: regex.Match[str]) -> str:
    before, after = text[: word.start()], text[word.end() :]
    return before + (after.lstrip() if before[-1:].isspace() else after)


def _labels(gains: Array, least: float, harmful: Kind) -> Sequence[Label]:
    return [
        (harmful if gain > 0 else "match", f"{gain:+.2g} without it") if abs(gain) > least else None
        for gain in gains.tolist()
    ]
