"""The file that `generate` writes: JSON Lines, with a record for each input and its outputs."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Final

from textgauge.corpus import Table
from textgauge.errors import InputError, counted, quoted
from textgauge.io.content import decode, head, joined
from textgauge.io.files import AnyPath, replacing
from textgauge.io.rows import Records
from textgauge.validation import as_table

FORMAT: Final = 1
KIND: Final = "generations"

# Where another program has sorted the keys, the inputs push the kind out of sight.
_MARK: Final = re.compile(
    rf'"kind"\s*:\s*"{KIND}"|"decode":\s*"[^"]+",\s*"device":\s*"\w+",\s*"format":\s*\d'
)


@dataclass(frozen=True)
class Output:
    """One text that a model wrote, without its prompt."""

    text: str
    #: The natural logarithm of the model's own probability of its tokens, with the end token.
    logprob: float
    #: How many tokens that is.
    tokens: int
    #: False if the limit on new tokens ended it.
    finished: bool
    #: Its importance weight, if stochastic beam search drew it.
    weight: float | None = None
    #: How many of its tokens stand for characters that the model cannot spell, if any do.
    unknown: int | None = None

    def to_dict(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value is not None}


Outputs = tuple[Output, ...]


@dataclass(frozen=True, kw_only=True)
class Generated:
    """One input and its outputs, best first."""

    #: Its value of the field `key`; without a key, its number from 1.
    id: str
    key: str | None = None
    source: str | None = None
    table: Table | None = None
    outputs: Outputs = ()
    #: People's texts, with the log-probabilities that they would have had as outputs.
    references: Outputs = ()

    def description(self) -> dict[str, Any]:
        """All but the outputs, as JSON."""
        fields = {"id": self.id, "key": self.key, "source": self.source, "table": self.table}
        references = [reference.to_dict() for reference in self.references] or None
        return {k: v for k, v in (fields | {"references": references}).items() if v is not None}


def write_generations(path: AnyPath, found: Sequence[Generated], how: Mapping[str, Any]) -> None:
    """`how` says how they were made. Every line repeats it, so that lines can be split off."""
    with replacing(path) as scratch, scratch.open("wb") as file:
        for one in found:
            outputs = [output.to_dict() for output in one.outputs]
            record = {"format": FORMAT, "kind": KIND, **one.description(), "outputs": outputs}
            line = json.dumps(record | dict(how), ensure_ascii=False)
            file.write(line.encode("utf-8", "backslashreplace") + b"\n")


def marks_generations(blocks: Sequence[bytes]) -> bool:
    """Whether `generate` wrote the file that has this content."""
    start = head(blocks, 4096)
    text = start.decode(json.detect_encoding(start), "replace")
    return bool(re.match(r"[\s[]*{", text) and _MARK.search(text))


def parse_generations(blocks: Sequence[bytes], name: str) -> tuple[Generated, ...]:
    """From the file of `generate -o`, or from what `generate --format json` prints."""
    found = []
    for line, value in _values(decode(joined(blocks, name), name, "utf-8", []), name):
        place = f"{name}, line {line}"
        _check_format(value, place)
        try:
            pairs = (
                zip(value["inputs"], value["outputs"], strict=True)
                if "inputs" in value
                else [(value, value["outputs"])]
            )
            found += [_generated(described, outputs) for described, outputs in pairs]
        except (KeyError, TypeError, ValueError) as error:
            fault = f"it lacks {error}" if isinstance(error, KeyError) else str(error).rstrip(".")
            raise InputError(
                f"{place}: not as `generate` wrote it ({fault}). Run `generate` again."
            ) from error
    if not found:
        raise InputError(f"{name} holds no outputs. Run `generate` again.")
    return tuple(found)


def _values(text: str, name: str) -> Iterator[tuple[int, Any]]:
    """Each record and its line. Another program may have gathered them in an array."""
    from textgauge.io.json_records import json_values

    for line, value in json_values(text, name):
        yield from ((line, item) for item in (value if isinstance(value, list) else [value]))


def _check_format(value: object, place: str) -> None:
    if not isinstance(value, dict) or value.get("kind") != KIND:
        raise InputError(f"{place}: not a record that `generate` wrote. Take it out.")
    if value.get("format") != FORMAT:
        raise InputError(
            f"{place}: outputs in format {quoted(value.get('format'))}, and this textgauge reads "
            f"format {FORMAT}. Upgrade textgauge."
        )


def _generated(described: Any, outputs: Any) -> Generated:
    if not outputs:
        raise ValueError("an input has no output")
    table = _field(described, "table", list, required=False)
    return Generated(
        id=_field(described, "id", str),
        key=_field(described, "key", str, required=False),
        source=_field(described, "source", str, required=False),
        table=None if table is None else as_table(table, "its table"),
        outputs=tuple(map(_output, outputs)),
        references=tuple(map(_output, _field(described, "references", list, required=False) or ())),
    )


def _output(record: Any) -> Output:
    return Output(
        _field(record, "text", str),
        _field(record, "logprob", float, int),
        _field(record, "tokens", int),
        _field(record, "finished", bool),
        _field(record, "weight", float, int, required=False),
        _field(record, "unknown", int, required=False),
    )


def _field(record: Any, name: str, *kinds: type, required: bool = True) -> Any:
    if not isinstance(record, dict):
        raise TypeError(f"{quoted(record)} stands where an object belongs")
    value = record[name] if required else record.get(name)
    if type(value) not in kinds and (required or value is not None):
        raise TypeError(f"{name} is {quoted(value)}")
    return value


def as_records(found: Sequence[Generated], name: str) -> Records:
    """As the commands that score read them: one system, of each input's first output."""
    rows = []
    for one in found:
        row: dict[str, Any] = {one.key: one.id} if one.key else {}
        references = [reference.text for reference in one.references] or None
        fields = {"source": one.source, "table": one.table, "references": references}
        row |= {field: value for field, value in fields.items() if value is not None}
        rows.append(row | {"hypothesis": one.outputs[0].text})
    warnings = [f"{name}: {note}" for note in first_only([one.outputs for one in found])]
    return Records(name, rows, range(1, len(rows) + 1), "record", warnings=warnings)


def first_only(outputs: Sequence[Sequence[Output]]) -> list[str]:
    """The warning, if one is due, that only each input's first output is used."""
    if not (others := sum(len(own) - 1 for own in outputs)):
        return []
    return [
        f"only each input's first output is used, and not the {counted(others, 'other')}. The most "
        "probable of several samples is no typical sample; `textgauge rerank` chooses by a metric."
    ]
