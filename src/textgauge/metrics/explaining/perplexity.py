"""Perplexity: the words that surprise the model."""

import math
import re
from bisect import bisect_right
from typing import TYPE_CHECKING, Final

from textgauge.corpus import Corpus
from textgauge.explanation import Explanation, Marked
from textgauge.metrics.explaining.marking import Label, marked, outputs_of

if TYPE_CHECKING:
    from textgauge.metrics.perplexity import Perplexity

#: About one chance in 65,000: less than a guess among all of GPT-2's tokens.
_SURPRISING_BITS: Final = 16


def explain_perplexity(metric: "Perplexity", corpus: Corpus, threads: int) -> list[Explanation]:
    explanations = []
    for i, (text, found) in enumerate(metric.likelihoods(metric.in_normal_form(corpus), threads)):
        words = list(re.finditer(r"\S+", text))
        ends, bits = [word.end() for word in words], [0.0] * len(words)
        for (start, _), logprob in zip(found.spans, found.logprobs.tolist(), strict=True):
            # A space counts towards the word after it, and the end token towards none.
            if (k := bisect_right(ends, start)) < len(words):
                bits[k] -= logprob / math.log(2)
        labels: list[Label] = [
            ("unsupported", f"surprising: {own:.0f} bits") if own > _SURPRISING_BITS else None
            for own in bits
        ]
        output = marked(outputs_of(corpus)[i], [word[0] for word in words], labels)
        references = tuple(map(Marked, corpus.references[i])) if corpus.references else ()
        details = metric.details(metric.row(text, found))
        explanations.append(Explanation(output, references, (), details))
    return explanations
