"""`textgauge train seq2seq`."""

from typing import Any

import click

from textgauge.cli.train.options import training_options
from textgauge.training.result import Trained
from textgauge.training.seq2seq.data import PairFiles
from textgauge.training.seq2seq.job import train_seq2seq
from textgauge.training.seq2seq.settings import Seq2SeqSettings
from textgauge.training.session import Destination


@click.command()
@click.argument("data", metavar="DATA...", nargs=-1, required=True)
@click.option(
    "--reference", "-r", "references", metavar="FILE", multiple=True, help="Outputs, line by line."
)
@click.option("--dev", metavar="FILE", multiple=True, help="Pairs that choose the epoch.")
@click.option(
    "--dev-reference", "dev_references", metavar="FILE", multiple=True, help="As -r, for --dev."
)
@click.option("--source-field", metavar="NAME", help="The field of input texts.")
@click.option("--table-field", metavar="NAME", help="The field of input tables.")
@click.option("--reference-field", metavar="NAME", help="The field of outputs.")
@click.option("--encoding", metavar="NAME", help="Of the files, if it is not UTF-8.")
@training_options(Seq2SeqSettings)
def seq2seq(settings: Seq2SeqSettings, destination: Destination, **files: Any) -> Trained:
    """Write text from a text or a table: a baseline generator.

    DATA... are records with a source, table or mr and a target or references; or plain lines,
    whose outputs are in -r. Use the model with `generate` and `sweep`.
    """
    return train_seq2seq(PairFiles(**files), settings, destination)
