"""`textgauge classify`."""

from typing import Any

import click

from textgauge.cli.labelled import reading_options
from textgauge.cli.output import emit, format_option
from textgauge.io.labelled import Reading, is_fine, read_examples
from textgauge.models.classifiers.loading import find_classifier
from textgauge.report.escaping import printable
from textgauge.run.classify import classify_examples


@click.command()
@click.argument("model", metavar="FOLDER")
@click.argument("texts")
@reading_options
@click.option("--threads", type=click.IntRange(1), metavar="N", help="For a model of the hub.")
@format_option
def classify(model: str, texts: str, threads: int | None, format: str, **reading: Any) -> None:
    """Print a classifier's label for each text, one a line.

    FOLDER is a model of `train cnn` or `train vdcnn`, or a classifier's name on the Hugging Face
    hub. TEXTS has a text on each line, or is a file that `train` reads; - is standard input. The
    other formats add the probabilities.
    """
    located, warnings = find_classifier(model), list[str]()
    fine = is_fine(located.load().labels)
    examples = read_examples(texts, Reading(fine=fine, **reading), warnings, labelled=False)
    found = classify_examples(located, examples, warnings, threads)

    def lines() -> str:
        return "".join(f"{printable(label)}\n" for label in found.labels)

    emit(format, found.to_dict, found.tables, screen=lines)
    if found.accuracy is not None and format != "json":
        click.echo(f"Accuracy against the file's own labels: {found.accuracy:.3f}", err=True)
