"""Attention checks, degraded controls and repeats: when they come, and what passes them."""

from collections.abc import Sequence
from random import Random
from typing import Any, Final, NamedTuple

from textgauge.study.design.answers import Reply
from textgauge.study.design.model import LABELLED, MARKED, Item, Study
from textgauge.text import damage

#: How far a slider may be from the number that an attention check names.
_SLACK: Final = 5
#: No check comes before so many ordinary items: it may need an earlier one that is not too fresh.
WARM_UP: Final = 3
_SPOILERS: Final = {
    "drop": damage.drop_words,
    "shuffle": damage.shuffle_words,
    "repeat": damage.repeat_words,
}


class Page(NamedTuple):
    """What is put before a rater, in the order shown."""

    systems: list[str]
    texts: list[str]
    #: What a check's answer is held against; None if it has no right answer of its own.
    expected: dict[str, Any] | None = None


def checks_due(study: Study, secret: str, done: int) -> dict[str, int]:
    """How many checks of each kind are due to a rater who has done so many ordinary items.

    With a share of 1 in 20, one falls at a random place in each 20, so that counting does not
    find it. The places follow from the rater's secret, so that progress can allow for them.
    """
    shares = study.checks.attention, study.checks.degraded, study.checks.repeats
    due = {}
    for kind, share in zip(("attention", "degraded", "repeat"), shares, strict=True):
        whole, part = divmod(done * share if done >= WARM_UP else 0, 1)
        due[kind] = int(whole) + (part > 0 and Random(f"{secret}/{kind}/{whole}").random() < part)
    return due


def plain_page(item: Item, systems: Sequence[str], random: Random) -> Page:
    order = random.sample(systems, len(systems))
    return Page(order, [item.outputs[system] for system in order])


def attention_page(study: Study, page: Page, random: Random) -> Page:
    """One text gives way to a request for a certain answer."""
    place = random.randrange(len(page.texts))
    answer: int | str = ""
    if study.protocol in LABELLED:
        answer = random.randint(1, min(len(question.labels) for question in study.questions))
    elif study.protocol == "direct":
        answer = random.choice((20, 30, 40, 60, 70, 80))
    elif study.protocol in MARKED:
        answer = study.questions[0].severities[-1]
    texts = list(page.texts)
    texts[place] = study.checks.attention_text.replace("{answer}", str(answer))
    return Page(page.systems, texts, {"best": place} if study.compares else {"answer": answer})


def degraded_page(study: Study, item: Item, page: Page, random: Random) -> Page | None:
    """A damaged copy: alone, or beside its original. None if the text cannot be damaged."""
    whole, *others = random.sample(range(len(page.texts)), len(page.texts))
    spoilt = _spoil(study, item, page.texts[whole], random)
    if spoilt is None:
        return None
    if not others:
        return Page(page.systems, [spoilt])
    systems, texts = list(page.systems), list(page.texts)
    systems[others[0]], texts[others[0]] = systems[whole], spoilt
    return Page(systems, texts, {"whole": whole, "damaged": others[0]})


def _spoil(study: Study, item: Item, original: str, random: Random) -> str | None:
    text = original
    for kind in study.checks.damage:
        if kind != "unrelated":
            text = _SPOILERS[kind](text, random) or text
        elif (other := random.choice(study.items)).id != item.id:
            text = random.choice(list(other.outputs.values()))
        else:
            return None
    return None if text in item.outputs.values() else text


def passes(study: Study, expected: dict[str, Any] | None, reply: Reply) -> bool | None:
    """Whether a reply is right. None if the check cannot tell by itself."""
    if expected is None:
        return None
    if study.compares:
        ranks = reply["ranks"]
        if "best" in expected:
            return bool(ranks[expected["best"]] == 1 and ranks.count(1) == 1)
        whole, damaged = ranks[expected["whole"]], ranks[expected["damaged"]]
        # Best-worst says nothing of the order of the texts in between.
        return None if study.protocol == "best_worst" and whole == damaged else whole < damaged
    if study.protocol == "pyramid":
        return all(reply["present"])
    if study.protocol in MARKED:
        return any(span["severity"] == expected["answer"] for span in reply["spans"])
    slack = _SLACK if study.protocol == "direct" else 0
    return bool(abs(reply["value"] - expected["answer"]) <= slack)
