"""The flags that describe files of labelled text."""

import click

from textgauge.cli.inputs import Command, with_options
from textgauge.io.labelled import FORMATS

_READING = (
    click.option("--text-field", metavar="NAME", help="The field of texts, if it is not 'text'."),
    click.option("--label-field", metavar="NAME", help="The field of labels, if not 'label'."),
    click.option("--input-format", type=click.Choice(FORMATS), help="If the guess is wrong."),
    click.option("--encoding", metavar="NAME", help="If the files are not UTF-8."),
    click.option("--sheet", metavar="NAME", help="The sheet of a workbook."),
)


def reading_options(command: Command) -> Command:
    return with_options(command, _READING)
