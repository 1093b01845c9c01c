"""`textgauge train shift-reduce`."""

import click

from textgauge.cli.train.options import training_options
from textgauge.cli.train.treebank import treebank_options
from textgauge.training.parsers.networks import train_shift_reduce
from textgauge.training.parsers.settings import ShiftReduceSettings
from textgauge.training.parsers.treebank import TreebankFiles
from textgauge.training.result import Trained
from textgauge.training.session import Destination


@click.command("shift-reduce")
@treebank_options
@training_options(ShiftReduceSettings)
def shift_reduce(
    files: TreebankFiles, settings: ShiftReduceSettings, destination: Destination
) -> Trained:
    """Parse dependencies by greedy transitions, after Chen and Manning.

    DATA... are CoNLL-U files. Use the model with `parse`, or as spice:parser=FOLDER.
    """
    return train_shift_reduce(files, settings, destination)
