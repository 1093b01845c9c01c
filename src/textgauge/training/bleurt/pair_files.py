"""Synthetic pairs, with or without their signals, as JSON Lines; and the texts they come from."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Final, Literal, get_args

from textgauge.errors import InputError, listed, quoted
from textgauge.io import values
from textgauge.io.fields import sure_reference_fields
from textgauge.io.files import AnyPath, replacing
from textgauge.io.loading import Lines, Loader
from textgauge.io.options import Inputs
from textgauge.io.records import read_records
from textgauge.io.rows import Records
from textgauge.text.encodable import encodable

FORMAT: Final = 1

Method = Literal["scattered", "span", "backtranslation"]
METHODS: Final[tuple[Method, ...]] = get_args(Method)

#: How many numbers each kind of signal has. A likelihood's name goes on after an underscore.
WIDTHS: Final = {
    "bleu": 1,
    "rouge": 3,
    "bertscore": 3,
    "likelihood": 1,
    "entailment": 3,
    "backtranslation": 2,
}
#: These are the probabilities of classes. The others are quantities.
CLASSES: Final = ("entailment", "backtranslation")


def kind_of(signal: str) -> str:
    return "likelihood" if signal.startswith("likelihood_") else signal


@dataclass(frozen=True)
class Pair:
    reference: str
    hypothesis: str
    #: None for a pair that was made elsewhere.
    method: Method | None = None
    dropped: bool = False
    signals: Mapping[str, Sequence[float]] = field(default_factory=dict)


@dataclass(frozen=True)
class PairSet:
    pairs: list[Pair]
    #: What made the pairs and each signal, for the card of a model that is trained on them.
    recipe: dict[str, str]
    warnings: list[str]


def write_pairs(found: PairSet, path: AnyPath) -> None:
    """The first line also holds the format's version and the recipe."""
    with replacing(path) as scratch, scratch.open("w", encoding="ascii", newline="\n") as file:
        heading: dict[str, Any] = {"format": FORMAT, "recipe": found.recipe}
        for pair in found.pairs:
            file.write(json.dumps(asdict(pair) | heading, allow_nan=False) + "\n")
            heading = {}


def read_pairs(paths: Sequence[AnyPath]) -> PairSet:
    """Any records with a hypothesis will do. Each of their references gives a pair."""
    found = PairSet([], {}, [])
    for path in paths:
        records = read_records(path)
        found.warnings.extend(records.warnings)
        for i, row in enumerate(records.rows):
            if isinstance(version := row.get("format"), int) and version > FORMAT:
                raise InputError(
                    f"{records.place(i)} is in format {version} of synthetic pairs, and this "
                    f"textgauge reads format {FORMAT}. Upgrade textgauge."
                )
            if isinstance(recipe := row.get("recipe"), dict):
                _add_recipe(found, recipe, records.name)
        hypotheses = values.texts(records, records.require("hypothesis", "a pair"))
        if several := None if records.find("reference") else records.find("references"):
            references = values.text_lists(records, several)
        else:
            single = values.texts(records, records.require("reference", "a pair"))
            references = [[text] for text in single]
        methods, dropped, signals = (
            records.column(records.find(name) or name) for name in ("method", "dropped", "signals")
        )
        for i, hypothesis in enumerate(map(encodable, hypotheses)):
            method, own = _method(methods[i], records, i), _signals(signals[i], records, i)
            is_dropped = str(dropped[i]).lower() == "true"
            for reference in map(encodable, references[i]):
                found.pairs.append(Pair(reference, hypothesis, method, is_dropped, own))
    return found


def _add_recipe(found: PairSet, recipe: Mapping[str, Any], file: str) -> None:
    for name, text in recipe.items():
        if (known := found.recipe.setdefault(name, str(text))) == text:
            continue
        if kind_of(name) in WIDTHS:
            found.warnings.append(
                f"The signal {name} of {file} is from {text}, and that of earlier pairs from "
                f"{known}. Their scales may differ, yet one head learns both. Give all the files "
                "to one run of `textgauge train bleurt-signals`."
            )
        if str(text) not in known.split(" | "):
            found.recipe[name] = f"{known} | {text}"


def _method(value: Any, records: Records, row: int) -> Method | None:
    if value and value not in METHODS:
        raise InputError(
            f"{records.place(row)}: the method is {quoted(value)}. Give one of {listed(METHODS)}, "
            "or leave it out."
        )
    return value or None


def _signals(value: Any, records: Records, row: int) -> dict[str, list[float]]:
    remedy = "Make them again with `textgauge train bleurt-signals`."
    if not isinstance(signals := value or {}, dict):
        raise InputError(f"{records.place(row)}: the signals are {quoted(value)}. {remedy}")
    for name, numbers in signals.items():
        if (width := WIDTHS.get(kind_of(name))) is None:
            raise InputError(f"{records.place(row)}: there is no signal {quoted(name)}. {remedy}")
        sound = isinstance(numbers, list) and len(numbers) == width and all(map(_is_sane, numbers))
        if not sound or (name in CLASSES and not _are_probabilities(numbers)):
            what = "probabilities that sum to 1" if name in CLASSES else "finite numbers"
            raise InputError(
                f"{records.place(row)}: the signal {name} is {quoted(numbers)}, and should be a "
                f"list of {what}, {width} long. {remedy}"
            )
    return signals


def _is_sane(number: Any) -> bool:
    return type(number) in (int, float) and abs(number) < 1e30


def _are_probabilities(numbers: list[float]) -> bool:
    return min(numbers) >= 0 and math.isclose(sum(numbers), 1, abs_tol=0.02)


def read_texts(paths: Sequence[str]) -> tuple[list[str], list[str]]:
    """The lines of text files, and the `text` or the references of records; and warnings."""
    loader, texts = Loader(Inputs(hypotheses=tuple(paths))), list[str]()
    for file in map(loader.open, paths):
        if isinstance(file, Lines):
            texts += file.lines
            continue
        names = file.among(["text"]) or sure_reference_fields(file, ())
        for name in names or [file.require("text", "the texts")]:
            texts += [text for own in values.text_lists(file, name) for text in own]
    return texts, loader.all_warnings()
