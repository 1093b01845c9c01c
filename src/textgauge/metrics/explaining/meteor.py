"""Both METEORs: the alignment with the best reference."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from textgauge.corpus import Corpus
from textgauge.explanation import Explanation
from textgauge.metrics.base import Details
from textgauge.metrics.explaining.marking import (
    MATCH,
    MISSING,
    UNSUPPORTED,
    Label,
    Segment,
    first_best,
    outputs_of,
    segments_of,
)
from textgauge.metrics.overlap.meteor15.formula import parts_of

if TYPE_CHECKING:
    from textgauge.metrics.overlap.meteor import Meteor
    from textgauge.metrics.overlap.meteor15.metric import Meteor15

#: Start and length in the output, start and length in the reference, and the stage.
Link = tuple[int, int, int, int, str]


def explain_meteor(metric: "Meteor", corpus: Corpus, threads: int) -> list[Explanation]:
    normal = metric.in_normal_form(corpus)
    rows = metric.pair_rows(metric.pair_statistics(normal, threads))[0]
    scores = metric.from_rows(rows).tolist()
    found = []
    for segment in segments_of(corpus, normal, metric.tokenizer()):
        k = first_best(scores[segment.pairs])
        matches = metric.alignment(segment.text, segment.references[k])
        links = [(i, 1, j, 1, stage) for i, j, stage in matches]
        found.append(_explanation(segment, k, links, metric.details(rows[segment.pairs][k])))
    return found


def explain_meteor15(metric: "Meteor15", corpus: Corpus, threads: int) -> list[Explanation]:
    assert corpus.references is not None
    rows = metric.pair_statistics(metric.in_normal_form(corpus), threads)[0]
    scores = parts_of(rows).score.tolist()
    found, start = [], 0
    for text, references in zip(outputs_of(corpus), corpus.references, strict=True):
        pairs = slice(start, start := start + len(references))
        k = first_best(scores[pairs])
        aligned = metric.align(text, references[k])
        tokens = [aligned.reference if r == k else [] for r in range(len(references))]
        segment = Segment(text, aligned.hypothesis, references, tokens, pairs)
        found.append(_explanation(segment, k, aligned.matches, metric.details(rows[pairs][k])))
    return found


def _explanation(segment: Segment, k: int, links: Iterable[Link], details: Details) -> Explanation:
    output, reference = segment.tokens, segment.reference_tokens[k]
    ours: list[Label] = [UNSUPPORTED] * len(output)
    theirs: list[Label] = [MISSING] * len(reference)
    alignment = []
    for i, length, j, other_length, stage in sorted(links):
        said, meant = " ".join(output[i : i + length]), " ".join(reference[j : j + other_length])
        alignment.append({"hypothesis": said, "reference": meant, "stage": stage})
        ours[i : i + length] = [_label(stage, meant)] * length
        theirs[j : j + other_length] = [_label(stage, said)] * other_length
    details = details | {"reference": k, "alignment": alignment}
    return Explanation(segment.output(ours), segment.marked_references({k: theirs}), (), details)


def _label(stage: str, partner: str) -> Label:
    if stage == "exact":
        return MATCH
    return "partial", f"{'same stem as' if stage == 'stem' else stage + ' of'} '{partner}'"
