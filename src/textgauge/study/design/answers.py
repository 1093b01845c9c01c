"""What a rater may answer. An answer has one reply for each question, in their order.

| Protocol | A reply |
|---|---|
| likert, typicality, direct | `{"value": 3}` |
| pairwise, ranking, best_worst | `{"ranks": [2, 1]}`, in the order shown |
| mqm, esa | `{"spans": [{"start", "end", "severity", "category"}]}`, and in esa a value |
| pyramid | `{"present": [true, false]}` |
"""

from collections.abc import Sequence
from typing import Any, Final

from textgauge.study.design.model import LABELLED, MARKED, Item, Question, Study

Reply = dict[str, Any]

_MOST_SPANS: Final = 200


class BadAnswer(ValueError):
    """The answer does not fit the page that it is for."""


def checked_answer(study: Study, item: Item, texts: Sequence[str], answer: object) -> list[Reply]:
    """The answer as it is stored."""
    replies = _list(answer, len(study.questions), "replies")
    return [
        _reply(study, question, item, texts, reply)
        for question, reply in zip(study.questions, replies, strict=True)
    ]


def _reply(
    study: Study, question: Question, item: Item, texts: Sequence[str], reply: object
) -> Reply:
    if not isinstance(reply, dict):
        raise BadAnswer("A reply must be an object.")
    if study.compares:
        return {"ranks": _ranks(study, _list(reply.get("ranks"), len(texts), "ranks"))}
    if study.protocol == "pyramid":
        present = _list(reply.get("present"), len(item.units), "statements")
        if not all(isinstance(vote, bool) for vote in present):
            raise BadAnswer("Each statement needs a Yes or a No.")
        return {"present": present}
    checked: Reply = {}
    if study.protocol in MARKED:
        spans = reply.get("spans")
        if not isinstance(spans, list) or len(spans) > _MOST_SPANS:
            raise BadAnswer(f"There must be a list of up to {_MOST_SPANS} errors.")
        checked["spans"] = [_span(question, texts[0], span) for span in spans]
    if study.protocol != "mqm":
        checked["value"] = _whole(reply.get("value"), *scale_of(study, question))
    return checked


def scale_of(study: Study, question: Question) -> tuple[int, int]:
    return (1, len(question.labels)) if study.protocol in LABELLED else (0, 100)


def _ranks(study: Study, given: list[Any]) -> list[int]:
    ranks = [_whole(rank, 1, len(given)) for rank in given]
    if study.protocol == "best_worst":
        if sorted(ranks) != [1, *[2] * (len(ranks) - 2), 3]:
            raise BadAnswer("There must be one best text, and another that is the worst.")
        return ranks
    if not study.comparison.ties and len(set(ranks)) < len(ranks):
        raise BadAnswer("Each text needs a rank of its own.")
    return [1 + sum(other < rank for other in ranks) for rank in ranks]


def _span(question: Question, text: str, span: object) -> Reply:
    if not isinstance(span, dict) or span.get("severity") not in question.severities:
        raise BadAnswer("Each error needs a severity.")
    if span.get("category", "") not in (question.categories or [""]):
        raise BadAnswer("Each error needs one of the study's categories.")
    start, end = span.get("start"), span.get("end")
    if (start, end) != (None, None):
        _whole(end, _whole(start, 0, len(text) - 1) + 1, len(text))
    kind = {"severity": span["severity"], "category": span.get("category", "")}
    return {"start": start, "end": end, **kind}


def _whole(value: object, low: int, high: int) -> int:
    if type(value) is not int or not low <= value <= high:
        raise BadAnswer(f"A whole number from {low} to {high} is needed.")
    return value


def _list(value: object, length: int, what: str) -> list[Any]:
    if not isinstance(value, list) or len(value) != length:
        raise BadAnswer(f"There must be {length} {what}.")
    return value
