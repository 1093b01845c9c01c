"""Chooses each segment's sound text, and makes its damaged ones."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import Any, Final, Literal

from textgauge.corpus import COLUMNS, Corpus, References, Texts
from textgauge.errors import InputError, counted
from textgauge.text import damage
from textgauge.text.english import looks_english, reword
from textgauge.text.languages import target_language

KINDS: Final = ("negate", "name", "number", "drop", "repeat", "shuffle")

#: What the sound text is: another reference, held out; or the reference, slightly reworded.
Design = Literal["held-out", "rewording"]


@dataclass(frozen=True)
class Trials:
    """Each list has an entry for each segment of `corpus`; None where there is no such text."""

    design: Design
    #: With the references that everything is scored against.
    corpus: Corpus
    #: One of those references, and what the damage is done to.
    intact: list[str]
    sound: list[str | None]
    damaged: dict[str, list[str | None]]
    #: The intact text of another segment.
    unrelated: list[str]


def make_trials(corpora: Sequence[Corpus], seed: int, lang: str | None, notes: list[str]) -> Trials:
    corpus = _segments(corpora, notes)
    assert corpus.references is not None
    texts = corpus.references.texts
    english = looks_english(texts) if lang is None else target_language(lang) == "en"
    if not english:
        notes.append(
            "The references are not taken for English (--lang en overrides that), so nothing was "
            "negated or reworded. Names were found by their capitals, which may mark other words."
        )
    names = damage.Names(texts)

    groups = [list({_folded(t): t for t in group}.values()) for group in corpus.references]
    several = [i for i, group in enumerate(groups) if len(group) > 1]
    held_out = 2 * len(several) >= len(groups)
    if held_out and len(several) < len(groups):
        notes.append(
            f"The probe leaves out {counted(len(groups) - len(several), 'segment')} of "
            f"{len(groups)} for lack of a second, different reference to serve as the sound text."
        )
        corpus, groups = corpus.select(several), [groups[i] for i in several]

    random = Random(seed)
    intact: list[str] = []
    sound: list[str | None] = []
    damaged: dict[str, list[str | None]] = {kind: [] for kind in KINDS}
    for group in groups:
        context, known = "\n".join(group), set(map(_folded, group))
        spare = group.pop(random.randrange(len(group))) if held_out else None
        text = random.choice(group)
        intact.append(text)
        sound.append(spare or (reword(text, random) if english else None))
        results = (
            damage.negate(text) if english else None,
            names.swap(text, context, random),
            damage.swap_number(text, context, random, english=english),
            damage.drop_words(text, random),
            damage.repeat_words(text, random),
            damage.shuffle_words(text, random),
        )
        for kind, result in zip(KINDS, results, strict=True):
            # What equals one of the references is not damaged.
            damaged[kind].append(result if result and _folded(result) not in known else None)

    order = random.sample(range(len(groups)), len(groups))
    other = dict(zip(order, order[1:] + order[:1], strict=True))
    return Trials(
        "held-out" if held_out else "rewording",
        replace(corpus, references=References.of(groups)),
        intact,
        sound,
        damaged,
        [intact[other[i]] for i in range(len(groups))],
    )


def _folded(text: str) -> str:
    """Texts that differ only in case, spacing or a last full stop are not two paraphrases."""
    return "".join(text.casefold().split()).rstrip(".")


def _segments(corpora: Sequence[Corpus], notes: list[str]) -> Corpus:
    """Each segment once, however many systems or rows share it: trials must be independent."""
    present = [name for name in COLUMNS if all(getattr(c, name) is not None for c in corpora)]
    rows: dict[object, dict[str, Any]] = {}
    ids: set[object] = set()
    for corpus in corpora:
        if corpus.references is None:
            raise InputError(
                "The probe damages references, and there are none. Give -r FILE, or references= "
                "in Python."
            )
        for i, group in enumerate(corpus.references):
            row = {name: getattr(corpus, name)[i] for name in present}
            content = group, *(row[name] for name in present if name not in ("ids", "documents"))
            # Without ids, the same line of two systems need not be the same segment.
            label = row.get("ids", (i, group))
            row.setdefault("ids", str(i + 1))
            if label not in ids:
                ids.add(label)
                if any(map(str.strip, group)):
                    rows.setdefault(content, row | {"references": group})
    if not rows:
        raise InputError("There is nothing to probe: every reference is empty.")
    if len(rows) < len(ids):
        notes.append(
            f"The probe leaves out {counted(len(ids) - len(rows), 'segment')} of {len(ids)} for "
            "having no reference text, or for repeating another segment."
        )
    columns: dict[str, Any] = {n: tuple(row[n] for row in rows.values()) for n in {*present, "ids"}}
    references = References.of(row["references"] for row in rows.values())
    return Corpus(systems={"": Texts([""] * len(rows))}, references=references, **columns)
