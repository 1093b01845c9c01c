"""`textgauge train bleurt-pairs`."""

from dataclasses import replace
from typing import Any

import click

from textgauge.cli.train.bleurt_options import beams_option, choices_option, pair_options
from textgauge.errors import InputError
from textgauge.models.runtime import Runtime
from textgauge.training.bleurt.pair_files import METHODS, Pair, PairSet, read_texts
from textgauge.training.bleurt.pairs import PairSettings, make_pairs


def _method(pair: Pair) -> list[str]:
    return [f"{pair.method}{' + dropping' * pair.dropped}"]


@click.command("bleurt-pairs")
@click.argument("texts", nargs=-1, required=True)
@choices_option(
    "--method",
    "methods",
    METHODS,
    METHODS,
    "Use only these ways of changing a text: masks, scattered or in a span, or translation.",
)
@click.option(
    "--masked-lm",
    metavar="MODEL",
    default=PairSettings.masked_lm,
    show_default=True,
    help="The model that fills masks.",
)
@beams_option(PairSettings.beams)
@click.option(
    "--dropping",
    type=float,
    default=PairSettings.dropping,
    show_default=True,
    help="The share of the pairs that gives a further pair, with words dropped.",
)
@click.option("--sample", type=click.IntRange(1), help="Use only so many texts, drawn at random.")
@click.option("--seed", type=click.IntRange(0), default=0, help="Decides every random choice.")
@pair_options("method", _method)
def bleurt_pairs(texts: tuple[str, ...], runtime: Runtime, threads: int, **given: Any) -> PairSet:
    """Make synthetic pairs for BLEURT's pre-training.

    TEXTS are files with a sentence on each line, or records with a field `text` or references.
    """
    if not 0 <= given["dropping"] <= 1:
        raise InputError(f"--dropping is {given['dropping']}. Give a share from 0 to 1.")
    lines, warnings = read_texts(texts)
    found = make_pairs(lines, PairSettings(**given), runtime, threads)
    return replace(found, warnings=warnings + found.warnings)
