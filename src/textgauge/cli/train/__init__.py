"""`textgauge train`."""

import click

from textgauge.cli.lazy import LazyGroup

_KINDS = (
    "adem",
    "blend",
    "bleurt",
    "bleurt-pairs",
    "bleurt-signals",
    "bleurt-pretrain",
    "cnn",
    "vdcnn",
    "treernn",
    "rntn",
    "treelstm",
    "reval",
    "shift-reduce",
    "biaffine",
    "span-parser",
    "reranker",
    "seq2seq",
)


@click.group(cls=LazyGroup, package=__name__, names=_KINDS, subcommand_metavar="KIND DATA...")
def train() -> None:
    """Train a model, and write it to a folder.

    `textgauge train KIND --help` lists a kind's settings. If training is interrupted, the same
    command resumes it.
    """
