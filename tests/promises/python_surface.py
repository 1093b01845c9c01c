"""The public functions and classes, as lines for public.txt."""

import inspect
import re
import typing
from collections.abc import Mapping
from pkgutil import resolve_name

import textgauge as tg
from textgauge import compat

#: Those that no `__all__` names, by module. Where names clash, the result that holds one is added.
RESULTS = {
    "compat.rouge_scorer": ["Score of RougeScorer"],
    "compat.scores": ["BLEUScore", "CHRFScore", "TERScore"],
    "corpus": ["References"],
    "explanation": ["Explanation", "Marked", "RecordUse", "Span"],
    "generation.result": ["Generations"],
    "generation.sweep_result": ["Sweep", "Trial", "Measured"],
    "io.generations": ["Output"],
    "metrics.fitted_counts": ["Counts"],
    "reranking.result": ["Reranked"],
    "rewards.reward": ["Reward"],
    "run.classify": ["Classified"],
    "run.compare.comparison": ["Comparison"],
    "run.compare.records": ["Pair", "Standing of Comparison"],
    "run.correlate.correlations": ["Correlations"],
    "run.correlate.records": ["Correlation", "Darr", "MetricPair", "Point"],
    "run.expected.result": ["SettingsSearch", "Candidate"],
    "run.explain.explained": ["Explained"],
    "run.explain.records": ["Case", "Difference of Explained", "Faults", "NgramGap"],
    "run.parse.result": ["Parses"],
    "run.probe.result": ["Probe", "Example", "Finding"],
    "stats.agreement.records": ["Agreement"],
    "stats.planning": ["Spread"],
    "study.estimate.result": ["Estimates", "Estimate", "Difference of Estimates"],
    "study.huse.result": ["Huse"],
    "study.plan.result": ["Plan", "Design"],
    "study.quality": ["RaterQuality"],
    "study.results.records": ["Difference of StudyResults", "Standing of StudyResults"],
    "study.results.study_results": ["StudyResults"],
    "training.result": ["Trained"],
}

#: These classes also serve the engine, and their other members are internal.
ONLY = {
    "Corpus": "__len__ contexts documents ids references sources systems tables tags unit_labels "
    "unit_weights units",
    "Metric": "also_reads details explain fit from_rows from_totals higher_is_better learns name "
    "normalize pairwise percent requires requires_any resource_digest revision scale signature "
    "statistics statistics_by_pair version warnings",
    "References": "__getitem__ __iter__ __len__",
}
_OPERATORS = ("__add__", "__call__", "__float__", "__getitem__", "__iter__", "__len__")


def lines():
    modules = {
        "textgauge": tg,
        "textgauge.compat": compat,
        "textgauge.compat.rouge_scorer": compat.rouge_scorer,
        "textgauge.compat.sacrebleu": compat.sacrebleu,
    }
    for name, module in modules.items():
        yield f"module {name}", module.__all__
    for name, function in functions().items():
        yield f"function {name}", _parameters(function)
    yield "function RougeScorer", _parameters(compat.RougeScorer)
    for name, cls in classes().items():
        bases = [base.__name__ for base in (Mapping, ValueError) if issubclass(cls, base)]
        places = {field: f" #{n}" for n, field in enumerate(getattr(cls, "_fields", ()), 1)}
        own = [member + places.get(member, "") for member in _members(name, cls)]
        yield f"class {name}", [f"is-a-{base}" for base in bases] + own
        for member, method in methods(name, cls).items():
            if parameters := _parameters(method, skip=1):
                yield f"method {name}.{member}", parameters


def functions():
    return _exported(inspect.isfunction)


def classes():
    found = _exported(inspect.isclass)
    for module, names in RESULTS.items():
        found |= {name: resolve_name(f"textgauge.{module}:{name.split()[0]}") for name in names}
    return dict(sorted(found.items()))


def methods(name, cls):
    named = (member for member in _members(name, cls) if member[0] != "_" or member == "__call__")
    found = {member: getattr(cls, member, None) for member in named}
    return {member: value for member, value in found.items() if inspect.isroutine(value)}


def _exported(is_wanted):
    found = {name: getattr(module, name) for module in (tg, compat) for name in module.__all__}
    return {name: value for name, value in found.items() if is_wanted(value)}


def _members(name, cls):
    found = set()
    for base in cls.__mro__:
        if base.__module__.startswith("textgauge"):
            found |= {*vars(base), *inspect.get_annotations(base)}
            if "__init__" in vars(base) and "__dataclass_fields__" not in vars(base):
                found |= set(re.findall(r"self\.(\w+)", inspect.getsource(base.__init__)))
    if name in ONLY:
        return sorted(found & set(ONLY[name].split()))
    return sorted(member for member in found if member[0] != "_" or member in _OPERATORS)


def _parameters(function, skip=0):
    if not callable(function):  # a cached property
        return []
    given = list(inspect.signature(function).parameters.values())[skip:]
    return [_parameter(one, place) for place, one in enumerate(given, 1)]


def _parameter(one, place):
    if one.kind is one.VAR_KEYWORD:
        return "**"
    words = [f"({one.name})" if one.kind is one.POSITIONAL_ONLY else one.name]
    if one.kind is not one.KEYWORD_ONLY:
        words.append(f"#{place}")
    words.append("required" if one.default is one.empty else f"={one.default!r}")
    if typing.get_origin(one.annotation) is typing.Literal:
        words.append(f"[{'|'.join(typing.get_args(one.annotation))}]")
    return " ".join(words)
