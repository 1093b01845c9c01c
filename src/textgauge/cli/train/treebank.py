"""DATA... and the flags of the kinds that learn from a treebank."""

import functools
from typing import Any

import click

from textgauge.cli.inputs import Command
from textgauge.training.parsers.treebank import TreebankFiles


def treebank_options(command: Command) -> Command:
    """The command gets a `TreebankFiles`, `files`."""

    @click.argument("data", metavar="DATA...", nargs=-1, required=True)
    @click.option("--dev", metavar="FILE", multiple=True, help="Trees that choose the epoch.")
    @click.option("--test", metavar="FILE", multiple=True, help="Trees that judge the model.")
    @functools.wraps(command)
    def gather(
        data: tuple[str, ...], dev: tuple[str, ...], test: tuple[str, ...], **rest: Any
    ) -> None:
        command(files=TreebankFiles(data, dev, test), **rest)

    return gather
