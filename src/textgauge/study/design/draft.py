"""The first version of a study: a sample, ready wording and fitting settings."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import ceil, comb
from typing import Any, Final, get_args

from textgauge.corpus import Corpus
from textgauge.errors import InputError, counted, listed, quoted
from textgauge.study.design import wording
from textgauge.study.design.file import parse_study
from textgauge.study.design.model import FORMAT, SMALLEST_SET, Damage, Study
from textgauge.study.design.sampling import Fields, draw, gather_items, unlike_references
from textgauge.text.languages import target_language

_SET_SIZES: Final = {"pairwise": 2, "best_worst": 4, "ranking": 5}
_CHECK_SHARE: Final = 0.05
_PER_WORKER: Final = 40


@dataclass(frozen=True, kw_only=True)
class Wishes:
    """What the owner asked for. None leaves a choice to the protocol."""

    protocol: str
    #: Wording by name; empty for the ready wording.
    questions: Mapping[str, str]
    items: int
    systems: Sequence[str]
    human: bool | None
    show: Sequence[str] | None
    raters_per_item: int
    links: int | None
    per_rater: int | None
    crowd: bool
    completion_code: str
    checks: bool
    title: str
    language: str | None
    seed: int

    @property
    def shared_link(self) -> bool:
        return self.crowd or bool(self.completion_code)


def draft_study(corpora: Sequence[Corpus], wishes: Wishes, warnings: list[str]) -> Study:
    protocol = wishes.protocol
    human = protocol == "typicality" if wishes.human is None else wishes.human
    pool = _usable(gather_items(corpora, wishes.systems, human), protocol, warnings)
    items = draw(pool, wishes.items, wishes.seed, warnings)
    usual = protocol if protocol in (*wording.FIXED, "typicality") else "quality"
    asked = wishes.questions or {usual: ""}
    criteria = [wording.CRITERIA.get(name, wording.CRITERIA["quality"]) for name in asked]
    show = _shown(items, criteria, wishes, human) if wishes.show is None else list(wishes.show)
    warnings += _about_shown(items, asked, show, human)
    if own := [quoted(name) for name in asked if name not in (*wording.CRITERIA, usual)]:
        warnings.append(
            f"For {listed(own)}, a high answer is taken to be good, and a damaged text to be "
            "worse. If not, edit the question and `degraded` in the study file."
        )
    if "references" in show or human:
        warnings += unlike_references(corpora, wishes.systems)
    damage = {"unrelated"} if protocol == "pyramid" else {d for c in criteria for d in c.damage}
    fields = {
        "format": FORMAT,
        "title": wishes.title,
        "protocol": protocol,
        "language": target_language(wishes.language) if wishes.language else "",
        "seed": wishes.seed,
        "show": show,
        "instructions": wording.instructions_for(protocol),
        "questions": [wording.question_for(protocol, name, text) for name, text in asked.items()],
        "comparison": _comparison(items, protocol),
        "assignment": _assignment(wishes),
        "checks": {
            **dict.fromkeys(("attention", "degraded", "repeats"), _CHECK_SHARE * wishes.checks),
            "attention_text": wording.attention_text_for(protocol),
            "damage": [kind for kind in get_args(Damage) if kind in damage],
        },
        "crowd": {"shared_link": wishes.shared_link, "completion_code": wishes.completion_code},
        "methods": {"sampled_from": len(pool)},
        "items": items,
    }
    return parse_study(fields, "The study cannot be made")


def _usable(items: list[Fields], protocol: str, warnings: list[str]) -> list[Fields]:
    if protocol == "pyramid":
        kept = [item for item in items if "units" in item]
        need, remedy = "content units", "Give records with `units`, or name it: --field units=NAME."
    else:
        least = SMALLEST_SET.get(protocol, 1)
        kept = [item for item in items if len(item["outputs"]) >= least]
        need, remedy = f"the outputs of {least} systems", "Give more, or another --protocol."
    if not kept:
        raise InputError(f"A {protocol} study needs {need} for a segment, and none has. {remedy}")
    if left := len(items) - len(kept):
        warnings.append(f"{counted(left, 'segment')} without {need} could not be sampled.")
    return kept


def _shown(
    items: Sequence[Fields], criteria: Sequence[wording.Criterion], wishes: Wishes, human: bool
) -> list[str]:
    """The input, where a question needs it; a reference only in place of one."""
    if wishes.protocol == "pyramid":
        return []
    held = [part for part in ("source", "table", "context") if any(part in item for item in items)]
    if "source" in held and all(map(_source_is_table, items)):
        held.remove("source")
    if not any(criterion.needs_input for criterion in criteria):
        return [part for part in held if part == "context"]
    if held or human or wishes.protocol == "typicality":
        return held
    return ["references"] if any("references" in item for item in items) else []


def _about_shown(
    items: Sequence[Fields], asked: Collection[str], show: Sequence[str], human: bool
) -> Iterator[str]:
    if "factuality" in asked and not show:
        yield (
            "Raters are asked about factuality, but see nothing to check the text against. "
            "Give --source or --tables."
        )
    if "references" in show and human:
        yield "Raters see a reference, which may flatter the hidden human reference."
    elif "references" in show:
        yield from _copies_of_references(items)


def _copies_of_references(items: Sequence[Fields]) -> list[str]:
    """Such as a human translation that is both a system and the reference of the others."""
    copies = Counter(
        name
        for item in items
        for name, text in item["outputs"].items()
        if text in item.get("references", ())[:1]
    )
    return [
        f"Most outputs of {name} are the very reference that raters see, which gives it away."
        for name, count in copies.items()
        if count > len(items) / 2
    ]


def _source_is_table(item: Fields) -> bool:
    """As with a meaning representation, which reads better as the table that it was parsed into."""
    cells = "".join(cell for record in item.get("table", ()) for cell in record)
    return [*filter(str.isalnum, item.get("source", ""))] == [*filter(str.isalnum, cells)]


def _assignment(wishes: Wishes) -> dict[str, int]:
    links, per_rater = (0, _PER_WORKER) if wishes.shared_link else (wishes.raters_per_item, 0)
    links = links if wishes.links is None else wishes.links
    if 0 < links < wishes.raters_per_item and not wishes.shared_link:
        raise InputError("--raters is less than --raters-per-item, so no item could be finished.")
    return {
        "raters_per_item": wishes.raters_per_item,
        "links": links,
        "per_rater": per_rater if wishes.per_rater is None else wishes.per_rater,
    }


def _comparison(items: Sequence[Fields], protocol: str) -> dict[str, Any]:
    """Every set where there are few; else enough to show each output about twice."""
    if protocol not in _SET_SIZES:
        return {}
    systems = max(len(item["outputs"]) for item in items)
    size = min(_SET_SIZES[protocol], systems)
    sets = comb(systems, size)
    if protocol != "pairwise" or systems > 4:
        sets = min(sets, ceil(2 * systems / size))
    return {"size": size, "sets_per_item": sets}
