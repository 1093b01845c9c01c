"""The option `--format`, and printing in each format."""

import json
import math
import os
import sys
from collections.abc import Callable, Sequence
from typing import Any

import click

from textgauge.report import tables as render
from textgauge.results import Table

format_option = click.option(
    "--format",
    "-f",
    type=click.Choice(["table", "json", "csv", "markdown", "latex"], case_sensitive=False),
    default="table",
    help="How to print the results.",
)


def is_styled() -> bool:
    """Whether standard output takes bold and colour."""
    if os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
        return False
    return sys.stdout.isatty() or bool(os.environ.get("FORCE_COLOR"))


def emit(format: str, data: Callable[[], object], tables: Callable[[], Sequence[Table]]) -> None:
    """Print a result, building only the form that was asked for."""
    if format == "json":
        text = json.dumps(_finite(data()), ensure_ascii=False, allow_nan=False, indent=2) + "\n"
    elif format == "table":
        text = render.as_text(tables(), styled=is_styled())
    else:
        writers = {"csv": render.as_csv, "markdown": render.as_markdown, "latex": render.as_latex}
        text = writers[format](tables())
    sys.stdout.write(text)
    sys.stdout.flush()


def _finite(value: Any) -> Any:
    """JSON has no NaN or infinity: an undefined number is null."""
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    return [_finite(item) for item in value] if isinstance(value, list | tuple) else value
