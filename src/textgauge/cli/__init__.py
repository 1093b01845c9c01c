"""The `textgauge` command: parse, call the library, print."""

import io
import logging
import os
import sys

import click

from textgauge._version import __version__
from textgauge.cli.lazy import LazyGroup
from textgauge.errors import InputError
from textgauge.report.escaping import printable
from textgauge.spool import allow_many_files

#: Each is the function of that name in the module of that name.
_COMMANDS = (
    "score",
    "compare",
    "explain",
    "correlate",
    "probe",
    "report",
    "study",
    "fit",
    "train",
    "classify",
    "parse",
    "generate",
    "sweep",
    "rerank",
    "metrics",
    "cache",
    "demo",
)


@click.group(
    cls=LazyGroup,
    package=__name__,
    names=_COMMANDS,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, message="%(prog)s %(version)s")
def app() -> None:
    """Evaluate generated text. Start with `textgauge demo`."""


class _Messages(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self._notes: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        message = record.getMessage()
        if record.levelno >= logging.WARNING:
            print(f"warning: {message}", file=sys.stderr)
        elif message not in self._notes:
            self._notes.add(message)
            print(f"note: {printable(message)}", file=sys.stderr)


def main(arguments: list[str] | None = None) -> None:
    """Exits with 0 when done, 2 on bad input or usage, and 1 on anything else."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A redirected stream would take the locale's encoding, which on Windows is not UTF-8.
        encoding = None if sys.stdout.isatty() else "utf-8"
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")
    # POT would otherwise import PyTorch, which takes seconds, for a backend that is never used.
    os.environ.setdefault("POT_BACKEND_DISABLE_PYTORCH", "1")
    allow_many_files()
    logger, handler = logging.getLogger("textgauge"), _Messages()
    level = logger.level
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    try:
        app(arguments, prog_name="textgauge")
    except InputError as error:
        print(f"error: {printable(str(error))}", file=sys.stderr)
        sys.exit(2)
    except (OSError, MemoryError) as error:  # a full disk, say: no fault of input or program
        print(f"error: {printable(str(error)) or 'out of memory'}", file=sys.stderr)
        sys.exit(1)
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)
