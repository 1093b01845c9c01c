"""`textgauge train bleurt-pretrain`."""

import click

from textgauge.cli.train.options import training_options
from textgauge.training.bleurt.pair_files import read_pairs
from textgauge.training.bleurt.pretraining import PretrainingSettings, pretrain_bleurt
from textgauge.training.result import Trained
from textgauge.training.session import Destination


@click.command("bleurt-pretrain")
@click.argument("signals", nargs=-1, required=True)
@training_options(PretrainingSettings)
def bleurt_pretrain(
    signals: tuple[str, ...], settings: PretrainingSettings, destination: Destination
) -> Trained:
    """Pre-train BLEURT on the signals of synthetic pairs.

    SIGNALS are files from `textgauge train bleurt-signals`. Give the result to `textgauge train
    bleurt` as its --model.
    """
    return pretrain_bleurt(read_pairs(signals), settings, destination)
