"""Signs that a file of ratings was not read as its author meant it."""

import unicodedata
from collections.abc import Sequence

from textgauge.errors import listed, quoted
from textgauge.io.rating_fields import OF_RATER, identifies, note_mixed_rows
from textgauge.io.rows import plain
from textgauge.study.files.columns import LENGTH, LOGPROB
from textgauge.study.files.rows import Rows


def note_unread(rows: Rows, names: Sequence[str]) -> None:
    """Warn of the columns of a table that might have been ratings, or have told ratings apart."""
    columns, records = rows.columns, rows.records
    guessed = records.tabular and not names
    free = [f for f in records.fields if f not in columns.used and not identifies(f)]
    if records.among(LOGPROB):  # for HUSE
        free = [field for field in free if plain(field) not in (*LOGPROB, *LENGTH)]
    numeric = [field for field in free if columns.holds_ratings(field)]
    if numeric and guessed:
        rows.warn(
            f"{records.name}: {listed([quoted(f) for f in numeric])} held numbers, but did not "
            "look like ratings. --rating names the fields that are."
        )
    if any(question.protocol != "number" for question in rows.questions.values()):
        return
    who = columns.combined("system", "rater", "question", "kind")
    others = [f for f in free if f not in numeric and not OF_RATER.search(plain(f))]
    before = len(records.warnings)
    note_mixed_rows(records, others, list(zip(rows.items, who, strict=True)))
    worded = [quoted(field) for field in others if _seems_worded(rows, field)]
    if worded and guessed and len(records.warnings) == before:
        rows.warn(
            f"{records.name}: {listed(worded)} held words, and did not count. If those are "
            "ratings, list them from worst to best with --labels."
        )


def _seems_worded(rows: Rows, field: str) -> bool:
    """A few short words, which do not follow from the item, the system or the rater."""
    words = rows.columns.labels(field)
    kinds = set(words) - {""}
    if not 1 < len(kinds) <= min(11, len(words) / 3) or max(map(len, kinds)) > 40:
        return False
    keys = rows.items, rows.columns.in_role("system"), rows.columns.in_role("rater")
    return all(len(set(zip(own, words, strict=True))) > len(set(own)) for own in keys)


def note_namesakes(rows: Rows) -> None:
    """Names that were typed by hand may differ by a slip."""
    kinds = {
        "systems": (system for j in rows.judgements for system in j.systems),
        "raters": (j.rater for j in rows.judgements if j.rater),
        "ratings": iter(rows.questions),
    }
    for kind, names in kinds.items():
        alike: dict[str, list[str]] = {}
        for name in dict.fromkeys(names):
            key = unicodedata.normalize("NFKC", name).casefold().strip(". ")
            alike.setdefault(key, []).append(quoted(name))
        if twins := [" and ".join(own) for own in alike.values() if len(own) > 1]:
            rows.warn(
                f"{rows.records.name}: {listed(twins, 3)} were taken to be different {kind}. If "
                "they are one, spell them alike."
            )
