"""Pyramid: the units found and missed, and the words that they share with each text."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from textgauge.corpus import Corpus
from textgauge.explanation import Explanation, Marked
from textgauge.metrics.explaining.marking import Label, marked, outputs_of
from textgauge.metrics.pyramid.presence import STEMS, WORDS, content_stems
from textgauge.text.english import FUNCTION_WORDS

if TYPE_CHECKING:
    from textgauge.metrics.pyramid.metric import Pyramid


def explain_pyramid(metric: "Pyramid", corpus: Corpus, threads: int) -> list[Explanation]:
    normal = metric.in_normal_form(corpus)
    explanations = []
    for i, judged in enumerate(metric.judge(normal, threads)):
        pairs = list(zip(judged.units, judged.presence.tolist(), strict=True))
        found = [unit for unit, presence in pairs if presence > 0.5]
        missed = [unit for unit, presence in pairs if presence <= 0.5]
        earned: dict[str, Label] = {
            stem: ("match", "in a unit that was found") for u in found for stem in content_stems(u)
        }
        lost: dict[str, Label] = {
            stem: ("missing", "in a unit that was missed")
            for u in missed
            for stem in content_stems(u)
        }
        spare: Label = ("unsupported", "in no unit that was found")
        output = _marked(outputs_of(corpus)[i], outputs_of(normal)[i], earned, spare)
        given, read = (own.references[i] if own.references else () for own in (corpus, normal))
        references = tuple(
            _marked(*texts, lost | earned, None) for texts in zip(given, read, strict=True)
        )
        details = {
            "units": len(pairs),
            "present": len(found),
            "units_found": found,
            "units_missed": missed,
            "presence": judged.presence.tolist(),
            "weights": judged.weights.tolist(),
        }
        explanations.append(Explanation(output, references, (), details))
    return explanations


def _marked(text: str, read: str, labels: Mapping[str, Label], otherwise: Label) -> Marked:
    words = WORDS(read)
    own = [
        None if word in FUNCTION_WORDS else labels.get(stem, otherwise)
        for word, stem in zip(words, STEMS(read), strict=True)
    ]
    return marked(text, words, own)
