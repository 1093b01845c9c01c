"""Several sources of ratings as one, if their numbers mean the same."""

from collections.abc import Iterator, Sequence
from dataclasses import fields, replace
from itertools import combinations
from typing import Any, Final

from textgauge.errors import InputError, counted, listed, quoted
from textgauge.study.judgements import COMPARATIVE, Conduct, Item, Judgement, Question, Ratings

#: What moves scores, by its name in a message.
_OF_QUESTION: Final = {
    "protocol": "protocol",
    "low": "lowest value",
    "high": "highest value",
    "labels": "labels",
    "wording": "wording",
    "weights": "weights",
}
_OF_CONDUCT: Final = {
    "instructions": "instructions",
    "shown": "what raters saw",
    "recruitment": "recruitment",
    "payment": "payment",
    "language": "language",
    "blinded": "blinding",
}
_WHY: Final = (
    "Raters use a scale relative to its wording, their instructions and the other outputs that "
    "they see, so a gap between systems could come from the studies alone."
)


def pooled(studies: Sequence[Ratings], *, anyway: bool) -> Ratings:
    """Studies that ask different questions stand side by side, and need not be alike."""
    if len(studies) == 1:
        return studies[0]
    warnings = [warning for study in studies for warning in study.warnings]
    for first, second in combinations(studies, 2):
        _check_distinct(first, second)
        if reasons := list(dict.fromkeys(_differences(first, second))):
            found = f"{first.name} and {second.name} may not be comparable: {'; '.join(reasons)}."
            if not anyway:
                raise InputError(f"{found} {_WHY} Analyse each alone, or give --pool.")
            warnings.append(f"{found} They were pooled, as asked. {_WHY}")
    studies = _with_own_raters(studies, warnings)
    items: dict[str, Item] = {}
    questions: dict[str, Question] = {}
    for study in studies:
        for name, question in study.questions.items():
            questions[name] = _common_question(questions.setdefault(name, question), question)
        for key, item in study.items.items():
            items[key] = _joined(items[key], item, study.name) if key in items else item
    conduct = Conduct(**_common([study.conduct for study in studies]))
    return Ratings(
        name=" and ".join(study.name for study in studies),
        questions=questions,
        items=items,
        judgements=tuple(j for study in studies for j in study.judgements),
        history=tuple(j for study in studies for j in study.history),
        exclusions=tuple({e.rater: e for study in studies for e in study.exclusions}.values()),
        conduct=conduct,
        warnings=tuple(warnings),
    )


def _check_distinct(first: Ratings, second: Ratings) -> None:
    def keys(study: Ratings) -> set[tuple[object, ...]]:
        return {(j.rater, j.item, j.systems, j.question) for j in study.judgements if j.rater}

    same = first.conduct.study_id and first.conduct.study_id == second.conduct.study_id
    if first.judgements == second.judgements != () or (same and keys(first) & keys(second)):
        raise InputError(
            f"{first.name} and {second.name} hold the same judgements, which would count twice. "
            "Give only one of them."
        )


def _differences(first: Ratings, second: Ratings) -> Iterator[str]:
    shared = [name for name in first.questions if name in second.questions]
    ids = first.conduct.study_id, second.conduct.study_id
    if not shared or (ids[0] and ids[0] == ids[1]):
        return
    if undescribed := [s.name for s in (first, second) if not _is_described(s)]:
        yield f"nothing records how {' or '.join(undescribed)} was conducted"
    compared = [
        (f"{noun} of {name}", first.questions[name], second.questions[name], key)
        for name in shared
        for key, noun in _OF_QUESTION.items()
    ] + [(noun, first.conduct, second.conduct, key) for key, noun in _OF_CONDUCT.items()]
    for noun, one, other, key in compared:
        a, b = getattr(one, key), getattr(other, key)
        if a != b and not (undescribed and {str(a), str(b)} & {"", "None", "()", "number"}):
            yield f"they differ in {noun} ({quoted(a, 40)} and {quoted(b, 40)})"
    if set(first.systems) != set(second.systems):
        alone = [quoted(s) for s in sorted(set(first.systems) ^ set(second.systems))]
        yield f"only one of them has {listed(alone)}"


def _is_described(study: Ratings) -> bool:
    return bool(study.conduct.instructions or any(q.wording for q in study.questions.values()))


def _with_own_raters(studies: Sequence[Ratings], warnings: list[str]) -> Sequence[Ratings]:
    """Each study numbers its raters from 1, so a name that two studies share is two people."""
    owners: dict[str, dict[str, None]] = {}
    for study in studies:
        for rater in dict.fromkeys(j.rater for j in study.judgements if j.rater):
            owners.setdefault(rater, {})[study.conduct.study_id] = None
    shared = {rater for rater, own in owners.items() if len(own) > 1}
    if not shared:
        return studies
    warnings.append(
        f"{counted(len(shared), 'name')} of raters occur in several studies "
        f"({listed(sorted(shared), 3)}). Each was taken to be a different person in each, and "
        "has the study's number before it."
    )
    numbers = list(dict.fromkeys(study.conduct.study_id for study in studies))

    def renamed(study: Ratings) -> Ratings:
        names = {r: f"{numbers.index(study.conduct.study_id) + 1}/{r}" for r in shared}

        def own(judgements: Sequence[Judgement]) -> tuple[Judgement, ...]:
            return tuple(replace(j, rater=names.get(j.rater or "", j.rater)) for j in judgements)

        excluded = tuple(replace(e, rater=names.get(e.rater, e.rater)) for e in study.exclusions)
        return replace(
            study, judgements=own(study.judgements), history=own(study.history), exclusions=excluded
        )

    return [renamed(study) for study in studies]


def _common(records: Sequence[Any]) -> dict[str, Any]:
    """The fields in which dataclasses agree."""
    own = {field.name: getattr(records[0], field.name) for field in fields(records[0])}
    return {k: v for k, v in own.items() if all(getattr(other, k) == v for other in records)}


def _common_question(first: Question, second: Question) -> Question:
    def answer(question: Question) -> tuple[str, bool]:
        kind: str = question.protocol if question.protocol in ("mqm", "pyramid") else "number"
        if question.protocol in COMPARATIVE:
            kind = "best_worst" if question.protocol == "best_worst" else "ranking"
        return kind, question.higher_is_better

    if answer(first) != answer(second):
        raise InputError(
            f"{quoted(first.name)} has answers of different kinds or directions ({first.protocol} "
            f"and {second.protocol}), which cannot be pooled. Analyse each study alone."
        )
    usual: dict[str, Any] = {"protocol": answer(first)[0]}
    return Question(**usual | _common([first, second]))


def _joined(first: Item, second: Item, name: str) -> Item:
    def differ(a: object, b: object) -> bool:
        return bool(a and b) and str(a).split() != str(b).split()

    texts = [(first.outputs.get(system), text) for system, text in second.outputs.items()]
    if any(differ(*pair) for pair in (*texts, (first.source, second.source))) or differ(
        first.units, second.units
    ):
        raise InputError(
            f"The item {quoted(first.id)} has other texts in {name} than in an earlier file, so "
            "they cannot be pooled. Give different items or systems different names."
        )
    lacking = {f.name: getattr(second, f.name) for f in fields(Item) if not getattr(first, f.name)}
    return replace(
        replace(first, **lacking),
        outputs={**first.outputs, **second.outputs},
        fields={**second.fields, **first.fields},
    )
