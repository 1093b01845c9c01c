"""`textgauge train bleurt-signals`."""

from typing import Any

import click

from textgauge.cli.cluster import cluster_option
from textgauge.cli.train.bleurt_options import beams_option, choices_option, pair_options
from textgauge.models.runtime import Runtime
from textgauge.training.bleurt.pair_files import PairSet, read_pairs
from textgauge.training.bleurt.signals import COSTLY, SignalSettings, add_signals


@click.command("bleurt-signals")
@click.argument("pairs", nargs=-1, required=True)
@choices_option("--skip", "skip", COSTLY, (), "Leave these signals out.")
@click.option(
    "--bertscore",
    metavar="SPEC",
    default=SignalSettings.bertscore,
    help="That metric with other options, as in bertscore:model=roberta-base.",
)
@click.option(
    "--entailment",
    metavar="MODEL",
    default=SignalSettings.entailment,
    show_default=True,
    help="The model that judges entailment.",
)
@beams_option(SignalSettings.beams)
@cluster_option
@pair_options("signal", lambda pair: pair.signals)
def bleurt_signals(pairs: tuple[str, ...], runtime: Runtime, threads: int, **given: Any) -> PairSet:
    """Add to pairs the signals that BLEURT's pre-training predicts.

    PAIRS are files from `textgauge train bleurt-pairs`, or any records with `hypothesis`, and
    `reference` or `references`.
    """
    return add_signals(read_pairs(pairs), SignalSettings(**given), runtime, threads)
