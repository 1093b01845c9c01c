"""Draws a study's items from corpora."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from random import Random
from typing import Any, Final

from textgauge.corpus import Corpus
from textgauge.errors import InputError, counted, listed, nearest, quoted
from textgauge.text.encodable import encodable

#: The name under which the first reference is rated among the systems.
HUMAN: Final = "human"

#: An item as the study file has it.
Fields = dict[str, Any]

_INPUTS: Final = {"source": "sources", "table": "tables", "context": "contexts", "units": "units"}
_OTHERS: Final = {"unit_weights": "unit_weights", "document": "documents"}


def gather_items(corpora: Sequence[Corpus], systems: Sequence[str], human: bool) -> list[Fields]:
    """Every segment, with the outputs of `systems` (or of all) that share its id."""
    known = [name for corpus in corpora for name in corpus.systems]
    for name in systems:
        if name not in known:
            raise InputError(
                f"There is no system called {quoted(name)}.{nearest(name, known)} "
                f"The systems are {listed(known, 30)}."
            )
    items: dict[str, Fields] = {}
    for corpus in corpora:
        chosen = [name for name in corpus.systems if name in (systems or known)]
        for segment in range(len(corpus) if chosen else 0):
            own = _item(corpus, segment)
            item = items.setdefault(own["id"], own | {"line": len(items) + 1, "outputs": {}})
            if "references" in own:
                item.setdefault("references", own["references"])
            for part in _INPUTS:
                if part in own and item.setdefault(part, own[part]) != own[part]:
                    raise InputError(
                        f"{chosen[0]} has another {part} for the segment {quoted(own['id'])} than "
                        "other systems have. Give different inputs different ids."
                    )
            item["outputs"] |= {name: corpus.systems[name][segment] for name in chosen}
    if human:
        _add_references(list(items.values()))
    return list(items.values())


def unlike_references(corpora: Sequence[Corpus], systems: Sequence[str]) -> list[str]:
    """A warning, if systems disagree on the first reference, which is the one that raters meet."""
    firsts: dict[str, set[str]] = defaultdict(set)
    for corpus in corpora:
        if not systems or not set(systems).isdisjoint(corpus.systems):
            for item in (_item(corpus, segment) for segment in range(len(corpus))):
                firsts[item["id"]].update(item.get("references", ())[:1])
    if unlike := sum(len(texts) > 1 for texts in firsts.values()):
        return [
            f"The systems have different references for {counted(unlike, 'segment')}. The study "
            "takes those of the first system."
        ]
    return []


def _item(corpus: Corpus, segment: int) -> Fields:
    item: Fields = {"id": corpus.ids[segment] if corpus.ids else str(segment + 1)}
    for part, column in (_INPUTS | _OTHERS | {"references": "references"}).items():
        if (values := getattr(corpus, column)) and values[segment]:
            item[part] = values[segment]
    return item


def _add_references(items: Sequence[Fields]) -> None:
    if any(HUMAN in item["outputs"] for item in items):
        return
    if not any("references" in item for item in items):
        raise InputError(
            f"There are no references to rate as the system {HUMAN!r}. Give them with -r, or do "
            "without them: --no-human."
        )
    for item in items:
        if "references" in item:
            # No longer a reference, so that no metric later scores it against itself.
            item["outputs"][HUMAN], *item["references"] = item["references"]


def draw(items: Sequence[Fields], size: int, seed: int, warnings: list[str]) -> list[Fields]:
    """A simple random sample, in the corpus's order. A larger one holds every smaller one."""
    order = list(range(len(items)))
    Random(seed).shuffle(order)
    drawn = [items[i] for i in sorted(order[:size])]
    counts = Counter(name for item in drawn for name in item["outputs"])
    if partial := [name for name, count in counts.items() if count < len(drawn)]:
        warnings.append(
            f"Some of the sampled items have no output from {listed(partial)}, so the systems are "
            "not all rated on the same items."
        )
    if empty := sum(not text.strip() for item in drawn for text in item["outputs"].values()):
        warnings.append(f"The sample holds {counted(empty, 'empty output')}, to be rated as such.")
    return [_plain(item, warnings) for item in drawn]


def _plain(value: Any, warnings: list[str]) -> Any:
    """Lists for tuples, and only characters that a file can hold."""
    if isinstance(value, str) and (text := encodable(value)) != value:
        warnings.append("Lone surrogates, which are not characters, were replaced by U+FFFD.")
        return text
    if isinstance(value, dict):
        return {_plain(key, warnings): _plain(item, warnings) for key, item in value.items()}
    return [_plain(item, warnings) for item in value] if isinstance(value, list | tuple) else value
