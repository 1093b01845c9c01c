"""Repetition: the n-grams that the output has used before."""

from typing import TYPE_CHECKING

from textgauge.corpus import Corpus
from textgauge.explanation import Explanation, Marked
from textgauge.metrics.explaining.marking import Label, marked, outputs_of

if TYPE_CHECKING:
    from textgauge.metrics.diversity.repetition import Repetition


def explain_repetition(metric: "Repetition", corpus: Corpus, threads: int) -> list[Explanation]:
    read, order = outputs_of(metric.in_normal_form(corpus)), metric.order
    found = []
    for i, tokens in enumerate(metric.tokenizer().split(read)):
        labels: list[Label] = [None] * len(tokens)
        seen: set[tuple[str, ...]] = set()
        count = max(0, len(tokens) - order + 1)
        for start in range(count):
            if (ngram := tuple(tokens[start : start + order])) in seen:
                labels[start : start + order] = [("unsupported", "repeated")] * order
            seen.add(ngram)
        references = tuple(map(Marked, corpus.references[i])) if corpus.references else ()
        details = {"repeats": count - len(seen), "ngrams": count}
        output = marked(outputs_of(corpus)[i], tokens, labels)
        found.append(Explanation(output, references, (), details))
    return found
