"""`textgauge train vdcnn`."""

import click

from textgauge.cli.train.labelled import labelled_options
from textgauge.cli.train.options import training_options
from textgauge.training.classifiers.vdcnn import VdCnnSettings, train_vdcnn
from textgauge.training.labelled import LabelledFiles
from textgauge.training.result import Trained
from textgauge.training.session import Destination


@click.command()
@labelled_options
@training_options(VdCnnSettings)
def vdcnn(files: LabelledFiles, settings: VdCnnSettings, destination: Destination) -> Trained:
    """Classify texts with a very deep convolutional network over characters.

    DATA... are records with a text and a label, or files of TREC, MR or the sentiment treebank.
    Use the model with `classify`, or as attribute:model=FOLDER,label=LABEL.
    """
    return train_vdcnn(files, settings, destination)
