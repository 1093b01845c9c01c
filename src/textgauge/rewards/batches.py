"""From a trainer's completions and columns to a corpus."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, Final

from textgauge.corpus import Corpus
from textgauge.errors import InputError, listed, nearest, quoted
from textgauge.metrics.base import Metric
from textgauge.validation import build_corpus

#: The name of the one system in a reward's corpora.
SYSTEM: Final = "the completions"

#: What a metric may read, and the other name that data sets give each column.
_INPUTS: Final = {
    "references": "reference",
    "sources": "source",
    "tables": "table",
    "contexts": "context",
    "units": "units",
    "unit_weights": "unit_weights",
}


def checked_columns(columns: object) -> dict[str, str]:
    """The option `columns`: for each input, the data set's name for it."""
    if not isinstance(columns, Mapping) or not all(isinstance(v, str) for v in columns.values()):
        raise InputError(
            f"columns is {quoted(columns)}. Give a dict from an input to the data set's name for "
            "it, such as {'references': 'answer'}."
        )
    for name in columns.keys() - _INPUTS.keys():
        raise InputError(
            f"columns has the key {quoted(name)}.{nearest(str(name), _INPUTS)} The keys are "
            f"{', '.join(_INPUTS)}, and the values are the data set's names for them."
        )
    return dict(columns)


def check_names(given: Collection[str], columns: Mapping[str, str]) -> None:
    """For `against`, where a name that was ignored would leave the labels as the references."""
    known = {*_INPUTS, *_INPUTS.values(), *columns.values()}
    if unknown := [name for name in given if name not in known]:
        raise InputError(
            f"against has no input called {quoted(unknown[0])}.{nearest(unknown[0], _INPUTS)} "
            f"It takes {', '.join(_INPUTS)}, or their names in the reward's columns."
        )


def by_input(given: Mapping[str, Any], columns: Mapping[str, str]) -> dict[str, Any]:
    """The columns that have a value, each under the name of its input if it is one."""
    names = {own: name for name, own in (*_INPUTS.items(), *columns.items())}
    return {names.get(key, key): values for key, values in given.items() if values is not None}


def inputs_of(metrics: Iterable[Metric]) -> set[str]:
    """The columns to read. Others are left alone: a data set's `source` may name a web site."""
    return {
        name
        for metric in metrics
        for name in (*metric.requires, *metric.requires_any, *metric.also_reads)
    }


def batch_corpus(
    completions: object, given: Mapping[str, Any], columns: Mapping[str, str], read: Collection[str]
) -> Corpus:
    """`given` holds a trainer's keyword arguments, most of which no metric reads."""
    found: dict[str, Any] = {"tags": _labels(given) if "tags" in read else None}
    for name in filter(_INPUTS.__contains__, read):
        if name in columns and given.get(columns[name]) is None:
            raise InputError(
                f"columns says that the {name} are in {quoted(columns[name])}, and the reward was "
                f"called with {_names(given)}. Correct the name, or keep that column in the data."
            )
        spellings = [columns[name]] if name in columns else [name, _INPUTS[name]]
        values = next((given[key] for key in spellings if given.get(key) is not None), None)
        found[name] = _each(values, _READERS.get(name))
    return build_corpus({SYSTEM: _each(completions, _reply)}, label="completions", **found)


def plain_tables(tables: Any) -> Any:
    """A training set's tables, read as a batch's are."""
    is_column = isinstance(tables, Sequence) and not isinstance(tables, str)
    return _each(list(tables), _filled) if is_column else tables


def check_given(metric: Metric, corpus: Corpus, given: Mapping[str, Any]) -> None:
    """As `check_inputs`, with the remedy of a trainer's user."""
    for choices in (*zip(metric.requires), metric.requires_any):
        if choices and all(getattr(corpus, name) is None for name in choices):
            raise InputError(
                f"{metric.name} needs {' or '.join(choices)} for each completion, and the reward "
                f"was called with {_names(given)}. Pass {choices[0]}=, which for a trainer is a "
                f"column of the data set, or name another: columns={{'{choices[0]}': NAME}}."
            )
    metric.check_inputs(corpus)


def _labels(given: Mapping[str, Any]) -> dict[str, list[str | int]]:
    """The columns that could be tags."""
    return {
        name: values
        for name, values in given.items()
        if isinstance(values, list) and values and all(isinstance(v, str | int) for v in values)
    }


def _names(given: Mapping[str, Any]) -> str:
    return listed(["completions", *(key for key in given if given[key] is not None)], most=20)


def _each(values: Any, read: Any) -> Any:
    """Whatever is no plain list is left for `build_corpus` to take or to refuse."""
    if read is None or not isinstance(values, list | tuple):
        return values
    return [value if isinstance(value, str) else read(value) for value in values]


def _messages(value: object) -> list[Mapping[str, Any]] | None:
    """A conversation, as a list of {"role", "content"}; None for any other value."""
    items = [value] if isinstance(value, Mapping) else value
    if isinstance(items, list | tuple) and items:
        messages = [item for item in items if isinstance(item, Mapping) and "role" in item]
        return messages if len(messages) == len(items) else None
    return None


def _content(message: Mapping[str, Any]) -> Any:
    content = message.get("content") or ""
    if isinstance(content, list) and all(isinstance(part, Mapping) for part in content):
        return "".join(part.get("text") or "" for part in content)
    return content


def _last(value: object, role: str) -> Any:
    if (messages := _messages(value)) is None:
        return value
    return next((_content(m) for m in reversed(messages) if m["role"] == role), "")


def _reply(value: object) -> Any:
    """The assistant's last message: those before it are calls to tools."""
    return _last(value, "assistant")


def _request(value: object) -> Any:
    return _last(value, "user")


def _turns(value: object) -> Any:
    if (messages := _messages(value)) is None:
        return value
    return [_content(m) for m in messages if m["role"] in ("user", "assistant")]


def _filled(value: object) -> Any:
    """A data set gives each row's dict the keys of all the rows, with None for those it lacks."""
    if not isinstance(value, Mapping):
        return value
    return {attribute: own for attribute, own in value.items() if own is not None}


_READERS: Final = {"references": _reply, "sources": _request, "contexts": _turns, "tables": _filled}
