"""Each text's log-probability under the model, over its length in words."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from textgauge.errors import InputError, quoted
from textgauge.io.content import read_blocks, shown
from textgauge.io.files import AnyPath
from textgauge.io.formats import format_of
from textgauge.io.generations import Generated, marks_generations, parse_generations
from textgauge.io.records import parse_records
from textgauge.io.rows import Records
from textgauge.metrics.base import Metric
from textgauge.run.api import run_metrics
from textgauge.run.notices import announce
from textgauge.study.files.columns import LENGTH, LOGPROB, Columns, Reading
from textgauge.study.judgements import Ratings
from textgauge.validation import build_corpus

#: An item's id, and a system.
Text = tuple[str, str]


@dataclass(frozen=True)
class Logprobs:
    per_word: dict[Text, float]
    #: They have been announced.
    warnings: Sequence[str] = ()
    #: Of the model's settings, if one was run.
    signature: str | None = None


def beside_ratings(ratings: Ratings, texts: Sequence[Text]) -> Logprobs:
    """From further fields of the rated records."""
    records = _fields_beside(ratings, texts)
    if not records.among(LOGPROB):
        raise InputError(
            f"{ratings.name} has no field 'logprob' with one number for each text. Give a file "
            "of log-probabilities with --logprobs, or the language model with --model."
        )
    return Logprobs(_per_word(Columns(records, Reading()), texts, ratings))


def _fields_beside(ratings: Ratings, texts: Sequence[Text]) -> Records:
    rows = [dict(ratings.items[item].fields.get(system, {})) for item, system in texts]
    return Records(ratings.name, rows, range(1, len(rows) + 1), unit="text")


def from_file(path: AnyPath, ratings: Ratings, encoding: str | None) -> Logprobs:
    content, name = read_blocks(path), shown(path)
    if marks_generations(content):
        return _from_generations(parse_generations(content, name), name, ratings)
    records = parse_records(content, name, format_of(path), (*LOGPROB, *LENGTH), encoding, None)
    columns = Columns(records, Reading())
    if not (records.among(LOGPROB) and {"item", "system"} <= columns.roles.keys()):
        raise InputError(
            f"{records.name} needs the fields id, system and logprob. {records.contents()}"
        )
    keys = (columns.required(columns.roles[role]) for role in ("item", "system"))
    found = _per_word(columns, zip(*keys, strict=True), ratings)
    return Logprobs(found, announce(records.warnings))


def _from_generations(generated: Sequence[Generated], name: str, ratings: Ratings) -> Logprobs:
    """A rated text must be an output or reference of the same input, whatever its system's name."""
    by_source: dict[tuple[str | None, str], float] = {}
    by_id: dict[tuple[str | None, str], float] = {}
    for one in generated:
        for output in (*one.outputs, *one.references):
            words = " ".join(output.text.split())
            by_source.setdefault((one.source, words), output.logprob)
            by_id.setdefault((one.id, words), output.logprob)
    found, others = {}, []
    for item in ratings.items.values():
        for system, text in item.outputs.items():
            words = " ".join(text.split())
            logprob = by_source.get((item.source, words)) if item.source else None
            logprob = by_id.get((item.id, words)) if logprob is None else logprob
            if logprob is None:
                others.append((item.id, system))
            elif words:
                found[item.id, system] = logprob / len(text.split())
    if not found:
        raise InputError(
            f"No rated text in {ratings.name} is among those of {name} for the same source or id. "
            "Give the file whose outputs were rated, and ratings that hold their texts."
        )
    if not any(one.references for one in generated):
        if not _fields_beside(ratings, others).among(LOGPROB):
            raise InputError(
                f"{name} has no log-probabilities for people's texts. Run the same `generate` "
                "again with -r FILE, which adds them."
            )
        found |= beside_ratings(ratings, others).per_word
    return Logprobs(found)


def from_model(
    metric: Metric, ratings: Ratings, texts: Sequence[Text], threads: int | None
) -> Logprobs:
    """`metric` is a perplexity."""
    texts = [text for text in texts if _words(ratings, text)]
    if not texts:
        raise InputError(
            f"{ratings.name} does not hold the texts that were rated, so no model can read them. "
            "Add a field 'hypothesis', or give --logprobs."
        )
    items = [ratings.items[item] for item, _ in texts]
    corpus = build_corpus(
        {"the rated systems": [ratings.items[item].outputs[system] for item, system in texts]},
        None,
        ids=[f"{item} of {system}" for item, system in texts],
        sources=[i.source or "" for i in items] if any(i.source for i in items) else None,
        contexts=[i.context for i in items] if any(i.context for i in items) else None,
    )
    run = run_metrics([corpus], {"perplexity": metric}, threads)
    score = run["the rated systems"]["perplexity"]
    totals = (score.metric.details(row)["log_likelihood"] for row in score.statistics)
    found = {
        text: total / _words(ratings, text)
        for text, total in zip(texts, totals, strict=True)
        if isinstance(total, float)
    }
    warnings = list(run.warnings)
    if (corpus.sources or corpus.contexts) and not metric.requires:
        warnings += announce(
            [
                "The model read each text without its source or context. If it wrote them from "
                "one, say so with --given."
            ]
        )
    return Logprobs(found, warnings, score.signature)


def _per_word(columns: Columns, texts: Iterable[Text], ratings: Ratings) -> dict[Text, float]:
    records, found = columns.records, dict[Text, float]()
    fields = [next(iter(records.among(names)), "") for names in (LOGPROB, LENGTH)]
    for i, (text, row) in enumerate(zip(texts, records.rows, strict=True)):
        logprob, length = (
            columns.number(row.get(name) if name else None, i, name) for name in fields
        )
        if logprob is None or text[0] not in ratings.items:
            continue
        place = f"{records.name}, item {quoted(text[0])} of {text[1]}"
        if logprob > 0:
            raise InputError(
                f"{place}: the log-probability is {logprob:g}, but none is above 0. Give the "
                "logarithm for the whole text, not a probability or a loss."
            )
        if length is None:
            if not ratings.items[text[0]].outputs:
                raise InputError(f"{place} has no 'length' and no text. Give its length in words.")
            length = _words(ratings, text)
        if length >= 1 and found.setdefault(text, logprob / length) != logprob / length:
            raise InputError(
                f"{place} has two log-probabilities. Give one for each text, under one model."
            )
    return found


def _words(ratings: Ratings, text: Text) -> int:
    return len(ratings.items[text[0]].outputs.get(text[1], "").split())
