"""`textgauge classify`."""

from typing import Any

import click

from textgauge.cli.labelled import reading_options
from textgauge.cli.output import emit, format_option
from textgauge.io.labelled import Reading, is_fine, read_examples
from textgauge.models.classifiers.loading import find_classifier
from textgauge.report.escaping import printable
from textgauge.run.classify import classify_examples, tables_of


@click.command()
@click.argument("model", metavar="FOLDER")
@click.argument("texts")
@reading_options
@click.option("--parser", metavar="NAME", help="For a tree network, if not that of its training.")
@click.option("--threads", type=click.IntRange(1), metavar="N", help="For a model of the hub.")
@format_option
def classify(
    model: str, texts: str, parser: str | None, threads: int | None, format: str, **reading: Any
) -> None:
    """Print a classifier's label for each text, one a line.

    FOLDER is a classifier that `train` wrote, or the name of one on the Hugging Face
    hub. TEXTS has a text on each line, or is a file that `train` reads; - is standard input. The
    other formats add the probabilities.
    """
    located, warnings = find_classifier(model, parser), list[str]()
    fine = is_fine(located.load().labels)
    examples = read_examples(texts, Reading(fine=fine, **reading), warnings, labelled=False)
    found = classify_examples(located, examples, warnings, threads)

    def lines() -> str:
        return "".join(f"{printable(label)}\n" for label in found.labels)

    emit(format, found.to_dict, lambda _: tables_of(found), screen=lines)
    if found.accuracy is not None and format != "json":
        click.echo(f"Accuracy against the file's own labels: {found.accuracy:.3f}", err=True)
