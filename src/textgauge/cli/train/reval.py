"""`textgauge train reval`."""

import click

from textgauge.cli.train.options import rated_options, training_options
from textgauge.training.rated.files import RatedFiles
from textgauge.training.recursive.reval import RevalSettings, train_reval
from textgauge.training.result import Trained
from textgauge.training.session import Destination


@click.command()
@rated_options
@training_options(RevalSettings)
def reval(files: RatedFiles, settings: RevalSettings, destination: Destination) -> Trained:
    """Learn how related two sentences are, with a Tree-LSTM.

    DATA... are the files of SICK, or rated records with references. Use the model as
    reval:model=FOLDER.
    """
    return train_reval(files, settings, destination)
