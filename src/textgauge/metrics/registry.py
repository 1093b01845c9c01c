"""Finds a metric by name, importing its module only then."""

import importlib
from collections.abc import Iterable
from functools import cache
from typing import Any, Final

from textgauge.errors import InputError, nearest, quoted
from textgauge.metrics.base import Metric
from textgauge.metrics.options import attributes
from textgauge.metrics.specs import parse_spec, split_specs
from textgauge.text.languages import target_language

ENTRY_POINT_GROUP: Final = "textgauge.metrics"
DEFAULT_METRICS: Final = ("bleu", "chrf", "rougeL")

# Name to "module:Class", under textgauge.metrics.
_BUILT_IN: Final = {
    "bleu": "overlap.bleu:Bleu",
    **{f"bleu{order}": "overlap.bleu:Bleu" for order in range(1, 5)},
    "chrf": "overlap.chrf:Chrf",
    "chrf++": "overlap.chrf:Chrf",
    "ter": "overlap.ter:Ter",
    "wer": "overlap.wer:Wer",
    **{f"rouge{order}": "overlap.rouge:RougeN" for order in range(1, 10)},
    "rougeL": "overlap.rouge:RougeL",
    "rougeLsum": "overlap.rouge:RougeLsum",
    "rougeS": "overlap.rouge:RougeS",
    "rougeSU": "overlap.rouge:RougeSU",
    "cider": "overlap.cider:Cider",
    "nist": "overlap.nist:Nist",
    "parent": "overlap.parent:Parent",
    "meteor": "overlap.meteor:Meteor",
    "sari": "overlap.sari:Sari",
    "distinct": "diversity.distinct:Distinct",
    "self_bleu": "diversity.self_bleu:SelfBleu",
    "repetition": "diversity.repetition:Repetition",
    "meteor15": "overlap.meteor15.metric:Meteor15",
    "spice": "semantic.spice:Spice",
    "spider": "semantic.spider:Spider",
    "meant": "semantic.meant:Meant",
    "embedding_average": "embedding.cosines:EmbeddingAverage",
    "vector_extrema": "embedding.cosines:VectorExtrema",
    "greedy_matching": "embedding.cosines:GreedyMatching",
    "wmd": "embedding.movers:Wmd",
    "sms": "embedding.movers:Sms",
    "yisi": "embedding.yisi:Yisi",
    "faithfulness": "grounded.faithfulness:Faithfulness",
    "slot_error": "grounded.slot_error:SlotError",
    "bertscore": "embedding.bertscore:BertScore",
    "moverscore": "embedding.moverscore:MoverScore",
    "adem": "learned.adem:Adem",
    "blend": "learned.blend:Blend",
    "attribute": "attribute:Attribute",
    "pyramid": "pyramid.metric:Pyramid",
    "perplexity": "perplexity:Perplexity",
    "bleurt": "learned.bleurt:Bleurt",
    "reval": "learned.reval:Reval",
}
_SPELLINGS: Final = {name.lower(): name for name in _BUILT_IN}
# What papers call some variants.
_VARIANTS: Final = {
    **{name: f"sms:variant={name}" for name in ("wms", "s+wms")},
    **{f"yisi{number}": f"yisi:variant={number}" for number in range(3)},
    **{f"moverscore{version}": f"moverscore:variant={version}" for version in ("v1", "v2")},
}


@cache
def _plugins() -> dict[str, Any]:
    """Entry points of other packages. A built-in name cannot be taken over."""
    from importlib.metadata import entry_points

    points = entry_points(group=ENTRY_POINT_GROUP)
    return {point.name.lower(): point for point in points if point.name.lower() not in _SPELLINGS}


def names() -> list[str]:
    return [*_BUILT_IN, *(point.name for point in _plugins().values())]


def metric_class(name: str) -> tuple[str, type[Metric]]:
    """A metric's name as it is properly spelled, and its class."""
    if proper := _SPELLINGS.get(name.lower()):
        module, _, attribute = _BUILT_IN[proper].partition(":")
        return proper, getattr(importlib.import_module(f"textgauge.metrics.{module}"), attribute)
    point = _plugins().get(name.lower())
    if point is None:
        raise InputError(
            f"There is no metric called {quoted(name)}.{_hint(name)} "
            "`textgauge metrics` lists them all."
        )
    try:
        cls = point.load()
        if not issubclass(cls, Metric):
            raise TypeError("it is not a subclass of textgauge.Metric")
    except Exception as error:
        raise InputError(
            f"The metric {point.name} comes from {point.value}, which failed to load: {error}. "
            "Mend or remove the package that provides it."
        ) from error
    return point.name, cls


def _hint(name: str) -> str:
    if name.lower() == "rouge":
        return " ROUGE is a family: papers mostly report rouge1, rouge2, and rougeL or rougeLsum."
    if spec := _VARIANTS.get(name.lower().replace("-", "").replace("_", "")):
        return f" Write it as {spec}."
    return nearest(name, names()) or " An option needs a value, as in bleu:lowercase=true."


def metric(spec: str, /, *, lang: str | None = None, **options: object) -> Metric:
    """Build a metric from a name, a spec or a signature. Keyword options override the spec's.

    >>> metric("chrf++", beta=1).signature
    'chrf++:char_order=6,word_order=2,beta=1,lowercase=false,whitespace=false,eps_smoothing=false,v=1'
    """
    if not isinstance(spec, str):
        raise InputError(f"A metric is named by a string such as 'bleu', not by {quoted(spec)}.")
    asked, written = parse_spec(spec)
    name, cls = metric_class(asked)
    version = _signed_version(written.pop("v", None), name, cls)
    values: dict[str, Any] = {
        **cls.defaults(name, None if lang is None else target_language(lang)),
        **attributes(written.items(), name, cls),
        **attributes(options.items(), name, cls),
    }
    return cls(name=name, signed_version=version, **values)


def _signed_version(text: str | None, name: str, cls: type[Metric]) -> int | None:
    if text is None or text == str(cls.version):
        return None
    if text not in map(str, range(1, cls.version)):
        raise InputError(
            f"The signature asks for version {quoted(text)} of {name}, and this textgauge has "
            f"version {cls.version}. Upgrade textgauge, or leave v= out."
        )
    return int(text)


def resolve(
    specs: object, *, lang: str | None = None, after: Iterable[str] = ()
) -> dict[str, Metric]:
    """Metrics by their key in the results: the name, or the spec if a name is used twice."""
    if isinstance(specs, str | Metric):
        specs = [specs]
    if not isinstance(specs, Iterable) or isinstance(specs, dict):
        raise InputError(f"metrics is {quoted(specs)}. Give a list such as ['bleu', 'chrf'].")
    typed: dict[str, Metric] = {}
    for item in (*after, *specs):
        if isinstance(item, Metric):
            if typed.setdefault(item.signature, item) != item:
                raise InputError(
                    f"Two different metrics have the signature {item.signature}. Give their "
                    "functions different names, or score with each in turn."
                )
        else:
            for spec in split_specs(item) if isinstance(item, str) else [item]:
                typed.update({spec: metric(spec, lang=lang)})
    if not typed:
        raise InputError("No metric was named. Name one, such as bleu, or leave metrics out.")
    used = [built.name for built in typed.values()]
    return {(m.name if used.count(m.name) == 1 else spec): m for spec, m in typed.items()}
