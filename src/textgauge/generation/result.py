"""What `generate` gives, and the ways to show and save it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from textgauge.errors import InputError, counted
from textgauge.io.files import AnyPath, check_writable, replacing
from textgauge.io.formats import format_of
from textgauge.io.generations import (
    FORMAT,
    KIND,
    Generated,
    Outputs,
    first_only,
    write_generations,
)
from textgauge.report.display import Displayable
from textgauge.results import Column, Table
from textgauge.run.notices import announce


@dataclass(frozen=True, eq=False, repr=False)
class Generations(Displayable):
    _found: Sequence[Generated]
    #: The model, its revision, the decoder's signature, and all else that decided the outputs.
    settings: Mapping[str, Any]
    warnings: list[str]

    @property
    def outputs(self) -> tuple[Outputs, ...]:
        """Each input's outputs, best first. Each has `text`, `logprob`, `finished` and `weight`."""
        return tuple(one.outputs for one in self._found)

    @property
    def texts(self) -> list[str]:
        """The text of each input's first output."""
        return [own[0].text for own in self.outputs]

    def to_dict(self) -> dict[str, Any]:
        """What `textgauge generate --format json` prints."""
        return {
            "format": FORMAT,
            "kind": KIND,
            "warnings": self.warnings,
            **self.settings,
            "inputs": [one.description() for one in self._found],
            "outputs": [[output.to_dict() for output in own] for own in self.outputs],
        }

    def save(self, path: AnyPath) -> None:
        """Write JSON Lines that `score`, `rerank` and HUSE read; or plain lines, to a .txt file."""
        check_output(path)
        if Path(path).suffix.lower() != ".txt":
            write_generations(path, self._found, self.settings)
            return
        notes = announce(f"In {path}, {note}" for note in first_only(self.outputs))
        self.warnings.extend(notes)
        with replacing(path) as scratch:
            scratch.write_bytes("".join(f"{line}\n" for line in self._lines()).encode())

    def _lines(self) -> list[str]:
        """The first outputs, with spaces for the line breaks that would shift all later ones."""
        lines = [" ".join(text.splitlines()) for text in self.texts]
        if changed := sum(line != text for line, text in zip(lines, self.texts, strict=True)):
            note = (
                f"The line breaks of {counted(changed, 'output')} became spaces, to keep one "
                "output a line. -o FILE.jsonl and --format json keep them."
            )
            self.warnings.extend(announce([note] if note not in self.warnings else []))
        return lines

    def _screen_tables(self) -> Sequence[Table]:
        columns = [Column("input"), Column("rank", 0), Column("logprob", 2)]
        is_weighted = self.outputs[0][0].weight is not None
        rows = [
            [one.id, rank, output.logprob, *[output.weight] * is_weighted, output.text]
            for one in self._found
            for rank, output in enumerate(one.outputs, start=1)
        ]
        return [Table([*columns, *[Column("weight", 4)] * is_weighted, Column("text")], rows)]


def tables_of(found: Generations) -> Sequence[Table]:
    return found._screen_tables()


def lines_of(found: Generations) -> list[str]:
    return found._lines()


def check_output(path: AnyPath) -> None:
    """Refuse a name that would make other commands misread the file."""
    if format_of(path) not in (None, "json", "jsonl") or Path(path).suffix.lower() == ".gz":
        raise InputError(
            f"Cannot write outputs to {path}. End the name in .jsonl, or in .txt for plain lines."
        )
    check_writable(path)
