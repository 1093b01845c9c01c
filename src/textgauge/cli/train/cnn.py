"""`textgauge train cnn`."""

import click

from textgauge.cli.train.labelled import labelled_options
from textgauge.cli.train.options import training_options
from textgauge.training.classifiers.cnn import CnnSettings, train_cnn
from textgauge.training.labelled import LabelledFiles
from textgauge.training.result import Trained
from textgauge.training.session import Destination


@click.command()
@labelled_options
@training_options(CnnSettings)
def cnn(files: LabelledFiles, settings: CnnSettings, destination: Destination) -> Trained:
    """Classify texts with Kim's convolutional network over words.

    DATA... are records with a text and a label, or files of TREC, MR or the sentiment treebank.
    Use the model with `classify`, or as attribute:model=FOLDER,label=LABEL.
    """
    return train_cnn(files, settings, destination)
