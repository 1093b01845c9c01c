"""Texts with a class each: records, or the formats of TREC, MR and the sentiment treebank."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path, PurePath
from typing import Any, Final

from textgauge.errors import InputError, counted, listed, quoted
from textgauge.io import values
from textgauge.io.brackets import Tree, parse_trees
from textgauge.io.content import decode, read_content, shown
from textgauge.io.formats import format_of, may_be_records
from textgauge.io.lines import split_lines
from textgauge.io.records import parse_records
from textgauge.io.rows import Records
from textgauge.io.vocabulary import HYPOTHESIS

FORMATS: Final = ("text", "jsonl", "json", "csv", "tsv", "xlsx", "trec", "mr", "trees")

_TEXT_FIELDS: Final = ("text", "sentence", *HYPOTHESIS[0], *HYPOTHESIS[1])
_LABEL_FIELDS: Final = ("label", "labels", "class")
_QUESTION: Final = re.compile(r"(([A-Z]+):[a-z]+)\s+(.*)", re.DOTALL)
_TREC_START: Final = re.compile(r"\s*(ABBR|DESC|ENTY|HUM|LOC|NUM):[a-z]+\s")
_TREE_START: Final = re.compile(r"\s*\(\d+(\s*\(\d+\s|\s+[^()\s]+\)\s*(\n\(|$))")
_TREC_CLASS: Final = re.compile(r"[A-Z]+:[a-z]+")
_POLARITIES: Final = {".pos": "positive", ".neg": "negative"}
_FIVE: Final = ("very negative", "negative", "neutral", "positive", "very positive")
_TWO: Final = ("negative", "negative", None, "positive", "positive")
_LONGEST_PHRASE: Final = 200  # words; the phrases of a longer tree grow with its square


@dataclass(frozen=True, slots=True)
class Example:
    text: str
    #: None if the file gives none, or for a neutral sentence where there are only two classes.
    label: str | None
    #: Its file and line, for messages.
    place: str
    tree: Tree | None = None


@dataclass(frozen=True, kw_only=True)
class Reading:
    """What a user says about files of labelled text."""

    text_field: str | None = None
    label_field: str | None = None
    #: Five classes of sentiment instead of two, and TREC's fifty instead of six.
    fine: bool = False
    input_format: str | None = None
    encoding: str | None = None
    sheet: str | None = None


def is_fine(labels: Iterable[str]) -> bool:
    """Whether these are the classes that `Reading.fine` gives."""
    return any(label in (_FIVE[0], _FIVE[-1]) or _TREC_CLASS.fullmatch(label) for label in labels)


def read_examples(
    path: str, reading: Reading, warnings: list[str], *, labelled: bool = True
) -> list[Example]:
    """A file's examples. Unless they must be `labelled`, it may be plain text, one a line."""
    if Path(path).is_dir():
        files = _polarity_files(path)
        return [one for file in files for one in read_examples(file, reading, warnings)]
    if reading.input_format not in (None, *FORMATS):
        raise InputError(
            f"There is no input format {quoted(reading.input_format)}. Give {listed(FORMATS, 12)}."
        )
    name, content = shown(path), read_content(path)
    format = reading.input_format or format_of(path) or ("mr" if _polarity(path) else None)
    notes: list[str] = []
    if format in (None, "text", "trec", "mr", "trees"):
        text = decode(content, name, reading.encoding, notes)
        if format is None and (format := _native_format(text)) and not labelled:
            notes.append(
                f"{name} was read as {format}, and its labels were taken off the texts. "
                "--input-format text reads each line as it is."
            )
        if not (format or labelled or reading.text_field) and may_be_records(
            text.partition("\n")[0]
        ):
            notes.append(
                f"{name} starts like a file of records, but each line was read as a text. If it is "
                "one, give its --input-format."
            )
        if format or not (labelled or reading.text_field):
            found = _from_lines(text, name, format or "text", reading.fine, labelled)
            warnings += notes
            if labelled and not found:
                raise InputError(f"{name} is empty. Give a file of labelled texts.")
            return found
    named = filter(None, (reading.text_field, reading.label_field))
    fields = (*named, *_TEXT_FIELDS, *_LABEL_FIELDS)
    try:
        records = parse_records(content, name, format, fields, reading.encoding, reading.sheet)
    except InputError as error:
        if format or not content.strip():
            raise
        raise InputError(
            f"{error} It was read as records, since it does not start like TREC or like trees of "
            "sentiment; --input-format names its format."
        ) from error
    found = _from_records(records, reading, labelled)
    warnings += records.warnings
    return found


def phrases_of(example: Example, fine: bool) -> Iterator[Example]:
    """The phrases below the root of an example's tree, if it has one."""
    if (tree := example.tree) is not None:
        for node in tree.nodes[:-1]:
            if node.end - node.start <= _LONGEST_PHRASE:
                yield Example(tree.text(node), sentiment(node.label, fine), example.place)


def sentiment(grade: str, fine: bool) -> str | None:
    """The class of a node of the sentiment treebank."""
    return (_FIVE if fine else _TWO)[int(grade)]


