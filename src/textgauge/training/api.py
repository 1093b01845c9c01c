"""`train`, for callers in Python."""

import dataclasses
import json
import os
import tempfile
import typing
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Final

from textgauge.errors import InputError, listed, nearest, quoted
from textgauge.io.files import AnyPath
from textgauge.io.options import Inputs
from textgauge.training.rated.files import RatedFiles
from textgauge.training.result import Trained
from textgauge.training.session import Destination

#: "module:function", under textgauge.training. Each takes `files`, `settings` and `destination`.
_KINDS: Final = {
    "adem": "adem:train_adem",
    "blend": "blend:train_blend",
    "bleurt": "bleurt.finetuning:train_bleurt",
    "cnn": "classifiers.cnn:train_cnn",
    "reval": "recursive.reval:train_reval",
    "rntn": "recursive.labelling:train_rntn",
    "treelstm": "recursive.labelling:train_treelstm",
    "treernn": "recursive.treernn:train_treernn",
    "vdcnn": "classifiers.vdcnn:train_vdcnn",
    "shift-reduce": "parsers.networks:train_shift_reduce",
    "biaffine": "parsers.networks:train_biaffine",
    "span-parser": "parsers.networks:train_span_parser",
    "reranker": "parsers.reranker:train_reranker",
    "seq2seq": "seq2seq.job:train_seq2seq",
}
_SWITCHES: Final = ("fine", "phrases")


def train(
    kind: str, data: object, output: AnyPath, overwrite: bool, restart: bool, given: dict[str, Any]
) -> Trained:
    if not isinstance(kind, str) or kind.lower() not in _KINDS:
        raise InputError(
            f"There is no kind of model called {quoted(kind)}.{nearest(str(kind), _KINDS)} The "
            f"kinds are {listed(list(_KINDS), 20)}."
        )
    if not isinstance(output, str | os.PathLike):
        raise InputError(f"output is {quoted(output)}. Give the path of a folder.")
    function: Callable[..., Trained] = resolve_name(f"{__package__}.{_KINDS[kind.lower()]}")
    hints = typing.get_type_hints(function)
    settings = [declared.attribute for declared in hints["settings"].declared()]
    own = [name for name in hints if name not in ("files", "settings", "destination", "return")]
    of_files = [
        f.name for f in dataclasses.fields(hints["files"]) if f.name not in ("inputs", "data")
    ]
    known = [*own, *of_files, *settings]
    for name in sorted(given.keys() - set(known)):
        raise InputError(
            f"train({kind!r}) has no setting {quoted(name)}.{nearest(name, known)} Its settings "
            f"are {', '.join(known)}."
        )

    def picked(names: Iterable[str]) -> dict[str, Any]:
        return {name: given[name] for name in names if name in given}

    chosen = hints["settings"](**picked(settings))
    destination = Destination(output, overwrite, restart)
    with tempfile.TemporaryDirectory() as scratch:
        files = _files(hints["files"], data, picked(of_files), Path(scratch))
        return function(files=files, settings=chosen, destination=destination, **picked(own))


def _files(kind: type, data: object, given: Mapping[str, Any], scratch: Path) -> object:
    read: dict[str, Any] = {}
    for name, value in given.items():
        if value is None:
            continue
        if name in ("dev", "test", "references", "dev_references"):
            read[name] = _paths(value, name, scratch)
        elif name.endswith("where") or name == "lower":
            read[name] = tuple(map(str, value if isinstance(value, list | tuple) else [value]))
        elif isinstance(value, bool if name in _SWITCHES else str | os.PathLike):
            read[name] = os.fspath(value) if isinstance(value, os.PathLike) else value
        else:
            wanted = "True or False" if name in _SWITCHES else "one name or path"
            raise InputError(f"{name} is {quoted(value)}. Give {wanted}.")
    if kind is not RatedFiles:
        return kind(data=_paths(data, "data", scratch), **read)
    return RatedFiles(inputs=Inputs(hypotheses=_paths(data, "data", scratch)), **read)


def _paths(value: Any, name: str, scratch: Path) -> tuple[str, ...]:
    """Records in memory are written out, so that they meet the same reader as a file."""
    if hasattr(value, "columns") and hasattr(value, "to_dict"):
        value = value.to_dict("records")
    several = isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)
    items = list(value) if several else [value]
    if items and all(isinstance(item, str | os.PathLike) for item in items):
        return tuple(map(os.fspath, items))
    if not (several and items and all(isinstance(item, Mapping) for item in items)):
        raise InputError(
            f"{name} is {quoted(value)}. Give a path, a list of paths, a list of records, or a "
            "DataFrame of them."
        )
    path = scratch / f"{name}.jsonl"
    try:
        lines = [json.dumps(dict(item), default=_plain) + "\n" for item in items]
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} cannot be written as JSON ({error}). Mend the record.") from None
    path.write_text("".join(lines), encoding="ascii")
    return (str(path),)


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        return value.tolist()
    return None if str(value) in ("<NA>", "NaT") else str(value)
