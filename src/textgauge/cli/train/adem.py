"""`textgauge train adem`."""

import click

from textgauge.cli.train.options import rated_options, training_options
from textgauge.training.adem import AdemSettings, train_adem
from textgauge.training.rated.files import RatedFiles
from textgauge.training.result import Trained
from textgauge.training.session import Destination


@click.command()
@rated_options
@training_options(AdemSettings)
def adem(files: RatedFiles, settings: AdemSettings, destination: Destination) -> Trained:
    """Learn to rate dialogue responses from context and reference.

    DATA... are rated records with a context and references. Use the model as adem:model=FOLDER.
    """
    return train_adem(files, settings, destination)
