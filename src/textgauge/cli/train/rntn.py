"""`textgauge train rntn`."""

import click

from textgauge.cli.train.labelled import labelled_options
from textgauge.cli.train.options import training_options
from textgauge.training.labelled import LabelledFiles
from textgauge.training.recursive.labelling import RntnSettings, train_rntn
from textgauge.training.result import Trained
from textgauge.training.session import Destination


@click.command()
@labelled_options
@training_options(RntnSettings)
def rntn(files: LabelledFiles, settings: RntnSettings, destination: Destination) -> Trained:
    """Classify texts with a recursive neural tensor network.

    DATA... are sentiment trees with 0 to 4 at each node, or labelled texts, which are parsed.
    Use the model with `classify`, or as attribute:model=FOLDER,label=LABEL.
    """
    return train_rntn(files, settings, destination)
