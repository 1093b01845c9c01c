"""The settings by which published scores of each metric commonly differ."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, product
from typing import Any, Final

from textgauge.corpus import Corpus
from textgauge.errors import InputError
from textgauge.metrics import registry
from textgauge.metrics.base import Metric
from textgauge.metrics.options import options_of, spell
from textgauge.metrics.specs import format_spec
from textgauge.metrics.words import telling_texts

#: The most settings that one variant changes. More would match little but by chance.
MOST_CHANGES: Final = 4

Settings = Mapping[str, Any]
#: Alternatives that exclude each other.
Axis = list[Settings]

_SIBLINGS: Final = (("chrf", "chrf++"), ("rougeL", "rougeLsum"), ("meteor", "meteor15"))
_SCRIPTS: Final = {
    "zh": "[\u4e00-\u9fff]",
    "ja-mecab": "[\u3041-\u30fa]",
    "ko-mecab": "[\uac00-\ud7a3]",
}


def _axis(option: str, *values: object, **reset: None) -> Axis:
    return [{option: value, **reset} for value in values]


def _flags(*options: str) -> list[Axis]:
    return [_axis(option, False, True) for option in options]


@dataclass(frozen=True)
class Variant:
    metric: Metric
    #: The shortest spec that gives the metric.
    spec: str
    #: How it differs from the metric that was asked for.
    changes: tuple[str, ...]


def variants_of(asked: Metric, corpus: Corpus, skipped: dict[str, str]) -> list[Variant]:
    """The metric as it was asked for, then its variants; nothing if it has no common ones."""
    name = re.sub(r"^bleu\d$", "bleu", asked.name)
    if not _axes(name, corpus) or not isinstance(asked, registry.metric_class(name)[1]):
        return []
    own = _departures(asked, name)
    found = [Variant(asked, _spec(name, own), ())]
    for other in next((pair for pair in _SIBLINGS if name in pair), (name,)):
        kept = own if other == name else _shared(own, name, other)
        renamed = () if other == name else (other,)
        for chosen in _choices(registry.metric(other, **kept), corpus, MOST_CHANGES - len(renamed)):
            if not (chosen or renamed):
                continue
            changes = (*renamed, *(_label(settings) for settings in chosen))
            options = {**kept, **{k: v for settings in chosen for k, v in settings.items()}}
            options = {key: value for key, value in options.items() if value is not None}
            spec = _spec(other, options)
            try:
                found.append(Variant(registry.metric(other, **options), spec, changes))
            except InputError as error:
                skipped.setdefault(str(error), spec)
    return found


def _axes(name: str, corpus: Corpus) -> list[Axis]:
    sample = " ".join(t[:200] for texts in telling_texts(corpus) for t in texts[:200])
    unspaced = [tool for tool, letter in _SCRIPTS.items() if len(re.findall(letter, sample)) > 20]

    def words(*others: str) -> list[Axis]:
        tools = dict.fromkeys(
            ("13a", "none", "ptb", *others, *unspaced, *["char"] * bool(unspaced))
        )
        return [_axis("tokenize", *tools, spm_model=None), *_flags("lowercase")]

    measure = _axis("measure", "f", "recall", "precision")
    if re.fullmatch(r"rouge(\d|L|Lsum|SU?)", name):
        sentences = ["auto"] * (name == "rougeLsum") + ["tags"] * bool(re.search("<[tnq]>", sample))
        return [
            *words("unicode", "ascii"),
            *_flags("stem"),
            measure,
            _axis("references", "best", "pooled", "separate"),
            _axis("beta", 1, 1.2) if name == "rougeL" else [],
            _axis("sentences", "newline", *sentences),
            _axis("skip", 4, "none") if name.startswith("rougeS") else [],
        ]
    match name:
        case "bleu":
            return [
                *words("intl", "char"),
                _axis("order", 4, 1, 2, 3, weights=None),
                _axis("smooth", "exp", "none", "floor", "add-k", "coco", smooth_value=None),
                *_flags("effective_order"),
            ]
        case "chrf" | "chrf++":
            return [
                *_flags("lowercase", "whitespace", "eps_smoothing"),
                _axis("beta", 2, 1, 3),
                _axis("word_order", 0, 1) if name == "chrf" else [],
            ]
        case "ter":
            asian = ["asian_support"] * bool(unspaced)
            return _flags("case_sensitive", "normalized", "no_punct", *asian)
        case "wer":
            return words("unicode", "char")
        case "meteor":
            return words("intl")
        case "meteor15":
            return [_axis("tokenize", None, "ptb", "13a")]
        case "cider":
            return [*words(), _axis("variant", "d", "plain")]
        case "nist":
            return [*words("intl"), _axis("order", 5, 4)]
        case "parent":
            tools = _axis("tokenize", "parent", "13a", "none", spm_model=None)
            return [tools, *_flags("lowercase"), _axis("lambda", 0.5, "heuristic", 0.8), measure]
        case "sari":
            return [*words("intl"), *_flags("f1_for_deletion", "paper_version", "legacy")]
    return []


def _choices(start: Metric, corpus: Corpus, most: int) -> Iterator[Sequence[Settings]]:
    """Every way to change up to `most` settings, the fewest first."""
    values = _values(start)
    axes = [
        [each for each in axis if _label(each) != _label({key: values[key] for key in each})]
        for axis in _axes(start.name, corpus)
    ]
    for count in range(most + 1):
        for some in combinations(axes, count):
            yield from product(*some)


def _values(metric: Metric) -> dict[str, Any]:
    options = options_of(type(metric))
    return {name: getattr(metric, o.attribute) for name, o in options.items() if name != "revision"}


def _departures(metric: Metric, name: str) -> dict[str, Any]:
    usual = _values(registry.metric(name))
    changed = {key: value for key, value in _values(metric).items() if value != usual[key]}
    return {key: "none" if value is None else value for key, value in changed.items()}


def _shared(own: Settings, name: str, other: str) -> dict[str, Any]:
    """The options that mean the same to a sibling. The two METEORs have little in common."""
    if "meteor" in (name, other):
        return {key: value for key, value in own.items() if key == "normalize"}
    return {key: value for key, value in own.items() if key != "word_order"}


def _label(settings: Settings) -> str:
    option, value = next(iter(settings.items()))
    return f"{option}={spell(value)}"


def _spec(name: str, options: Settings) -> str:
    return format_spec(name, ((k, spell(v)) for k, v in options.items())).removesuffix(":")
