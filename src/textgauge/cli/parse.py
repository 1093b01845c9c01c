"""`textgauge parse`."""

import re
import sys
from typing import Any

import click

from textgauge.cli.output import emit, format_option
from textgauge.errors import InputError
from textgauge.models.parsers.trained import MOST_TREES
from textgauge.report.escaping import printable
from textgauge.run.parse.procedure import parse_file
from textgauge.run.parse.result import tables_of


@click.command()
@click.argument("model", metavar="FOLDER")
@click.argument("path", metavar="INPUT")
@click.option(
    "--input",
    type=click.Choice(["auto", "text", "sentences", "words", "conllu", "trees"]),
    default="auto",
    help="A line of text may hold several sentences; one of words is split only at spaces.",
)
@click.option("--encoding", metavar="NAME", help="If it is not UTF-8.")
@click.option("--k-best", type=click.IntRange(1, MOST_TREES), metavar="K", help="List K trees.")
@click.option("--score", is_flag=True, help="Print the accuracy against the trees of INPUT.")
@click.option("--threads", type=click.IntRange(1, 1024), metavar="N", help="One by default.")
@format_option
def parse(model: str, path: str, format: str, **options: Any) -> None:
    """Print a tree for each sentence, as CoNLL-U or in brackets.

    FOLDER is a parser that `train` wrote. INPUT has a text on each line, or is CoNLL-U or
    bracketed trees, whose words are then kept; - is standard input.
    """
    if format not in ("table", "json") and not options["score"]:
        raise InputError(f"Trees cannot be written as {format}. Use --format json, or add --score.")
    found = parse_file(model, path, **options)

    def trees() -> str:
        text = "".join(found.trees)
        return (
            re.sub("[^\t\n]+", lambda cell: printable(cell[0]), text)
            if sys.stdout.isatty()
            else text
        )

    emit(
        format,
        found.to_dict,
        lambda _: tables_of(found),
        screen=None if options["score"] else trees,
    )
