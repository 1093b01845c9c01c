"""The option `--format`, and printing in each format."""

import json
import math
import os
import sys
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import click

from textgauge.errors import InputError
from textgauge.io.json_writing import json_pieces
from textgauge.report import tables as render
from textgauge.report.escaping import printable
from textgauge.report.files import PURPOSES, save_tables
from textgauge.results import Purpose, Table

_INDENT = 2

format_option = click.option(
    "--format",
    "-f",
    type=click.Choice(["table", "json", "csv", "markdown", "latex"], case_sensitive=False),
    default="table",
    help="How to print the results.",
)


def _table_file(_context: click.Context, _option: click.Parameter, path: str | None) -> str | None:
    if path is not None and Path(path).suffix.lower() not in PURPOSES:
        raise InputError(f"--export cannot write {path}. End the name in {', '.join(PURPOSES)}.")
    return path


export_option = click.option(
    "--export",
    metavar="FILE",
    callback=_table_file,
    help=f"Also write the results as a table: {', '.join(PURPOSES)}.",
)


def is_styled() -> bool:
    """Whether standard output takes bold and colour."""
    if os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
        return False
    return sys.stdout.isatty() or bool(os.environ.get("FORCE_COLOR"))


def plain_lines(lines: Iterable[str]) -> str:
    """Exactly as they are for another program, but with no control characters in a terminal."""
    shown = map(printable, lines) if sys.stdout.isatty() else lines
    return "".join(f"{line}\n" for line in shown)


def emit(
    format: str,
    data: Callable[[], object],
    tables: Callable[[Purpose], Sequence[Table]],
    export: str | None = None,
    screen: Callable[[], str] | None = None,
) -> None:
    """Print a result, and export it if asked, building only the forms that are needed.

    `screen` stands in for the tables in a terminal.
    """
    if export is not None:
        save_tables(tables(PURPOSES[Path(export).suffix.lower()]), export)
    pieces: Iterable[str]
    if format == "json":
        pieces = chain(json_pieces(data(), _encode, _INDENT), "\n")
    elif format == "table":
        pieces = [screen()] if screen else render.text_lines(tables("screen"), styled=is_styled())
    elif format == "csv":
        pieces = render.csv_lines(tables("data"))
    else:
        lines = render.latex_lines if format == "latex" else render.markdown_lines
        pieces = lines(tables("paper"))
    sys.stdout.writelines(pieces)
    sys.stdout.flush()


def _encode(value: object) -> str:
    return json.dumps(_finite(value), ensure_ascii=False, allow_nan=False, indent=_INDENT)


def _finite(value: Any) -> Any:
    """JSON has no NaN or infinity: an undefined number is null."""
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    return [_finite(item) for item in value] if isinstance(value, list | tuple) else value
