"""`textgauge train reranker`."""

import click

from textgauge.cli.train.options import training_options
from textgauge.cli.train.treebank import treebank_options
from textgauge.training.parsers.reranker import RerankerSettings, train_reranker
from textgauge.training.parsers.treebank import TreebankFiles
from textgauge.training.result import Trained
from textgauge.training.session import Destination


@click.command("reranker")
@treebank_options
@click.option("--parser", metavar="FOLDER", required=True, help="A biaffine or span parser.")
@training_options(RerankerSettings)
def reranker(
    files: TreebankFiles, settings: RerankerSettings, destination: Destination, parser: str
) -> Trained:
    """Choose among a parser's best trees by features of the whole tree.

    DATA... are trees of the kind that the parser gives. The new folder holds a copy of the parser,
    and is used like it.
    """
    return train_reranker(files, settings, destination, parser)