def cite(examples: Sequence[Example], noun: str = "text") -> str:
    """How many examples, and where the first are."""
    places = list(dict.fromkeys(example.place for example in examples))
    named = places[:1]
    for before, place in pairwise(places[:3]):
        file, _, line = place.rpartition(", ")
        named.append(line if before.startswith(f"{file}, ") else place)
    return f"{counted(len(examples), noun)} ({'; '.join(named)}{'; ...' * (len(places) > 3)})"


def cite_among(examples: Sequence[Example], chosen: Iterable[Any]) -> str:
    return cite([examples[i] for i in chosen])


def _native_format(text: str) -> str | None:
    return "trees" if _TREE_START.match(text) else "trec" if _TREC_START.match(text) else None


def _polarity(path: str) -> str | None:
    return _POLARITIES.get(PurePath(path.lower().removesuffix(".gz")).suffix)


def _polarity_files(folder: str) -> list[str]:
    """Any other folder may hold test files beside the training files."""
    files = sorted(str(file) for file in Path(folder).iterdir() if _polarity(file.name))
    if len(files) != 2 or len(set(map(_polarity, files))) != 2:
        raise InputError(
            f"{folder} is a folder, and not one with a .pos and a .neg file. Name the files."
        )
    return files


def _from_lines(text: str, name: str, format: str, fine: bool, labelled: bool) -> list[Example]:
    if format == "trees":
        return [_from_tree(tree, name, fine) for tree in parse_trees(text, name)]
    label = _polarity(name) if format == "mr" else None
    if labelled and format != "trec" and label is None:
        raise InputError(
            f"{name} has no labels as plain text. Give records with a text and a label, or files "
            "whose names end in .pos and .neg."
        )
    if labelled and "\n" not in text:
        text = text.replace("\r", "\n")
    found = []
    for number, line in enumerate(split_lines(text, name), start=1):
        place = f"{name}, line {number}"
        if not line.strip():
            found += [] if labelled else [Example(line, None, place)]
        elif format != "trec":
            found.append(Example(line, label, place))
        elif parts := _QUESTION.fullmatch(line.strip()):
            found.append(Example(parts[3], parts[1 if fine else 2], place))
        else:
            raise InputError(
                f"{place}: {quoted(line)} is not in TREC's format. Write a class and a question, "
                "as in 'NUM:dist How far is it ?'."
            )
    return found


def _from_tree(tree: Tree, name: str, fine: bool) -> Example:
    place = f"{name}, line {tree.line}"
    for node in tree.nodes:
        if node.label not in ("0", "1", "2", "3", "4"):
            raise InputError(
                f"{place}: a node has the label {quoted(node.label)}. Give each node a sentiment "
                "from 0 to 4."
            )
    return Example(tree.text(tree.root), sentiment(tree.root.label, fine), place, tree)


def _from_records(records: Records, reading: Reading, labelled: bool) -> list[Example]:
    text = _field(records, reading.text_field, _TEXT_FIELDS, "--text-field")
    label = _field(records, reading.label_field, _LABEL_FIELDS, "--label-field")
    if text is None or (labelled and label is None):
        what = "text" if text is None else "label"
        raise InputError(
            f"{records.name} has no field {quoted(what)}. {records.contents()} Name it with "
            f"--{what}-field, or the file's format with --input-format."
        )
    if text == label:
        raise InputError(f"{quoted(text)} cannot be both the text and the label. Name two fields.")
    cells = records.column(label) if label else [None] * len(records.rows)
    if labelled and label:
        values.labels(records, label)
        for i, cell in enumerate(cells):
            if isinstance(cell, list | dict):
                raise InputError(f"{records.place(i)}: the label is {quoted(cell)}. Give just one.")
    given_labels = map(values.class_name, cells)
    pairs = enumerate(zip(values.texts(records, text), given_labels, strict=True))
    (_note_splits if labelled else _note_gaps)(records)
    return [Example(own, given or None, records.place(i)) for i, (own, given) in pairs]


def _field(records: Records, named: str | None, usual: Sequence[str], flag: str) -> str | None:
    if named:
        return records.require(named, flag)
    found = records.among(usual)
    if len(found) > 1:
        records.warnings.append(
            f"{records.name} has the fields {listed([quoted(field) for field in found])}. The "
            f"first was read; {flag} names another."
        )
    return found[0] if found else None


def _note_gaps(records: Records) -> None:
    """A table's empty row is no record, so answers that are pasted beside it would slip."""
    if not records.tabular or len(records.fields) < 2:  # with one column, the reader has said so
        return
    for i, (first, following) in enumerate(pairwise(records.lines)):
        breaks = sum(cell.count("\n") for cell in records.rows[i].values())
        if following - first > 1 + breaks * (records.unit == "line"):
            records.warnings.append(
                f"{records.place(i + 1)} follows a row that holds no record and gets no label, so "
                "the labels do not line up with the file's rows from there on."
            )
            return


def _note_splits(records: Records) -> None:
    for field in records.among(["split"]):
        parts = {values.label(cell).lower() for cell in records.column(field)}
        if "test" in parts and len(parts) > 1:
            records.warnings.append(
                f"{records.name} mixes rows whose {quoted(field)} is 'test' with others, and all "
                "are used alike. Put the test rows in a file of their own, for --test."
            )
