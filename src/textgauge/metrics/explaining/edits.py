"""TER and WER: the edits that turn the output into its nearest reference."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from textgauge import _native
from textgauge.corpus import Corpus
from textgauge.explanation import Explanation
from textgauge.metrics.base import Details
from textgauge.metrics.explaining.alignment import edit_partners
from textgauge.metrics.explaining.marking import MATCH, Label, Segment, first_best, segments_of

if TYPE_CHECKING:
    from textgauge.metrics.overlap.ter import Ter
    from textgauge.metrics.overlap.wer import Wer

#: The words of each shift, the order after them, and each reference word's place in that, or -1.
Script = tuple[Sequence[Sequence[int]], Sequence[int], Sequence[int]]


def explain_ter(metric: "Ter", corpus: Corpus, threads: int) -> list[Explanation]:
    normal, tokenizer = metric.in_normal_form(corpus), metric.tokenizer()
    pairs = metric.pair_statistics(normal, threads)[0]
    found = []
    for segment in segments_of(corpus, normal, tokenizer):
        if metric.normalized:  # twice, as in the metric
            again = tokenizer.split(map(" ".join, segment.reference_tokens))
            segment = replace(segment, reference_tokens=again)
        k = first_best((-pairs[segment.pairs, 2]).tolist())
        script = _native.ter_script(*_numbered(segment, k))
        found.append(_explanation(segment, k, script, float(pairs[segment.pairs, 1].mean())))
    return found


def explain_wer(metric: "Wer", corpus: Corpus, threads: int) -> list[Explanation]:
    normal = metric.in_normal_form(corpus)
    pairs = metric.pair_statistics(normal, threads)[0]
    found = []
    for segment in segments_of(corpus, normal, metric.tokenizer()):
        _, words, edits = pairs[segment.pairs].T
        k = first_best((words - edits * (words.max() + 1)).tolist())
        script: Script = [], range(len(segment.tokens)), edit_partners(*_numbered(segment, k))
        found.append(_explanation(segment, k, script, float(words[k])))
    return found


def _numbered(segment: Segment, k: int) -> tuple[list[int], list[int]]:
    numbers: dict[str, int] = {}
    output, reference = (
        [numbers.setdefault(word, len(numbers)) for word in words]
        for words in (segment.tokens, segment.reference_tokens[k])
    )
    return output, reference


def _explanation(segment: Segment, k: int, script: Script, length: float) -> Explanation:
    shifts, order, partners = script
    output, reference = segment.tokens, segment.reference_tokens[k]
    ours: list[Label] = [("unsupported", "deleted")] * len(output)
    theirs: list[Label] = [("missing", "inserted")] * len(reference)
    moved = {i for block in shifts for i in block}
    steps = [_step("shift", " ".join(output[i] for i in block), None) for block in shifts]
    done = 0
    for j, place in enumerate(partners):
        if place < 0:
            steps.append(_step("insert", None, reference[j]))
            continue
        steps += (_step("delete", output[i], None) for i in order[done:place])
        i, done = order[place], place + 1
        if output[i] == reference[j]:
            ours[i] = theirs[j] = ("partial", "shifted") if i in moved else MATCH
        else:
            steps.append(_step("substitute", output[i], reference[j]))
            ours[i] = "unsupported", f"replaced by '{reference[j]}'"
            theirs[j] = "missing", f"replaces '{output[i]}'"
    steps += (_step("delete", output[i], None) for i in order[done:])
    details: Details = {"edits": len(steps), "reference_length": length, "reference": k}
    references = segment.marked_references({k: theirs})
    return Explanation(segment.output(ours), references, (), details | {"steps": steps})


def _step(edit: str, output: str | None, reference: str | None) -> dict[str, Any]:
    return {"edit": edit, "hypothesis": output, "reference": reference}
