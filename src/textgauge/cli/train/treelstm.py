"""`textgauge train treelstm`."""

import click

from textgauge.cli.train.labelled import labelled_options
from textgauge.cli.train.options import training_options
from textgauge.training.labelled import LabelledFiles
from textgauge.training.recursive.labelling import TreeLstmSettings, train_treelstm
from textgauge.training.result import Trained
from textgauge.training.session import Destination


@click.command()
@labelled_options
@training_options(TreeLstmSettings)
def treelstm(files: LabelledFiles, settings: TreeLstmSettings, destination: Destination) -> Trained:
    """Classify texts with a binary or a child-sum Tree-LSTM.

    DATA... are sentiment trees with 0 to 4 at each node, or labelled texts, which are parsed.
    Use the model with `classify`, or as attribute:model=FOLDER,label=LABEL.
    """
    return train_treelstm(files, settings, destination)
