"""Ready wording: the questions, and the instructions for each protocol."""

from typing import Any, Final, NamedTuple

from textgauge.errors import InputError, nearest, quoted
from textgauge.study.design.model import LABELLED, Damage
from textgauge.study.judgements import COMPARATIVE


class Criterion(NamedTuple):
    question: str
    #: The same, about several texts.
    comparison: str
    labels: tuple[str, ...]
    #: What surely makes a text worse in this respect.
    damage: tuple[Damage, ...]
    #: Whether it can only be judged against the input.
    needs_input: bool = False


_SCRAMBLE: Final[tuple[Damage, ...]] = ("shuffle",)

CRITERIA: Final = {
    "quality": Criterion(
        "How good is the text overall, in what it says and in how it says it?",
        "Overall quality: what the text says, and how it says it.",
        ("Very poor", "Poor", "Fair", "Good", "Excellent"),
        ("drop", "repeat"),
        needs_input=True,
    ),
    "fluency": Criterion(
        "How smoothly and naturally does the text read? Ignore whether it is true.",
        "Fluency: the text reads smoothly and naturally, whether or not it is true.",
        ("Unreadable", "Hard to read", "Awkward", "Mostly smooth", "Flawless"),
        _SCRAMBLE,
    ),
    "coherence": Criterion(
        "How well does each part follow from what came before it?",
        "Coherence: each part follows from what came before it.",
        ("Incoherent", "Mostly disjointed", "Partly connected", "Mostly coherent", "Coherent"),
        _SCRAMBLE,
    ),
    "factuality": Criterion(
        "How much of what the text states is supported by the material shown with it?",
        "Factuality: what the text states is supported by the material shown with it.",
        ("None of it", "Little of it", "About half", "Most of it", "All of it"),
        ("unrelated",),
        needs_input=True,
    ),
    "common_sense": Criterion(
        "How well does the text agree with everyday knowledge of how the world works?",
        "Common sense: the text agrees with everyday knowledge of how the world works.",
        ("Absurd", "Implausible", "Doubtful", "Plausible", "Entirely sensible"),
        _SCRAMBLE,
    ),
    "style": Criterion(
        "How well do the tone and the choice of words suit the text's purpose?",
        "Style: the tone and the choice of words suit the text's purpose.",
        ("Not at all", "Poorly", "Somewhat", "Well", "Perfectly"),
        ("shuffle", "repeat"),
        needs_input=True,
    ),
    "grammaticality": Criterion(
        "How correct is the grammar? Ignore what the text means.",
        "Grammaticality: the grammar is correct, whatever the text means.",
        ("Errors throughout", "Many errors", "Some errors", "A slight error", "No errors"),
        _SCRAMBLE,
    ),
    "typicality": Criterion(
        "How typical is this text of what a person would write here?",
        "Typicality: the text is what a person would typically write here.",
        ("Invalid", "Rare", "Specific", "Average", "Typical", "Very typical"),
        _SCRAMBLE,
        needs_input=True,
    ),
    "redundancy": Criterion(
        "How free is the text of needless repetition?",
        "Repetition: the less that a text repeats itself needlessly, the better it is.",
        ("Repeats throughout", "Repeats often", "Repeats at times", "Hardly repeats", "No repeats"),
        ("repeat",),
    ),
}

_CATEGORIES: Final = [
    "Accuracy/Mistranslation",
    "Accuracy/Omission",
    "Accuracy/Addition",
    "Accuracy/Untranslated text",
    "Fluency/Grammar",
    "Fluency/Spelling",
    "Fluency/Punctuation",
    "Fluency/Register",
    "Fluency/Inconsistency",
    "Terminology",
    "Style/Awkward",
    "Locale convention",
    "Non-translation",
    "Other",
]

