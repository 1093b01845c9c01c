"""The ratings file: one JSON document that holds all of a `Ratings`, and nothing derived."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Final

from textgauge.errors import InputError, counted, quoted
from textgauge.io.content import decode, read_content, shown
from textgauge.io.files import AnyPath, digest
from textgauge.io.json_records import json_values
from textgauge.study.files.plain_data import as_json, from_json
from textgauge.study.files.recognition import ARCHIVE_KEY
from textgauge.study.judgements import (
    COMPARATIVE,
    Conduct,
    Exclusion,
    Item,
    Judgement,
    Question,
    Ratings,
)

FORMAT: Final = 1


@dataclass(frozen=True, kw_only=True)
class _Document:
    conduct: Conduct = Conduct()
    questions: tuple[Question, ...]
    exclusions: tuple[Exclusion, ...] = ()
    items: tuple[Item, ...]
    judgements: tuple[Judgement, ...]
    history: tuple[Judgement, ...] = ()


def with_conduct(ratings: Ratings, facts: Mapping[str, str | None]) -> Ratings:
    """With the fields of `Conduct` that a user states, and an id that follows from the answers."""
    stated: dict[str, Any] = {name: fact for name, fact in facts.items() if fact}
    study_id = ratings.conduct.study_id or digest(ascii(ratings.judgements).encode())
    return replace(ratings, conduct=replace(ratings.conduct, study_id=study_id, **stated))


def archive_text(ratings: Ratings) -> str:
    """One entry to a line, so that the file can be edited and its changes compared."""
    document = _Document(
        conduct=ratings.conduct,
        questions=tuple(ratings.questions.values()),
        exclusions=ratings.exclusions,
        items=tuple(ratings.items.values()),
        judgements=ratings.judgements,
        history=ratings.history,
    )
    parts = [f'"{ARCHIVE_KEY}": {FORMAT}']
    for key, value in as_json(document).items():
        if isinstance(value, list):
            lines = ",\n  ".join(json.dumps(entry, ensure_ascii=False) for entry in value)
            parts.append(f'"{key}": [\n  {lines}\n ]')
        else:
            parts.append(f'"{key}": {json.dumps(value, ensure_ascii=False)}')
    return "{" + ",\n ".join(parts) + "\n}\n"


def read_archive(path: AnyPath) -> Ratings:
    name, warnings = shown(path), list[str]()
    (_, held), *more = json_values(decode(read_content(path), name, None, warnings), name)
    if more or not isinstance(held, dict):
        raise InputError(f"{name} holds more than one document. Give each as a file of its own.")
    if (format := held.pop(ARCHIVE_KEY, None)) != FORMAT:
        raise InputError(
            f"{name} is a ratings file of format {quoted(format)}, and this release reads format "
            f"{FORMAT}. Upgrade textgauge."
        )
    document = from_json(_Document, held, f"{name}: ratings")
    ratings = Ratings(
        name=name,
        questions={question.name: question for question in document.questions},
        items={item.id: item for item in document.items},
        judgements=document.judgements,
        history=document.history,
        exclusions=document.exclusions,
        conduct=document.conduct,
        warnings=tuple(warnings),
    )
    if (len(ratings.items), len(ratings.questions)) != (
        len(document.items),
        len(document.questions),
    ):
        raise InputError(f"{name} lists an item or a question twice. Keep one.")
    for k, judgement in enumerate(ratings.judgements):
        check_judgement(ratings, judgement, f"{name}: judgement {k + 1}")
    return ratings


def check_judgement(ratings: Ratings, judgement: Judgement, place: str) -> None:
    """Refuse one that does not fit its question or its item."""
    question, item = ratings.questions.get(judgement.question), ratings.items.get(judgement.item)
    if question is None:
        raise InputError(f"{place} answers {quoted(judgement.question)}, which is no question.")
    if judgement.kind != "ordinary":
        return
    size = len(judgement.systems)
    if item is None:
        fault = f"is about {quoted(judgement.item)}, which is no item"
    elif question.protocol in COMPARATIVE:
        fits = len(judgement.ranks) == size == len(set(judgement.systems)) > 1
        fault = "" if fits else "needs two or more different systems, and a rank for each"
    elif size != 1:
        fault = f"names {counted(size, 'system')}, where it needs one"
    elif question.protocol == "pyramid":
        sizes = {len(own) for own in (item.units, item.unit_weights) if own}
        fault = "" if sizes <= {len(judgement.present)} else "needs one label for each unit"
    else:
        fault = "has no value" if judgement.value is None and question.protocol != "mqm" else ""
    if fault:
        raise InputError(f"{place} {fault}. Mend it or take it out.")
