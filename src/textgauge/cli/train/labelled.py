"""DATA... and the flags of the kinds that learn from labelled text."""

import dataclasses
import functools
from typing import Any

import click

from textgauge.cli.inputs import Command, with_options
from textgauge.cli.labelled import reading_options
from textgauge.training.labelled import LabelledFiles

_PARTS = (
    click.argument("data", metavar="DATA...", nargs=-1, required=True),
    click.option("--dev", metavar="FILE", multiple=True, help="Texts that choose the epoch."),
    click.option("--test", metavar="FILE", multiple=True, help="Texts that judge the model."),
    click.option("--fine", is_flag=True, help="Trees: 5 classes, not 2. TREC: 50, not 6."),
    click.option("--phrases/--no-phrases", default=True, help="Train on every node of a tree."),
)


def labelled_options(command: Command) -> Command:
    """The command gets a `LabelledFiles`, `files`."""

    @functools.wraps(command)
    def gather(**options: Any) -> None:
        given = {f.name: options.pop(f.name) for f in dataclasses.fields(LabelledFiles)}
        command(files=LabelledFiles(**given), **options)

    return with_options(reading_options(gather), _PARTS)