#: The protocols that bring their own question.
FIXED: Final[dict[str, dict[str, Any]]] = {
    "mqm": {
        "text": "Mark each error in the text, and say what kind it is.",
        "severities": ["minor", "major"],
        "categories": _CATEGORIES,
    },
    "esa": {
        "text": "Mark each error in the text, and then score the text as a whole.",
        "labels": ["No meaning kept", "Some meaning kept", "Most meaning kept", "Perfect"],
        "severities": ["minor", "major"],
    },
    "pyramid": {"text": "Can each statement be inferred from the text?"},
}

_SEVERITY: Final = (
    "A major error changes the meaning, or would confuse or mislead a reader. A minor error would "
    "be noticed, but leaves the meaning clear. Mark only the words that are wrong. If something "
    "has been left out, mark [missing] at the end of the text."
)
_TASKS: Final = {
    "likert": "You will read one text at a time, and answer on a scale.",
    "direct": "You will read one text at a time, and score it from 0 to 100. Use the whole scale.",
    "pairwise": "You will read two texts at a time, and say which is better. Their order is "
    "random.",
    "best_worst": "You will read a few texts at a time, and pick the best and the worst. Their "
    "order is random.",
    "ranking": "You will read a few texts at a time, and rank them, with 1 for the best. Their "
    "order is random.",
    "mqm": f"You will read one text at a time, and mark its errors.\n\n{_SEVERITY}",
    "esa": "You will read one text at a time, mark its errors, and score it from 0 to 100."
    f"\n\n{_SEVERITY}",
    "pyramid": "You will read one text at a time, with a list of statements. Answer Yes if the "
    "text says or clearly implies a statement, in any words. Do not use what you know from "
    "elsewhere.",
    "typicality": "You will read one text at a time, and say how typical it is: imagine that many "
    "people had each written a text here, and ask how often one like this would come up.\n\n"
    "Very typical: you would expect it all the time. Typical: often. Average: neither expected nor "
    "surprising. Specific: right, but only in a particular situation. Rare: possible, but "
    "surprising. Invalid: ungrammatical, or not a fitting text at all.",
}
_CLOSING: Final = (
    "Judge each page by itself, and work alone, without tools that write or translate. Some texts "
    "may look alike, and a few pages check that you are reading."
)


def instructions_for(protocol: str) -> str:
    return f"{_TASKS[protocol]}\n\n{_CLOSING}\n"


def attention_text_for(protocol: str) -> str:
    request = "give {answer} as your answer to every question on this page"
    if protocol in COMPARATIVE:
        request = "put this text first, as the best, in every question on this page"
    elif protocol == "pyramid":
        request = "answer Yes to every statement on this page"
    elif protocol in FIXED:
        request = "mark any word of this sentence as a {answer} error"
    return f"To show that you are reading, please {request}."


def criterion_named(name: str) -> Criterion:
    if name not in CRITERIA:
        raise InputError(
            f"There is no ready question called {quoted(name)}.{nearest(name, CRITERIA)} There are "
            f"{', '.join(CRITERIA)}. For your own, give NAME=WORDING."
        )
    return CRITERIA[name]


def question_for(protocol: str, name: str, wording: str) -> dict[str, Any]:
    """A question of the study file: the ready one called `name`, or else in the words given."""
    if protocol in (*FIXED, "typicality") and not wording and name != protocol:
        raise InputError(
            f"The protocol {protocol} has its own question, so raters would not be asked about "
            f"{quoted(name)}. Leave out -q, or give NAME=WORDING."
        )
    if protocol in FIXED:
        return {"name": name, **FIXED[protocol], **({"text": wording} if wording else {})}
    ready = CRITERIA.get(name, CRITERIA["quality"]) if wording else criterion_named(name)
    if protocol in COMPARATIVE:
        return {"name": name, "text": wording or ready.comparison}
    labels = CRITERIA["typicality"].labels if protocol == "typicality" else ready.labels
    if protocol not in LABELLED:
        labels = (labels[0], labels[-1])
    return {"name": name, "text": wording or ready.question, "labels": list(labels)}
