"""`textgauge train biaffine`."""

import click

from textgauge.cli.train.options import training_options
from textgauge.cli.train.treebank import treebank_options
from textgauge.training.parsers.networks import train_biaffine
from textgauge.training.parsers.settings import BiaffineSettings
from textgauge.training.parsers.treebank import TreebankFiles
from textgauge.training.result import Trained
from textgauge.training.session import Destination


@click.command("biaffine")
@treebank_options
@training_options(BiaffineSettings)
def biaffine(files: TreebankFiles, settings: BiaffineSettings, destination: Destination) -> Trained:
    """Parse dependencies by scoring every arc, after Dozat and Manning.

    DATA... are CoNLL-U files. Use the model with `parse`, or as spice:parser=FOLDER.
    """
    return train_biaffine(files, settings, destination)
