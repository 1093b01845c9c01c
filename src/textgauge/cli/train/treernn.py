"""`textgauge train treernn`."""

import click

from textgauge.cli.train.labelled import labelled_options
from textgauge.cli.train.options import training_options
from textgauge.training.labelled import LabelledFiles
from textgauge.training.recursive.treernn import TreeRnnSettings, train_treernn
from textgauge.training.result import Trained
from textgauge.training.session import Destination


@click.command()
@labelled_options
@training_options(TreeRnnSettings)
def treernn(files: LabelledFiles, settings: TreeRnnSettings, destination: Destination) -> Trained:
    """Parse greedily, classify, or both, with a plain recursive network.

    DATA... are bracketed trees, or labelled texts. A treebank gives a parser, for `parse` and
    --parser. Sentiment trees give one that also labels, for `classify` and attribute.
    """
    return train_treernn(files, settings, destination)
