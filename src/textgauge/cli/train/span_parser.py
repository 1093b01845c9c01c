"""`textgauge train span-parser`."""

import click

from textgauge.cli.train.options import training_options
from textgauge.cli.train.treebank import treebank_options
from textgauge.training.parsers.networks import train_span_parser
from textgauge.training.parsers.settings import SpanSettings
from textgauge.training.parsers.treebank import TreebankFiles
from textgauge.training.result import Trained
from textgauge.training.session import Destination


@click.command("span-parser")
@treebank_options
@training_options(SpanSettings)
def span_parser(files: TreebankFiles, settings: SpanSettings, destination: Destination) -> Trained:
    """Parse phrases by scoring every span, after Stern, Andreas and Klein.

    DATA... are files of bracketed trees, as in the Penn Treebank. Use the model with `parse`.
    """
    return train_span_parser(files, settings, destination)
